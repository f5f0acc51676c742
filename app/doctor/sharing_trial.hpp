#pragma once

#include "app/engine/workers/fault_policy.hpp"

namespace polyglow {

/// Returns a trial of CL/GL sharing that runs as the doctor's do, in child processes that get this long to
/// answer.
SharingTrial sharing_trial(double seconds);

}  // namespace polyglow
