#pragma once

#include "compute/model/parameters.hpp"
#include "compute/settings/survey.hpp"

namespace polyglow {

/// Gives each particle that has no softening from the user or the input that of its component, and says why.
/// A lone body or a tracer beside softened particles takes theirs, which changes no force between them.
/// If `all_softened`, the others get a fiftieth of their closest approach, as leapfrog's block steps need.
void choose_softenings(const Survey& survey, std::span<const double> own, bool all_softened,
                       Parameters& parameters);

}  // namespace polyglow
