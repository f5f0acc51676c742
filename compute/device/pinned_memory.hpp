#pragma once

#include <span>

#include "compute/device/device.hpp"

namespace polyglow {

/// Host memory that a device reads and writes at full speed: a buffer that stays mapped, and that no kernel
/// or command uses. The device outlives it.
class PinnedMemory {
 public:
  PinnedMemory(const Device& device, std::size_t bytes)
      : device_(device), buffer_(device.allocate(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)) {
    device.call("clEnqueueMapBuffer", [&] {
      void* view = device.queue().enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
      bytes_ = {static_cast<std::byte*>(view), bytes};
    });
  }

  ~PinnedMemory() {
    drain_quietly(device_.transfer_queue());
    clEnqueueUnmapMemObject(device_.queue()(), buffer_(), bytes_.data(), 0, nullptr, nullptr);
    drain_quietly(device_.queue());
  }

  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  const Device& device_;
  cl::Buffer buffer_;
  std::span<std::byte> bytes_;
};

}  // namespace polyglow
