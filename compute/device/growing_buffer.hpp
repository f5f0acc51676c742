#pragma once

#include "compute/device/device.hpp"

namespace polyglow {

/// A buffer for contents whose size changes from step to step.
class GrowingBuffer {
 public:
  void swap(GrowingBuffer& other) noexcept {
    std::swap(buffer_(), other.buffer_());
    std::swap(bytes_, other.bytes_);
  }

  /// Makes the buffer at least this large. If it has to grow, its contents are lost.
  const cl::Buffer& reserve(const Device& device, std::size_t bytes) {
    if (bytes > bytes_ || bytes_ == 0) {
      buffer_ = cl::Buffer();
      bytes_ = 0;
      // It takes a little more, so that slow growth does not allocate at every step.
      const std::size_t spare = std::min(bytes / 16, bytes / 128 + (std::size_t{1} << 20U)) + 256;
      const std::size_t wanted =
          std::max(bytes, std::min<std::size_t>(bytes + spare, device.info().max_allocation_bytes));
      buffer_ = device.allocate(wanted);
      bytes_ = wanted;
    }
    return buffer_;
  }

  /// Makes the buffer at least this large, and keeps its contents.
  const cl::Buffer& extend(const Device& device, std::size_t bytes) {
    const cl::Buffer old = buffer_;
    const std::size_t kept = bytes_;
    reserve(device, bytes);
    if (bytes_ > kept && kept > 0) {
      device.copy(old, buffer_, kept);
      // Waiting frees the old buffer before another one grows.
      device.wait();
    }
    return buffer_;
  }

  /// Enqueues replacing the contents by a few values.
  template <typename Value>
  const cl::Buffer& write(const Device& device, std::span<const Value> values) {
    reserve(device, values.size_bytes());
    device.enqueue_write(buffer_, 0, std::as_bytes(values));
    return buffer_;
  }

  [[nodiscard]] const cl::Buffer& get() const { return buffer_; }

 private:
  cl::Buffer buffer_;
  std::size_t bytes_ = 0;
};

}  // namespace polyglow
