#include "compute/model/generators/perturbed_lattice.hpp"

#include <fmt/format.h>
#include <cmath>
#include <numbers>
#include <tuple>

#include "compute/model/cosmology/expansion.hpp"
#include "compute/model/cosmology/fourier_grid.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

using std::numbers::pi;

/// One step of SplitMix64 (Steele, Lea & Flood 2014).
std::uint64_t scrambled(std::uint64_t word) {
  word += 0x9e3779b97f4a7c15;
  word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27U) * 0x94d049bb133111eb;
  return word ^ word >> 31U;
}

/// Returns a wave's complex normal deviate, whose mean square is 1. Opposite waves are conjugate.
std::complex<double> deviate_of(glm::ivec3 wave, std::uint64_t seed) {
  if (std::tuple(wave.x, wave.y, wave.z) < std::tuple(0, 0, 0)) return std::conj(deviate_of(-wave, seed));
  std::uint64_t word = scrambled(seed);
  for (const int number : {wave.x, wave.y, wave.z})
    word = scrambled(word ^ static_cast<std::uint32_t>(number));
  const auto uniform = [](std::uint64_t bits) { return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52; };
  return std::polar(std::sqrt(-std::log(uniform(word))), 2 * pi * uniform(scrambled(word)));
}

/// Makes fields from the waves of a density contrast, in a box of side 1.
class Derivatives {
 public:
  Derivatives(std::size_t side, Communicator& ranks) : side_(static_cast<int>(side)), field_(side, ranks) {}

  /// A lattice cannot hold the sine of its shortest waves, so those are left out.
  [[nodiscard]] bool holds(glm::ivec3 wave) const {
    return wave != glm::ivec3(0) && glm::all(glm::lessThan(2 * glm::abs(wave), glm::ivec3(side_)));
  }

  /// Returns the displacement along an axis that would cause the contrast. It is valid until the next call.
  const FourierGrid& displacement(const FourierGrid& contrast, int axis) {
    return filtered(contrast, [&](glm::dvec3 wave) { return std::complex(0.0, wave[axis] / (2 * pi)); });
  }

  /// Returns minus that displacement's derivative along another axis.
  const FourierGrid& compression(const FourierGrid& contrast, int axis, int other) {
    return filtered(contrast, [&](glm::dvec3 wave) { return std::complex(wave[axis] * wave[other], 0.0); });
  }

 private:
  template <typename Factor>
  const FourierGrid& filtered(const FourierGrid& contrast, const Factor& factor) {
    field_.fill([&](std::size_t cell) {
      const glm::dvec3 wave = field_.wave_of(cell);
      return holds(wave) ? contrast[cell] * FourierGrid::Value(factor(wave) / glm::dot(wave, wave)) : 0;
    });
    field_.to_space();
    return field_;
  }

  int side_;
  FourierGrid field_;
};

/// Returns the waves of the sum of the compression's principal minors, which drives the second order. That
/// sum is half of the square of its trace, less half of the squares of all its entries.
FourierGrid second_order_source(const FourierGrid& contrast, Derivatives& derivatives) {
  FourierGrid source = contrast;
  source.to_space();
  const float half = 0.5F / static_cast<float>(source.side() * source.side() * source.side());
  source.fill([&](std::size_t cell) { return half * source[cell].real() * source[cell].real(); });
  for (int axis = 0; axis < 3; ++axis) {
    for (int other = axis; other < 3; ++other) {
      const FourierGrid& entry = derivatives.compression(contrast, axis, other);
      const float weight = axis == other ? half : 2 * half;
      source.fill(
          [&](std::size_t cell) { return source[cell] - weight * entry[cell].real() * entry[cell].real(); });
    }
  }
  source.to_waves();
  return source;
}

void check_reach(const LinearSpectrum& spectrum, double longest, std::size_t side) {
  const double shortest = longest * std::numbers::sqrt3 * static_cast<double>(side) / 2;
  if (spectrum.least_wave_number() <= longest && spectrum.most_wave_number() >= shortest) return;
  throw InputError(
      fmt::format("the box has waves from {:.3g} to {:.3g} h/Mpc, and its spectrum goes from {:.3g} to "
                  "{:.3g}; give a table "
                  "that covers them",
                  longest, shortest, spectrum.least_wave_number(), spectrum.most_wave_number()));
}

}  // namespace

std::size_t lattice_side(std::size_t count) {
  return static_cast<std::size_t>(std::round(std::cbrt(static_cast<double>(count))));
}

void draw_perturbed_lattice(const Snapshot& setting, const LinearSpectrum& spectrum, std::size_t side,
                            std::uint64_t seed, std::size_t first, std::span<Particle> particles,
                            Communicator& ranks) {
  const Cosmology& cosmology = setting.cosmology.value();
  const PhysicalUnits& units = setting.units.value();
  const Expansion expansion{cosmology.omega_matter, cosmology.omega_lambda,
                            hubble_unit * units.length / units.velocity};
  const double a = setting.time;
  const double box = setting.box_size;
  const double megaparsecs = box * units.length / (1e6 * parsec);
  check_reach(spectrum, 2 * pi / megaparsecs, side);

  Derivatives derivatives(side, ranks);
  FourierGrid contrast(side, ranks);
  const double amplitude = expansion.growth(a) / expansion.growth(1) / std::pow(megaparsecs, 1.5);
  contrast.fill([&](std::size_t cell) {
    const glm::ivec3 wave = contrast.wave_of(cell);
    if (!derivatives.holds(wave)) return FourierGrid::Value();
    const double power = spectrum(2 * pi / megaparsecs * glm::length(glm::dvec3(wave)));
    return FourierGrid::Value(amplitude * std::sqrt(power) * deviate_of(wave, seed));
  });

  const double mass = 3 * std::pow(expansion.hubble_rate, 2) * cosmology.omega_matter /
                      (8 * pi * setting.gravitational_constant) *
                      std::pow(box / static_cast<double>(side), 3);
  for_each_row(particles.size(), [&](std::size_t row) {
    particles[row] = {
        .mass = mass,
        .position = glm::dvec3(place_in_cube(first + row, side)) * box / static_cast<double>(side),
        .component = {ParticleType::halo}};
  });

  // Gadget's velocity is the peculiar one over the root of a.
  const double speed = std::sqrt(a) * expansion.rate(a);
  const auto displace = [&](const FourierGrid& waves, double size, double growth_rate) {
    for (int axis = 0; axis < 3; ++axis) {
      const FourierGrid& field = derivatives.displacement(waves, axis);
      std::vector<float> shifts(field.size());
      for_each_row(field.size(), [&](std::size_t cell) { shifts[cell] = field[cell].real(); });
      shifts = move_rows(ranks, std::move(shifts), field.cells(), {first, particles.size()});
      for_each_row(particles.size(), [&](std::size_t row) {
        const double shift = size * box * shifts[row];
        particles[row].position[axis] += shift;
        particles[row].velocity[axis] += speed * growth_rate * shift;
      });
    }
  };
  displace(contrast, 1, expansion.growth_rate(a));
  // The second order's size and rate are the fits of Bouchet et al. (1995, A&A 296, 575).
  const double omega = expansion.omega_matter_at(a);
  displace(second_order_source(contrast, derivatives), 3.0 / 7 * std::pow(omega, -1.0 / 143),
           2 * std::pow(omega, 6.0 / 11));
}

}  // namespace polyglow
