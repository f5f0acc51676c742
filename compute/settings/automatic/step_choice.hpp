#pragma once

#include <functional>

#include "compute/settings/automatic/solver_choice.hpp"
#include "compute/settings/survey/survey.hpp"

namespace polyglow {

/// Surveys the system at the first call, which a run with given settings never makes.
using SurveyOnDemand = std::function<const Survey&()>;

/// Sets those of the integrator, the steps and the precision that are automatic, and says why. For leapfrog's
/// block steps, it gives point masses a softening, if that is automatic too.
void choose_steps(const Snapshot& system, const SurveyOnDemand& survey, const Hardware& hardware,
                  Parameters& parameters);

}  // namespace polyglow
