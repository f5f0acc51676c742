#pragma once

#include "app/engine/workers/fault_policy.hpp"

namespace polyglow {

/// Tries sharing as the doctor does, in child processes that get this long to answer.
SharingTrial sharing_trial(double seconds);

}  // namespace polyglow
