#pragma once

#include "compute/device/device_list.hpp"

namespace polyglow {

/// Which kind of device a solver's kernels are written for. Either form runs on any device.
enum class KernelForm : std::uint8_t { gpu, cpu };

inline KernelForm form_for(const DeviceInfo& device) {
  return device.wide_vectors ? KernelForm::cpu : KernelForm::gpu;
}

}  // namespace polyglow
