#pragma once

#include "compute/gravity/integrator.hpp"

namespace polyglow {

/// What an integrator is if it is given only a precision.
using Leapfrog = Integrator;

}  // namespace polyglow
