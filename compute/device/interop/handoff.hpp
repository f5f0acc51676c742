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

  /// The buffer, for kernels. On the shared path, call glFinish first.
  virtual const cl::Buffer& acquire() = 0;
  /// Starts handing over what the enqueued kernels write, and returns at once.
  virtual void release() = 0;
  /// Waits for the bytes. Returns where they are until the next acquire, or null if in the GL buffer.
  virtual const void* await() = 0;
};

/// Only the shared path uses `gl_buffer`, whose storage must be allocated.
std::unique_ptr<Handoff> make_handoff(BufferPath path, const Device& device, std::size_t bytes,
                                      unsigned gl_buffer);

}  // namespace polyglow
