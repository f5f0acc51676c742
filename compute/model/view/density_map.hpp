#pragma once

#include <vector>

namespace polyglow {

/// Mass per area along parallel lines of sight, in the input's units. Its centre is the camera's target.
struct DensityMap {
  std::size_t width = 0;
  std::size_t height = 0;
  double pixel = 0;            ///< The side of one.
  std::vector<double> values;  ///< Top row first.
};

}  // namespace polyglow
