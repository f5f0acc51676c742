#pragma once

#include "compute/model/parameters.hpp"
#include "compute/settings/survey/survey.hpp"

namespace polyglow {

/// Gives each particle that has no softening from the user or the input that of its component, and says why.
/// A lone body or a tracer beside softened particles takes theirs, which changes no force between them. `own`
/// is a snapshot's list.
void choose_softenings(const Survey& survey, std::span<const double> own, Parameters& parameters);

/// Gives point masses and tracers that still have none a fiftieth of their closest approach, since leapfrog's
/// block steps are set by the softening.
void soften_point_masses(const Survey& survey, std::span<const double> own, Parameters& parameters);

}  // namespace polyglow
