// Both functions are collective, and leave each rank the softenings of its slice.
#pragma once

#include "compute/model/parameters.hpp"
#include "compute/settings/survey/survey.hpp"

namespace polyglow {

/// Gives its component's softening to each particle that has none from the user or the input, and records the
/// reason. A lone body or a tracer near softened particles takes their softening, which changes no force
/// between them, since a pair uses the larger of its two. `own` is Snapshot::softenings.
void choose_softenings(const Survey& survey, std::span<const double> own, Parameters& parameters);

/// Gives point masses and tracers that still have no softening a fiftieth of their closest approach, since
/// leapfrog's block steps are set by the softening.
void soften_point_masses(const Survey& survey, std::span<const double> own, Parameters& parameters);

}  // namespace polyglow
