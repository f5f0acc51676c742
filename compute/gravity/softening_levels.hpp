#pragma once

#include <vector>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// The rising softenings that bound the bands of kernels/tree/bands.h, in units of `length` and rounded as
/// devices hold them. They are all that the particles have, unless those are more than MOST_BANDS. Then they
/// are the least, the largest, and those between that leave the least to interpolate. With one softening
/// there are none.
std::vector<float> softening_levels(const Snapshot& system, const Parameters& parameters, double length);

/// How many distinct softenings the particles have. It stops counting at one more than MOST_BANDS.
std::size_t count_softenings(const Snapshot& system, const Parameters& parameters);

}  // namespace polyglow
