#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// Returns the mean interparticle distance around each particle, from its 16 nearest neighbours, divided by
/// `unit`. It uses every core.
std::vector<float> local_spacings(const Particles& particles, double unit);

/// Returns, for each particle of `from`, the index in `to` of the one with its id, or the size of `to` if
/// there is none. Particles that share an id are paired in order.
std::vector<std::size_t> match_by_id(const Particles& from, const Particles& to);

}  // namespace polyglow
