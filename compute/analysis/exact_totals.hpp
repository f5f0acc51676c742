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
};

}  // namespace polyglow
