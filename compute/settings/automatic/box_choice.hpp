#pragma once

// The automatic choices for a periodic box. A survey would find no components in one that is nearly uniform,
// and none of those that are still to form. All calls are collective.

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Gives each particle a softening for its mass, by the mean density of the box.
void choose_box_softenings(const Snapshot& system, Parameters& parameters);

/// Sets those of the steps that are automatic, and records the reasons.
void choose_box_steps(const Snapshot& system, Parameters& parameters);

/// Whether the forces in a young box cancel so nearly that single precision would not meet the accuracy.
bool box_needs_doubles(const Snapshot& system, const Parameters& parameters);

}  // namespace polyglow
