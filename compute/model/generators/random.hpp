#pragma once

#include <cmath>
#include <cstdint>
#include <glm/vec3.hpp>
#include <numbers>
#include <utility>

#include "compute/model/generators/mersenne_twister.hpp"

namespace polyglow {

/// Seeded random numbers. The standard's distributions differ between libraries, so none of them is used.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Returns a number strictly between 0 and 1.
  double uniform() {
    engine_.discard(std::exchange(skipped_, 0));
    ++drawn_;
    return (static_cast<double>(engine_() >> 12U) + 0.5) * 0x1p-52;
  }

  /// How many uniform numbers it has returned. The other distributions each take a fixed number of them.
  [[nodiscard]] std::uint64_t drawn() const { return drawn_; }
  /// Passes over that many uniform numbers.
  void skip(std::uint64_t count) { skipped_ += count; }
  /// Returns a generator of the next `count` uniform numbers, and passes over them. That takes a small part
  /// of the time of drawing them.
  Random take(std::uint64_t count) {
    engine_.discard(std::exchange(skipped_, count));
    Random taken = *this;
    taken.skipped_ = 0;
    return taken;
  }

  double angle() { return 2 * std::numbers::pi * uniform(); }

  /// Returns a standard normal deviate, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }

  /// Returns a unit vector, uniform over the sphere.
  glm::dvec3 direction() {
    const double z = 2 * uniform() - 1;
    const double ring = std::sqrt(1 - z * z);
    const double azimuth = angle();
    return {ring * std::cos(azimuth), ring * std::sin(azimuth), z};
  }

 private:
  MersenneTwister engine_;
  std::uint64_t drawn_ = 0;
  std::uint64_t skipped_ = 0;
};

}  // namespace polyglow
