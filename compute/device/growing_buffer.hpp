#pragma once

#include "compute/device/device.hpp"

namespace polyglow {

/// A buffer for contents whose size changes from step to step. Growing it loses them.
class GrowingBuffer {
 public:
  const cl::Buffer& reserve(const Device& device, std::size_t bytes) {
    if (bytes > bytes_ || bytes_ == 0) {
      buffer_ = cl::Buffer();
      bytes_ = 0;
      // A little to spare, so that slow growth does not allocate at every step.
      const std::size_t wanted = std::max(
          bytes, std::min<std::size_t>(bytes + bytes / 16 + 256, device.info().max_allocation_bytes));
      buffer_ = device.allocate(wanted);
      bytes_ = wanted;
    }
    return buffer_;
  }

  [[nodiscard]] const cl::Buffer& get() const { return buffer_; }

 private:
  cl::Buffer buffer_;
  std::size_t bytes_ = 0;
};

}  // namespace polyglow
