#pragma once

#include "compute/device/device_list.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

/// How to find an OpenCL device among OpenGL's.
inline GpuIdentity identity_of(const DeviceInfo& info) {
  return {info.uuid, info.pci_address, info.type == DeviceType::cpu};
}

}  // namespace polyglow
