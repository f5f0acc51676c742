#pragma once

#include <functional>

#include "compute/settings/automatic/solver_choice.hpp"
#include "compute/settings/survey/survey.hpp"

namespace polyglow {

/// Returns the survey of the system, which it makes at the first call. A run whose settings are all given
/// never calls it, and so saves the time.
using SurveyOnDemand = std::function<const Survey&()>;

/// Sets those of the integrator, the steps and the precision that are automatic, and records the reasons. For
/// leapfrog's block steps, it gives point masses a softening, if that is automatic too.
void choose_steps(const Snapshot& system, const SurveyOnDemand& survey, const Hardware& hardware,
                  Parameters& parameters);

}  // namespace polyglow
