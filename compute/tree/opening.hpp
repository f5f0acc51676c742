#pragma once

#include "compute/device/opencl.hpp"

namespace polyglow {

/// The numbers by which kernels/tree/acceptance.h decides whether to open a source.
struct Opening {
  float softening_squared = 0;  ///< The largest.
  float tolerance = 0;
  cl_float2 safe_errors{};
  float least_softening_squared = 0;
  bool partial = false;  ///< Only particles of finite strength need forces.
};

}  // namespace polyglow
