#pragma once

#include <compare>
#include <cstdint>

#include "kernels/common/constants.h"

namespace polyglow {

/// A particle whose numbers stopped being finite in a step. The least of several is the same whatever the
/// split.
struct Overflow {
  /// These are in the order in which a step computes them.
  enum class Quantity : std::uint32_t {
    position = OVERFLOW_POSITION,
    force = OVERFLOW_FORCE,
    velocity = OVERFLOW_VELOCITY,
    external = OVERFLOW_EXTERNAL
  };

  std::uint32_t step = 0;  ///< Counted from 0 among the steps that were asked about.
  Quantity quantity = Quantity::position;
  std::size_t input_index = 0;

  auto operator<=>(const Overflow&) const = default;
};

}  // namespace polyglow
