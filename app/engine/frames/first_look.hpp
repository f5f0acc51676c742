// What pictures take from a run's first state: from the input, or from the run that a checkpoint goes on
// with.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// A fixed sample of the particles that shine.
std::vector<std::size_t> choose_landmarks(const Particles& particles);

std::vector<glm::dvec3> first_landmarks(const Snapshot& input);
std::vector<double> first_spacings(const Snapshot& input);

}  // namespace polyglow
