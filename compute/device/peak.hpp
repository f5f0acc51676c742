#pragma once

#include "compute/device/device.hpp"

namespace polyglow {

struct Peak {
  double flops = 0;             ///< In fp32, with a multiply-add as two.
  double bytes_per_second = 0;  ///< Of its own memory, reads and writes together.
};

/// The best of some runs, in under a second. Throws if the device's results are wrong.
Peak measure_peak(const Device& device);

}  // namespace polyglow
