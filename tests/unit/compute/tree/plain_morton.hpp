// What the tests of the sort and of the tree share: awkward systems, and the Morton order by its definition.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "compute/model/generators/random.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow::tree_testing {

/// Every coordinate is a multiple of 2^-fraction_bits, and is smaller than 2^whole_bits.
inline constexpr int fraction_bits = 36;
inline constexpr int whole_bits = 4;

enum class Layout {
  spread,      ///< In all octants, at distances from the origin that span a factor of 2^16.
  lattice,     ///< On 27 points, with zeros of both signs, so most keys are equal to many others.
  coincident,  ///< All at one point.
  tiny_clump,  ///< So close together that only the residues of extended precision tell most of them apart.
};

inline glm::dvec3 position_in(Layout layout, Random& random) {
  glm::dvec3 position(0.75, -1.5, 3);
  const double scale = std::exp2(3 - std::floor(16 * random.uniform()));
  for (int axis = 0; axis < 3; ++axis) {
    const double draw = 2 * random.uniform() - 1;
    if (layout == Layout::spread) position[axis] = scale * draw;
    if (layout == Layout::lattice) position[axis] = std::round(1.5 * draw);
    if (layout == Layout::tiny_clump) position[axis] += 0x1p-22 * draw;
    position[axis] = std::ldexp(std::round(std::ldexp(position[axis], fraction_bits)), -fraction_bits);
  }
  return position;
}

/// Particles whose positions a device holds exactly, in that precision. Their masses are 1 to 4.
inline Particles particles_in(Layout layout, std::size_t count, bool extended = false) {
  Random random(count);
  Particles particles(count);
  for (Particle& particle : particles) {
    particle.mass = std::ceil(4 * random.uniform());
    particle.position = position_in(layout, random);
    // Rounding to 24 bits by hand keeps the compiler from dropping a conversion to float and back.
    for (int axis = 0; axis < 3 && !extended; ++axis) {
      int exponent = 0;
      const double fraction = std::frexp(particle.position[axis], &exponent);
      particle.position[axis] = std::ldexp(std::round(std::ldexp(fraction, 24)), exponent - 24);
    }
  }
  return particles;
}

/// The Morton code as a string of binary digits: the three signs, and then the bits of the three magnitudes,
/// interleaved.
inline std::string morton_digits(glm::dvec3 position) {
  std::string digits;
  for (int axis = 0; axis < 3; ++axis) digits += position[axis] < 0 ? '1' : '0';
  for (int bit = whole_bits + fraction_bits - 1; bit >= 0; --bit) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto magnitude = static_cast<std::uint64_t>(std::ldexp(std::abs(position[axis]), fraction_bits));
      digits += (magnitude >> bit & 1U) != 0 ? '1' : '0';
    }
  }
  return digits;
}

/// The particles' indices in Morton order, with ties in input order.
inline std::vector<std::uint32_t> morton_order(const Particles& particles) {
  std::vector<std::string> digits(particles.size());
  std::ranges::transform(particles, digits.begin(), morton_digits, &Particle::position);
  std::vector<std::uint32_t> order(particles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) { return digits[a] < digits[b]; });
  return order;
}

/// A shard of all the particles, in their own units, whose next positions are set.
inline Shard shard_of(const Device& device, const Particles& particles, bool extended = false) {
  HostState state(particles, Units{}, Parameters{});
  state.set_extended(extended);
  if (extended) state.take_residues(Snapshot{particles});
  Shard shard(device, state, Share{0, particles.size()});
  shard.stand_still();
  return shard;
}

}  // namespace polyglow::tree_testing
