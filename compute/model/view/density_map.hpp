#pragma once

#include <vector>

namespace polyglow {

/// Mass per area along parallel lines of sight, in the input's units. Its centre is the camera's target.
struct DensityMap {
  std::size_t width = 0;
  std::size_t height = 0;
  double pixel = 0;            ///< The length of a pixel's side.
  std::vector<double> values;  ///< The top row comes first.
};

}  // namespace polyglow
