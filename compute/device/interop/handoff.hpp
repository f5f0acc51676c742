#pragma once

#include <memory>

#include "compute/device/device.hpp"
#include "compute/device/interop/buffer_path.hpp"

namespace polyglow {

/// A buffer that kernels fill and OpenGL then reads. Call acquire, release and await in turn.
/// The device and the GL buffer outlive it.
class Handoff {
 public:
  virtual ~Handoff() = default;

  /// Returns the buffer for kernels to write. On the shared path, call glFinish first.
  virtual const cl::Buffer& acquire() = 0;
  /// Starts handing over what the enqueued kernels write, and returns at once.
  virtual void release() = 0;
  /// Waits for the hand-over. Returns the bytes, which stay valid until the next acquire(), or null if they
  /// are in the GL buffer.
  virtual const void* await() = 0;
};

/// Only the shared path uses `gl_buffer`, whose storage must be allocated.
std::unique_ptr<Handoff> make_handoff(BufferPath path, const Device& device, std::size_t bytes,
                                      unsigned gl_buffer);

}  // namespace polyglow
