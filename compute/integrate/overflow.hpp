#pragma once

#include <compare>
#include <cstdint>

#include "kernels/common/constants.h"

namespace polyglow {

/// A particle whose numbers a step made unusable. The least of several is the same whatever the split.
struct Overflow {
  /// In the order in which a step finds them.
  enum class Quantity : std::uint32_t {
    position = ALARM_POSITION,
    force = ALARM_FORCE,
    velocity = ALARM_VELOCITY,
    outside = ALARM_OUTSIDE
  };

  std::uint32_t step = 0;  ///< Among the steps that were asked about, from 0.
  Quantity quantity = Quantity::position;
  std::uint32_t input_index = 0;

  auto operator<=>(const Overflow&) const = default;
};

}  // namespace polyglow
