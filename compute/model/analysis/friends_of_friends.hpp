#pragma once

#include <span>
#include <vector>

#include "compute/model/cosmology/box.hpp"

namespace polyglow {

/// Divides points of a periodic box into the groups that are linked by distances under a length. Returns for
/// each point the number of the first point of its group. The length is at least a millionth of the side.
std::vector<std::size_t> link_friends(std::span<const glm::dvec3> points, const Box& box, double length);

}  // namespace polyglow
