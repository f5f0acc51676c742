#include "compute/settings/survey/clumps.hpp"

#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <numbers>
#include <numeric>

#include "compute/model/parallel.hpp"
#include "compute/model/ranks/slice.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/survey/tree/queries.hpp"

namespace polyglow {
namespace {

constexpr std::size_t links_of_probe = 12;
constexpr std::size_t fewest_in_clump = 24;
/// A peak is a separate clump if its spacing is this many times smaller than at the saddle, which is 64 times
/// the density.
constexpr double peak_contrast = 4;

/// A probe's nearest neighbours, the nearest first. If there are too few, it is linked to itself as well.
struct ProbeLinks {
  std::array<std::uint32_t, links_of_probe> others;
  double spacing;
};
using Links = std::vector<ProbeLinks>;

ProbeLinks links_of(const MassNode& root, const MassPoint& point, double weight) {
  NearestSearch search{point, links_of_probe};
  search_below(root, search);
  ProbeLinks links{};
  for (std::size_t k = 0; k < links_of_probe; ++k)
    links.others[k] = static_cast<std::uint32_t>(k < search.count ? search.kept[k].index : point.index);
  if (search.count == 0) return links;
  const double within = weight * (static_cast<double>(search.count) - 0.5);
  links.spacing =
      std::sqrt(search.found().back().distance_squared) * std::cbrt(4 * std::numbers::pi / 3 / within);
  return links;
}

Links link_neighbours(const Probes& probes) {
  std::vector<MassPoint> points;
  points.reserve(probes.particles.size());
  for (const Particle& particle : probes.particles) points.push_back({particle.position, 0, points.size()});
  MassNode root{points};
  root.fit_box();
  root.build(LeafOrder::as_cut);
  const Slice slice(points.size(), probes.ranks);
  const Share own = slice.own();
  Links links(own.count);
  for_each_index(own.count, 1024, [&](std::size_t row) {
    const std::size_t probe = own.first + row;
    links[row] = links_of(root, {probes.particles[probe].position, 0, probe}, probes.weight);
  });
  return move_rows(slice.ranks(), std::move(links), own, {0, slice.count()});
}

std::vector<double> spacings_from(const Links& links) {
  std::vector<double> spacings;
  spacings.reserve(links.size());
  for (const ProbeLinks& own : links) spacings.push_back(own.spacing);
  return spacings;
}

/// Returns, for each probe, the probe at its density peak. Probes are taken from the densest down, and join
/// their neighbours.
std::vector<std::uint32_t> find_peaks(const Links& links, std::span<const double> spacings) {
  std::vector<std::uint32_t> peaks(links.size());
  std::iota(peaks.begin(), peaks.end(), 0);
  std::vector<std::uint32_t> order = peaks;
  const auto is_denser = [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(spacings[a], a) < std::pair(spacings[b], b);
  };
  std::ranges::sort(order, is_denser);
  std::vector<std::size_t> sizes(links.size(), 1);
  const auto peak_of = [&](std::uint32_t probe) {
    while (peaks[probe] != probe) probe = peaks[probe] = peaks[peaks[probe]];
    return probe;
  };
  for (const std::uint32_t probe : order) {
    for (const std::uint32_t other : links[probe].others) {
      if (!is_denser(other, probe)) continue;
      const auto [higher, lower] = std::minmax({peak_of(probe), peak_of(other)}, is_denser);
      const bool apart = sizes[lower] >= fewest_in_clump && spacings[probe] > peak_contrast * spacings[lower];
      if (higher == lower || apart) continue;
      peaks[lower] = higher;
      sizes[higher] += sizes[lower];
    }
  }
  for (const std::uint32_t probe : order) peaks[probe] = peak_of(probe);
  return peaks;
}

/// Returns the probes of a clump that form a self-bound core, or none.
std::vector<std::uint32_t> find_core(const Probes& probes, std::span<const std::uint32_t> clump,
                                     std::span<const double> spacings, double gravitational_constant) {
  // The host is measured in its outer part, since the core may have most of the particles.
  std::vector<double> own;
  for (const std::uint32_t probe : clump) own.push_back(spacings[probe]);
  const double host_softening = 0.15 * quantile(own, 0.75);
  std::vector<glm::dvec3> positions;
  std::vector<glm::dvec3> velocities;
  double mass = 0;
  for (const std::uint32_t probe : clump) {
    if (spacings[probe] > host_softening / 2) continue;
    const Particle& particle = probes.particles[probe];
    positions.push_back(particle.position);
    velocities.push_back(particle.velocity);
    mass += probes.weight * particle.mass;
  }
  if (positions.size() < fewest_in_clump) return {};
  const glm::dvec3 centre = median(positions);
  const double radius = enclosing_radius(positions, centre, 0.5);
  const double speed = enclosing_radius(velocities, median(velocities), 0.5);
  // The particles of a cusp are as dense, but they only pass through, too fast for their own gravity to hold.
  if (radius > 4 * host_softening || speed * speed * radius > gravitational_constant * mass) return {};
  std::vector<std::uint32_t> core;
  std::ranges::copy_if(clump, std::back_inserter(core), [&](std::uint32_t probe) {
    return glm::distance(probes.particles[probe].position, centre) <
           std::min(4 * host_softening, 10 * radius);
  });
  return core;
}

}  // namespace

std::vector<double> find_spacings(const Probes& probes) {
  return spacings_from(link_neighbours(probes));
}

double softening_for(std::vector<double> spacings) {
  return 0.5 * quantile(std::move(spacings), 0.25);
}

Clumps find_clumps(const Probes& probes, double gravitational_constant) {
  const Links links = link_neighbours(probes);
  Clumps clumps{.of_probe = std::vector<std::uint32_t>(links.size()), .spacings = spacings_from(links)};
  std::map<std::uint32_t, std::vector<std::uint32_t>> by_peak;
  const std::vector<std::uint32_t> peaks = find_peaks(links, clumps.spacings);
  for (std::uint32_t probe = 0; probe < peaks.size(); ++probe) by_peak[peaks[probe]].push_back(probe);
  for (auto& [peak, clump] : by_peak) {
    // A core may have a core of its own.
    while (!clump.empty()) {
      for (const std::uint32_t probe : clump)
        clumps.of_probe[probe] = static_cast<std::uint32_t>(clumps.count);
      ++clumps.count;
      std::vector<std::uint32_t> core = find_core(probes, clump, clumps.spacings, gravitational_constant);
      if (core.size() < fewest_in_clump || core.size() + fewest_in_clump > clump.size()) break;
      clump = std::move(core);
    }
  }
  return clumps;
}

}  // namespace polyglow
