// A user's force, as a compiler sees it.
#pragma once

#include "compute/model/surroundings.hpp"

namespace polyglow {

/// What follows a kernel's own source: the structure of the knobs, the user's code under its own name and
/// line numbers, and call_own_force() of kernels/outside.h.
std::string source_of(const OwnForce& force);

/// A message from the log of a compilation that failed.
std::string complaint_about(const OwnForce& force, const std::string& log);

}  // namespace polyglow
