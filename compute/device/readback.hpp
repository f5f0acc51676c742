#pragma once

#include <cstring>

#include "compute/device/pinned_memory.hpp"

namespace polyglow {

/// Reads a few values in the order of the device's queue. The host can enqueue more work before it asks for
/// them, so that the device is not idle while it waits. The device outlives it.
template <typename Value>
class Readback {
 public:
  explicit Readback(const Device& device) : device_(device) {}

  /// Enqueues reading `count` values, from this byte of the buffer.
  void start(const cl::Buffer& buffer, std::size_t count = 1, std::size_t offset = 0) {
    count_ = count;
    if (count == 0) return;
    const std::size_t bytes = count * sizeof(Value);
    read_ =
        device_.start_read(buffer, offset, bytes, memory_.reserve(device_, bytes).data(), {}, Track::queue);
  }

  /// Waits for that read alone.
  [[nodiscard]] std::vector<Value> values() const {
    std::vector<Value> values(count_);
    if (count_ == 0) return values;
    device_.wait(read_);
    std::memcpy(static_cast<void*>(values.data()), memory_.bytes().data(), count_ * sizeof(Value));
    return values;
  }
  [[nodiscard]] Value value() const { return values().at(0); }

 private:
  const Device& device_;
  GrowingPinnedMemory memory_;
  std::size_t count_ = 0;
  cl::Event read_;
};

}  // namespace polyglow
