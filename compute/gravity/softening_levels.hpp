#pragma once

#include <vector>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// The softenings that bound the bands of kernels/tree/bands.h, in rising order, in units of `length`, and
/// rounded as devices hold them. If the particles have at most MOST_BANDS distinct softenings, the levels are
/// those. Otherwise they are the least, the largest, and the values between that give the least error of
/// interpolation. With a single softening there are none.
std::vector<float> softening_levels(const Snapshot& system, const Parameters& parameters, double length);

/// How many distinct softenings the particles have. It stops counting at one more than MOST_BANDS.
std::size_t count_softenings(const Snapshot& system, const Parameters& parameters);

}  // namespace polyglow
