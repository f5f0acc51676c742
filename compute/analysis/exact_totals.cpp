#include "compute/analysis/exact_totals.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

namespace polyglow {

ExactTotals& ExactTotals::operator+=(const ExactTotals& other) {
  std::transform(limbs.begin(), limbs.end(), other.limbs.begin(), limbs.begin(), std::plus<>());
  return *this;
}

double ExactTotals::value(std::size_t quantity) const {
  const std::int64_t* digits = limbs.data() + quantity * SUM_LIMBS;
  if (digits[SUM_LIMBS - 1] != 0) return std::numeric_limits<double>::quiet_NaN();
  // From the top, so that limbs which cancel do so before anything is rounded away.
  double sum = 0;
  for (int limb = SUM_LIMBS - 2; limb >= 0; --limb) {
    sum += std::ldexp(static_cast<double>(digits[limb]), 32 * limb - 149);
  }
  return sum;
}

Totals ExactTotals::rounded(const Units& units) const {
  const double energy = units.mass * units.potential() / 2;
  return {value(SUM_KINETIC) * energy, value(SUM_POTENTIAL) * energy,
          vector(SUM_MOMENTUM) * units.mass * units.velocity()};
}

glm::dvec3 ExactTotals::angular_momentum(const Units& units) const {
  return (vector(SUM_ANGULAR_MOMENTUM) * units.length + glm::cross(units.origin, vector(SUM_MOMENTUM))) *
         units.mass * units.velocity();
}

}  // namespace polyglow
