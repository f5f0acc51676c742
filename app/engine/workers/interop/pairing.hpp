#pragma once

#include "app/engine/workers/fault_policy.hpp"
#include "app/engine/workers/worker/worker_report.hpp"
#include "compute/device/device.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

/// A worker's two contexts. The CL context is destroyed first, with the GL context still current.
struct Pairing {
  std::unique_ptr<GlContext> gl;  ///< It is null if the run draws nothing.
  std::unique_ptr<Device> device;
  std::optional<Route> route;
};

/// Makes both contexts on the calling thread, by the first route that works:
///   1. GL in the compositor's share group, and CL shared with it;
///   2. GL on the worker's own GPU, and CL shared with it;
///   3. GL in the compositor's share group, and CL apart.
/// Threads take turns at this. With no compositor it makes only the CL context, at once. Throws if a forced
/// path cannot work.
Pairing pair_contexts(const DeviceInfo& info, ProgramCache& programs,
                      const std::optional<NativeGl>& compositor, std::optional<BufferPath> forced,
                      const SharingTrial& trial, const Monitor& monitor = {});

/// Makes a CL context that is shared with `gl`, which must be current. Throws unless a test pattern survives
/// a round trip.
std::unique_ptr<Device> share_and_prove(const DeviceInfo& info, ProgramCache& programs, const GlContext& gl,
                                        const Monitor& monitor);

}  // namespace polyglow
