#pragma once

#include <vector>

#include "compute/gravity/gravity.hpp"
#include "compute/tree/tree_format.hpp"

namespace polyglow {

/// What the tree must store to give forces under this law, to its accuracy.
TreeFormat tree_format_for(const Gravity& gravity);

/// The bounds of each band of kernels/tree/bands.h, as squared softenings in device units.
std::vector<cl_float2> band_table(const Gravity& gravity);

}  // namespace polyglow
