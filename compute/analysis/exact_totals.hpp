#pragma once

#include <array>

#include "compute/model/physics/diagnostics.hpp"
#include "compute/model/units/units.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// Totals as exact integer sums, laid out as in kernels/analysis/totals.cl. Adding them in any order gives
/// the same bits.
struct ExactTotals {
  std::array<std::int64_t, std::size_t{SUM_QUANTITIES} * SUM_LIMBS> limbs{};

  ExactTotals& operator+=(const ExactTotals& other);
  /// A sum with a non-finite term is NaN.
  [[nodiscard]] Totals rounded(const Units& units) const;
  /// It is about the origin of the input.
  [[nodiscard]] glm::dvec3 angular_momentum(const Units& units) const;
  /// These two are in device units.
  [[nodiscard]] double value(std::size_t quantity) const;
  [[nodiscard]] glm::dvec3 vector(std::size_t quantity) const {
    return {value(quantity), value(quantity + 1), value(quantity + 2)};
  }
};

}  // namespace polyglow
