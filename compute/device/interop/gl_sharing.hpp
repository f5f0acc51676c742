#pragma once

#include "compute/device/device.hpp"

namespace polyglow {

/// Opens `info`'s device with a CL context that shares with a GL context, which must be current.
/// `display_kind` is CL_GLX_DISPLAY_KHR or CL_EGL_DISPLAY_KHR. Throws with the reason if the driver does not
/// name this very device for that context.
std::unique_ptr<Device> share_with_gl(const DeviceInfo& info, ProgramCache& programs,
                                      cl_context_properties display_kind, void* display, void* gl_context,
                                      const Monitor& monitor = {});

}  // namespace polyglow
