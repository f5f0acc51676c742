#pragma once

#include "compute/device/device.hpp"

namespace polyglow {

struct Peak {
  double flops = 0;             ///< Operations a second in fp32, counting a multiply-add as two.
  double bytes_per_second = 0;  ///< The bandwidth of its own memory, for reads and writes together.
};

/// Measures the best of a few runs, in under a second. Throws if the device's results are wrong.
Peak measure_peak(const Device& device);

}  // namespace polyglow
