// Real trials of a device. A bad driver may crash or hang in them, so they belong in a process of their own.
#pragma once

#include "app/engine/workers/interop/pairing.hpp"

namespace polyglow {

/// Where a worker's GL context is.
enum class ContextKind : std::uint8_t {
  glx,      ///< The context is in the share group of a GLX compositor.
  egl,      ///< It is in the share group of an EGL compositor, on EGL's first device.
  own_gpu,  ///< It is on the EGL device that is the worker's own GPU.
};

/// Compiles and runs a kernel with no GL. Returns the bytes a second that reach pinned memory on the host.
double try_computing(const DeviceInfo& info, const Monitor& monitor);

/// Hands a 1920x1080 layer from a kernel to a texture some times, and checks it. Returns the best bytes a
/// second. It tries sharing even where the driver does not list it. The calling thread must have no GL
/// context.
double try_path(DeviceInfo info, ContextKind kind, BufferPath path, const Monitor& monitor);

}  // namespace polyglow
