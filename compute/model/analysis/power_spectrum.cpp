#include "compute/model/analysis/power_spectrum.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "compute/model/cosmology/fourier_grid.hpp"

namespace polyglow {
namespace {

using std::numbers::pi;

/// Adds a mass at a position, in cells, to the 27 cells about it.
void deposit(glm::dvec3 at, double mass, std::size_t side, std::vector<double>& mesh) {
  const glm::dvec3 nearest = glm::round(at);
  const glm::dvec3 off = at - nearest;
  const std::array weights{0.5 * (0.5 - off) * (0.5 - off), 0.75 - off * off,
                           0.5 * (0.5 + off) * (0.5 + off)};
  // The side is a power of two, so unsigned arithmetic wraps the cells.
  const glm::u64vec3 first(glm::i64vec3(nearest) - std::int64_t{1});
  for (std::size_t x = 0; x < 3; ++x) {
    for (std::size_t y = 0; y < 3; ++y) {
      const std::size_t row = ((first.x + x) % side * side + (first.y + y) % side) * side;
      const double part = mass * weights.at(x).x * weights.at(y).y;
      for (std::size_t z = 0; z < 3; ++z) mesh[row + (first.z + z) % side] += part * weights.at(z).z;
    }
  }
}

/// Returns the waves of the contrast on a mesh, with the particles moved by `shift` cells along each axis.
template <typename MassOf>
FourierGrid contrast_waves(std::span<const Particle> particles, const MassOf& share_of, double box,
                           std::size_t side, double shift) {
  FourierGrid waves(side);
  std::vector<double> mesh(waves.size(), -1 / static_cast<double>(waves.size()));
  for (const Particle& particle : particles) {
    if (const double share = share_of(particle); share > 0)
      deposit(particle.position * (static_cast<double>(side) / box) + shift, share, side, mesh);
  }
  waves.fill([&](std::size_t cell) { return static_cast<float>(mesh[cell]); });
  waves.to_waves();
  return waves;
}

}  // namespace

PowerSpectrum power_spectrum(std::span<const Particle> particles, const Box& box,
                             std::optional<ParticleType> type) {
  const auto mass_of = [&](const Particle& own) {
    return !type || own.component.type == *type ? own.mass : 0;
  };
  double mass = 0;
  double squares = 0;
  for (const Particle& particle : particles) {
    mass += mass_of(particle);
    squares += std::pow(mass_of(particle), 2);
  }
  if (mass == 0) return {};
  const double volume = std::pow(box.side, 3);
  const std::size_t side = std::clamp<std::size_t>(
      std::bit_ceil(static_cast<std::size_t>(1.99 * std::cbrt(mass * mass / squares))), 64, 512);
  const auto share_of = [&](const Particle& own) { return mass_of(own) / mass; };
  const FourierGrid plain = contrast_waves(particles, share_of, box.side, side, 0);
  const FourierGrid shifted = contrast_waves(particles, share_of, box.side, side, 0.5);

  PowerSpectrum spectrum{std::vector<SpectrumBin>(side / 4), volume * squares / (mass * mass)};
  for (std::size_t cell = 1; cell < plain.size(); ++cell) {
    const glm::dvec3 wave = plain.wave_of(cell);
    const auto number = static_cast<std::size_t>(std::lround(glm::length(wave)));
    if (number > spectrum.bins.size()) continue;
    const glm::dvec3 angles = wave * pi / static_cast<double>(side);
    double window = 1;
    for (const double angle : {angles.x, angles.y, angles.z})
      window *= angle == 0 ? 1 : std::pow(std::sin(angle) / angle, 3);
    const std::complex<double> both =
        std::complex<double>(plain[cell]) +
        std::complex<double>(shifted[cell]) * std::polar(1.0, angles.x + angles.y + angles.z);
    SpectrumBin& bin = spectrum.bins[number - 1];
    ++bin.waves;
    bin.wave_number += 2 * pi / box.side * glm::length(wave);
    bin.power += volume * std::norm(both / (2 * window));
  }
  for (SpectrumBin& bin : spectrum.bins) {
    bin.wave_number /= static_cast<double>(bin.waves);
    bin.power /= static_cast<double>(bin.waves);
  }
  return spectrum;
}

}  // namespace polyglow
