#pragma once

#include <optional>

#include "compute/device/opencl.hpp"

namespace polyglow {

/// The numbers by which kernels/judge.h decides whether to open a source.
struct Opening {
  float softening_squared = 0;
  float tolerance = 0;
  cl_float2 safe_angles{};
  /// The least square and the largest doubt of any Blur, if softenings are not all one of Plummer's.
  std::optional<cl_float2> worst_blur{};
  bool partial = false;  ///< Only particles of finite strength need forces.
};

}  // namespace polyglow
