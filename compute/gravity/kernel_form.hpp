#pragma once

#include <cstdint>

namespace polyglow {

/// Which kind of device a solver's kernels are written for. Either form runs on any device.
enum class KernelForm : std::uint8_t { gpu, cpu };

}  // namespace polyglow
