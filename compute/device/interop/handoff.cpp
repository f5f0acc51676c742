#include "compute/device/interop/handoff.hpp"

#include <utility>

#include "compute/device/pinned_memory.hpp"

namespace polyglow {
namespace {

Span transfer_span(std::string_view name) {
  return {name, Activity::transfer, Track::queue};
}

class SharedHandoff final : public Handoff {
 public:
  SharedHandoff(const Device& device, unsigned gl_buffer) : device_(device) {
    device.call("clCreateFromGLBuffer",
                [&] { buffer_ = cl::BufferGL(device.context(), CL_MEM_READ_WRITE, gl_buffer); });
  }

  ~SharedHandoff() override {
    if (acquired_) clEnqueueReleaseGLObjects(device_.queue()(), 1, &buffer_(), 0, nullptr, nullptr);
    drain_quietly(device_.queue());
  }

  const cl::Buffer& acquire() override {
    const std::vector<cl::Memory> objects{buffer_};
    device_.submit("clEnqueueAcquireGLObjects", transfer_span("acquire"), [&](cl::Event* event) {
      device_.queue().enqueueAcquireGLObjects(&objects, nullptr, event);
    });
    acquired_ = true;
    return buffer_;
  }

  void release() override {
    const std::vector<cl::Memory> objects{buffer_};
    device_.submit(
        "clEnqueueReleaseGLObjects", transfer_span("release"),
        [&](cl::Event* event) {
          device_.queue().enqueueReleaseGLObjects(&objects, nullptr, event);
          acquired_ = false;
        },
        &released_);
    device_.flush();
  }

  const void* await() override {
    device_.wait(released_);
    return nullptr;
  }

 private:
  const Device& device_;
  cl::Buffer buffer_;
  cl::Event released_;
  bool acquired_ = false;
};

class MappedHandoff final : public Handoff {
 public:
  MappedHandoff(const Device& device, std::size_t bytes)
      : device_(device),
        pages_(divide_up(bytes, sizeof(Page))),
        buffer_(device.allocate(size(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, pages_.data())) {}

  ~MappedHandoff() override {
    if (view_ != nullptr) clEnqueueUnmapMemObject(device_.queue()(), buffer_(), view_, 0, nullptr, nullptr);
    drain_quietly(device_.queue());
  }

  const cl::Buffer& acquire() override {
    if (view_ == nullptr) return buffer_;
    device_.submit("clEnqueueUnmapMemObject", transfer_span("unmap"), [&](cl::Event* event) {
      device_.queue().enqueueUnmapMemObject(buffer_, std::exchange(view_, nullptr), nullptr, event);
    });
    return buffer_;
  }

  void release() override {
    device_.submit(
        "clEnqueueMapBuffer", transfer_span("map"),
        [&](cl::Event* event) {
          view_ = device_.queue().enqueueMapBuffer(buffer_, CL_FALSE, CL_MAP_READ, 0, size(), nullptr, event);
        },
        &mapped_);
    device_.flush();
  }

  const void* await() override {
    device_.wait(mapped_);
    return view_;
  }

 private:
  /// Drivers use host memory in place only if it is aligned to a page.
  struct alignas(4096) Page {
    std::array<std::byte, 4096> bytes;
  };

  [[nodiscard]] std::size_t size() const { return pages_.size() * sizeof(Page); }

  const Device& device_;
  std::vector<Page> pages_;
  cl::Buffer buffer_;
  cl::Event mapped_;
  void* view_ = nullptr;
};

class StagedHandoff final : public Handoff {
 public:
  StagedHandoff(const Device& device, std::size_t bytes)
      : device_(device), buffer_(device.allocate(bytes)), staging_(device, bytes) {}

  const cl::Buffer& acquire() override { return buffer_; }

  void release() override {
    read_ =
        device_.start_read(buffer_, 0, staging_.bytes().size(), staging_.bytes().data(), {device_.mark()});
  }

  const void* await() override {
    device_.wait(read_);
    return staging_.bytes().data();
  }

 private:
  const Device& device_;
  cl::Buffer buffer_;
  PinnedMemory staging_;
  cl::Event read_;
};

}  // namespace

std::unique_ptr<Handoff> make_handoff(BufferPath path, const Device& device, std::size_t bytes,
                                      unsigned gl_buffer) {
  if (path == BufferPath::shared) return std::make_unique<SharedHandoff>(device, gl_buffer);
  if (path == BufferPath::mapped) return std::make_unique<MappedHandoff>(device, bytes);
  return std::make_unique<StagedHandoff>(device, bytes);
}

}  // namespace polyglow
