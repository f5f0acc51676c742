#include "compute/model/species.hpp"

#include <bit>
#include <map>

#include "compute/model/large_list.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

constexpr std::size_t mass_bins = 4096;

/// There are two bins for each factor of two: a double's exponent, and the first bit of its mantissa.
std::size_t mass_bin(double mass) {
  return (std::bit_cast<std::uint64_t>(mass) >> 51U) % mass_bins;
}

using MassHistograms = std::vector<std::vector<std::size_t>>;

/// Returns the whole system's histogram for each type and group. It is empty for those that have no particle.
MassHistograms count_masses(const Snapshot& system) {
  MassHistograms histograms(component_count);
  const auto add = [&](std::size_t component, std::size_t bin, std::size_t count) {
    histograms[component].resize(mass_bins);
    histograms[component][bin] += count;
  };
  using Bins = std::map<std::pair<std::size_t, std::size_t>, std::size_t>;
  for (const Bins& part : map_runs(system.particles.size(), [&](Share run) {
         Bins bins;
         auto last = bins.end();
         for (const Particle& particle : std::span(system.particles).subspan(run.first, run.count)) {
           const std::pair key(particle.component.index(), mass_bin(particle.mass));
           if (last == bins.end() || last->first != key) last = bins.try_emplace(key).first;
           ++last->second;
         }
         return bins;
       })) {
    for (const auto& [key, count] : part) add(key.first, key.second, count);
  }
  // Few bins are filled, so only those travel.
  std::vector<std::array<std::size_t, 3>> filled;
  for (std::size_t component = 0; component < component_count; ++component) {
    for (std::size_t bin = 0; bin < histograms[component].size(); ++bin) {
      if (histograms[component][bin] > 0) filled.push_back({component, bin, histograms[component][bin]});
    }
    histograms[component].clear();
  }
  for (const auto& [component, bin, count] : system.ranks().gather(filled)) add(component, bin, count);
  return histograms;
}

}  // namespace

Species find_species(const Snapshot& system) {
  const Particles& particles = system.particles;
  // Each bin first holds its count of particles, and then its species.
  MassHistograms histograms = count_masses(system);
  Species species;
  for (std::vector<std::size_t>& bins : histograms) {
    std::optional<std::size_t> last;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      if (bins[bin] == 0) continue;
      if (!last || bin - *last > 2) species.counts.push_back(0);
      species.counts.back() += bins[bin];
      bins[bin] = species.counts.size() - 1;
      last = bin;
    }
  }
  resize_large(species.of_particle, particles.size());
  for_each_row(particles.size(), [&](std::size_t row) {
    species.of_particle[row] = static_cast<std::uint32_t>(
        histograms[particles[row].component.index()][mass_bin(particles[row].mass)]);
  });
  return species;
}

}  // namespace polyglow
