#include "compute/model/physics/diagnostics.hpp"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>
#include <numeric>

#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Sums in blocks of the input, which keeps the rounding of a billion terms small.
Bulk bulk_of_slice(const Particles& particles, const Slice& slice) {
  constexpr std::size_t block = 4096;
  struct Sums {
    Bulk all{};
    Bulk part{};
    glm::dvec3 positions{0};
  };
  auto [whole, last, position_sum] = slice.ranks().in_turn(Sums(), [&](Sums& sums) {
    auto& [all, part, positions] = sums;
    std::size_t summed = slice.own().first;
    for (const Particle& p : particles) {
      part.mass += p.mass;
      part.centre += p.mass * p.position;
      part.kinetic += p.mass * glm::dot(p.velocity, p.velocity) / 2;
      part.momentum += p.mass * p.velocity;
      part.angular_momentum += p.mass * glm::cross(p.position, p.velocity);
      positions += p.position;
      ++all.counts[static_cast<std::size_t>(p.component.type)];
      ++summed;
      if (summed % block != 0 && summed != slice.count()) continue;
      all = {all.mass + part.mass,
             all.centre + part.centre,
             all.kinetic + part.kinetic,
             all.momentum + part.momentum,
             all.angular_momentum + part.angular_momentum,
             all.counts};
      part = {};
    }
  });
  whole.centre =
      whole.mass > 0 ? whole.centre / whole.mass : position_sum / static_cast<double>(slice.count());
  return whole;
}

}  // namespace

Bulk bulk_of(const Particles& particles) {
  return bulk_of_slice(particles, Slice(particles.size()));
}

Bulk bulk_of(const Snapshot& system) {
  return bulk_of_slice(system.particles, system.slice());
}

glm::dvec3 density_centre(std::vector<glm::dvec4> within) {
  const std::size_t fewest = std::max<std::size_t>(within.size() / 10, 100);
  for (;;) {
    glm::dvec4 weighted{0};
    glm::dvec4 sum{0};
    for (const glm::dvec4& point : within) {
      weighted += point.w * point;
      sum += point;
    }
    const glm::dvec3 centre = sum.w > 0 ? weighted / sum.w : sum / static_cast<double>(within.size());
    const std::size_t kept = within.size() * 4 / 5;
    if (kept < fewest) return centre;
    std::ranges::nth_element(within, within.begin() + static_cast<std::ptrdiff_t>(kept), {},
                             [&](const glm::dvec4& point) {
                               const glm::dvec3 offset = glm::dvec3(point) - centre;
                               return glm::dot(offset, offset);
                             });
    within.resize(kept);
  }
}

glm::dvec3 density_centre(const Snapshot& system) {
  return density_centre(
      system.slice().pick(spread_indices(system.count(), centre_sample_size), [&](std::size_t row) {
        return glm::dvec4(system.particles[row].position, system.particles[row].mass);
      }));
}

Structure structure_of(const Snapshot& system) {
  const glm::dvec3 centre = density_centre(system);
  return {bulk_of(system).angular_momentum, centre, lagrangian_radii(system, centre, lagrangian_fractions)};
}

std::vector<double> lagrangian_radii(const Snapshot& system, glm::dvec3 centre,
                                     std::span<const double> fractions) {
  Communicator& ranks = system.ranks();
  const double mass = total_mass(system);
  // Parts of the mass are integers, whose sums do not depend on the ranks. Radii are the bits of doubles,
  // which have the same order.
  constexpr double whole = 0x1p62;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> shells;
  ranks.together([&] { shells.reserve(system.particles.size()); });
  for (const Particle& particle : system.particles) {
    const double part = mass > 0 ? particle.mass / mass : 1 / static_cast<double>(system.count());
    shells.emplace_back(std::bit_cast<std::uint64_t>(glm::distance(particle.position, centre)),
                        static_cast<std::uint64_t>(std::ceil(part * whole)));
  }
  std::ranges::sort(shells);
  for (std::size_t k = 1; k < shells.size(); ++k) shells[k].second += shells[k - 1].second;
  const auto within = [&](std::uint64_t radius) {
    const auto beyond = std::ranges::upper_bound(shells, std::pair(radius, UINT64_MAX));
    return ranks.total(beyond == shells.begin() ? 0 : std::prev(beyond)->second);
  };

  const std::uint64_t farthest = ranks.most(shells.back().first);
  std::vector<double> radii;
  for (const double fraction : fractions) {
    std::uint64_t low = 0;
    for (std::uint64_t high = farthest; low < high;) {
      const std::uint64_t middle = std::midpoint(low, high);
      if (static_cast<double>(within(middle)) >= (fraction - 1e-12) * whole) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    radii.push_back(std::bit_cast<double>(low));
  }
  return radii;
}

}  // namespace polyglow
