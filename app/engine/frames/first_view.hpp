// What pictures take from a run's first state. A checkpoint stores it, so that pictures do not change when
// the run is resumed.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// Returns the sorted input indices of the landmarks: a fixed sample of the particles that are not dark
/// matter, or of all if there are no others.
std::vector<std::size_t> choose_landmarks(const Snapshot& input);

std::vector<glm::dvec3> first_landmarks(const Snapshot& input);
/// The typical distance between neighbours in each component, by Component::index().
std::vector<double> first_spacings(const Snapshot& input);

}  // namespace polyglow
