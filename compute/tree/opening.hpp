#pragma once

#include "compute/device/opencl.hpp"

namespace polyglow {

/// The parameters of the opening criterion, or multipole acceptance criterion, of kernels/tree/acceptance.h.
/// All are in device units.
struct Opening {
  float softening_squared = 0;  ///< The largest softening of any particle, squared.
  /// The error that one source may cause, as a fraction of the target's least acceleration, divided by G.
  float tolerance = 0;
  /// The first two are the relative errors below which an expansion counts as harmless: in all, and from the
  /// target's size. The third makes the criterion stricter for a source that dominates the acceleration.
  cl_float4 error_limits{};
  float least_softening_squared = 0;
  /// If this is set, only the particles with a finite acceleration size need forces, as in a substep.
  bool partial = false;
  double due_share = 1;  ///< That part of the worker's particles then needs forces.
  bool periodic = false;
  float mean_density = 0;  ///< That of a periodic box, which the walk needs only to keep its rounding small.
};

}  // namespace polyglow
