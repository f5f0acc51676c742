#include "compute/model/species.hpp"

#include <bit>

namespace polyglow {
namespace {

constexpr std::size_t mass_bins = 4096;

/// There are two bins for each factor of two: a double's exponent, and the first bit of its mantissa.
std::size_t mass_bin(double mass) {
  return (std::bit_cast<std::uint64_t>(mass) >> 51U) % mass_bins;
}

}  // namespace

Species find_species(const Particles& particles) {
  // Each bin first holds its count of particles, and then its species.
  std::vector<std::vector<std::uint32_t>> histograms(component_count);
  for (const Particle& particle : particles) {
    std::vector<std::uint32_t>& bins = histograms[particle.component.index()];
    bins.resize(mass_bins);
    ++bins[mass_bin(particle.mass)];
  }
  Species species;
  for (std::vector<std::uint32_t>& bins : histograms) {
    std::optional<std::size_t> last;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      if (bins[bin] == 0) continue;
      if (!last || bin - *last > 2) species.counts.push_back(0);
      species.counts.back() += bins[bin];
      bins[bin] = static_cast<std::uint32_t>(species.counts.size() - 1);
      last = bin;
    }
  }
  species.of_particle.reserve(particles.size());
  for (const Particle& particle : particles)
    species.of_particle.push_back(histograms[particle.component.index()][mass_bin(particle.mass)]);
  return species;
}

}  // namespace polyglow
