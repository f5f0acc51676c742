#pragma once

#include <array>

#include "compute/model/units.hpp"
#include "kernels/constants.h"

namespace polyglow {

/// In the input's units.
struct Totals {
  double kinetic = 0;
  double potential = 0;
  glm::dvec3 momentum{0};

  [[nodiscard]] double energy() const { return kinetic + potential; }
  bool operator==(const Totals&) const = default;
};

/// Totals as exact integer sums, laid out as in kernels/totals.cl. Adding them in any order gives the same
/// bits.
struct ExactTotals {
  std::array<std::int64_t, std::size_t{SUM_QUANTITIES} * SUM_LIMBS> limbs{};

  ExactTotals& operator+=(const ExactTotals& other);
  /// A sum with a non-finite term is NaN.
  [[nodiscard]] Totals rounded(const Units& units) const;
};

}  // namespace polyglow
