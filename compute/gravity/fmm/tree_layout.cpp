#include "compute/gravity/fmm/tree_layout.hpp"

#include <cmath>

namespace polyglow {

TreeFormat tree_format_for(const Gravity& gravity) {
  return {expansions_for(gravity.accuracy, gravity.periodic, gravity.spline(), gravity.clustered),
          gravity.softening_levels.size(), gravity.extended, gravity.spline(),
          gravity.pair_defines() + (gravity.interpolated ? " -D INTERPOLATED" : "")};
}

std::vector<cl_float2> band_table(const Gravity& gravity) {
  const auto square = [&](std::size_t level) {
    return std::max(gravity.softening_levels[level] * gravity.softening_levels[level], SOFTENING_FLOOR);
  };
  std::vector<cl_float2> table(MOST_BANDS);
  table[0] = {{HUGE_VALF, HUGE_VALF}};
  for (std::size_t k = 1; k < gravity.softening_levels.size(); ++k) table[k] = {{square(k - 1), square(k)}};
  return table;
}

}  // namespace polyglow
