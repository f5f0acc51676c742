#pragma once

#include "compute/device/opencl.hpp"

namespace polyglow {

/// The numbers by which kernels/judge.h decides whether to open a source.
struct Opening {
  float softening_squared = 0;
  float tolerance = 0;
  cl_float2 safe_angles{};
};

}  // namespace polyglow
