#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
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
    drain_quietly(device_.queue(Track::read_queue));
    drain_quietly(device_.queue(Track::write_queue));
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

/// Pinned memory for contents whose size changes from step to step.
class GrowingPinnedMemory {
 public:
  /// Makes it at least this large. If it has to grow, its contents are lost.
  std::span<std::byte> reserve(const Device& device, std::size_t bytes) {
    if (!memory_ || memory_->bytes().size() < bytes) {
      memory_.reset();
      // Pinning takes milliseconds, so it takes enough for slow growth.
      const std::size_t roomy =
          std::min<std::size_t>(bytes + bytes / 4 + 4096, device.info().max_allocation_bytes);
      memory_ = std::make_unique<PinnedMemory>(device, std::max(bytes, roomy));
    }
    return memory_->bytes();
  }
  [[nodiscard]] std::span<std::byte> bytes() const { return memory_->bytes(); }

  /// Keeps the memory until the process ends, for a thread that can be neither stopped nor waited for.
  void never_free() {
    static std::mutex mutex;
    static auto& kept = *new std::vector<std::unique_ptr<PinnedMemory>>;
    const std::scoped_lock lock(mutex);
    kept.push_back(std::move(memory_));
  }

 private:
  std::unique_ptr<PinnedMemory> memory_;
};

}  // namespace polyglow
