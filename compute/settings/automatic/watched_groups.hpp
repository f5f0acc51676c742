#pragma once

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Returns the input indices of an evenly spread sample of each group of particles that share a species and,
/// within a factor of two, a softening. Neither changes during a run, so a resumed run finds the same
/// samples.
std::vector<std::vector<std::size_t>> choose_watched_groups(const Snapshot& system,
                                                            const Parameters& parameters);

}  // namespace polyglow
