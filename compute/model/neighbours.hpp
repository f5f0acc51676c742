#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// For each particle, the mean distance between those around it, from its 16 nearest. It uses every core.
std::vector<float> local_spacings(const Particles& particles, double unit);

/// For each particle of `from`, the place in `to` of the one with its id, or the size of `to` if there is
/// none. Those with the same id pair off in order.
std::vector<std::size_t> match_by_id(const Particles& from, const Particles& to);

}  // namespace polyglow
