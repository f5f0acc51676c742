// Some drivers list GL sharing and crash in it. So a worker shares only after another process has survived
// the same calls. The result of that trial is kept in the user's cache folder.
#pragma once

#include "app/engine/workers/fault_policy.hpp"
#include "compute/device/device_list.hpp"
#include "compute/device/monitor/heartbeat.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

/// Throws, with the reason, unless it is safe to ask this device to share with the current GL context, which
/// is of that API. If no result is stored for this device, driver and GL renderer, it runs the `trial`, if
/// there is one.
void require_safe_sharing(const DeviceInfo& device, GlApi api, const SharingTrial& trial,
                          Heartbeat& heartbeat);

}  // namespace polyglow
