#include "compute/device/handoff.hpp"

#include <utility>

#include "compute/device/pinned_memory.hpp"

namespace polyglow {
namespace {

class SharedHandoff final : public Handoff {
 public:
  SharedHandoff(const Device& device, unsigned gl_buffer)
      : queue_(device.queue()), buffer_(cl::BufferGL(device.context(), CL_MEM_READ_WRITE, gl_buffer)) {}

  ~SharedHandoff() override {
    if (acquired_) clEnqueueReleaseGLObjects(queue_(), 1, &buffer_(), 0, nullptr, nullptr);
    drain_quietly(queue_);
  }

  const cl::Buffer& acquire() override {
    const std::vector<cl::Memory> objects{buffer_};
    queue_.enqueueAcquireGLObjects(&objects);
    acquired_ = true;
    return buffer_;
  }

  void release() override {
    const std::vector<cl::Memory> objects{buffer_};
    acquired_ = false;
    queue_.enqueueReleaseGLObjects(&objects, nullptr, &released_);
    queue_.flush();
  }

  const void* await() override {
    released_.wait();
    return nullptr;
  }

 private:
  const cl::CommandQueue& queue_;
  cl::Buffer buffer_;
  cl::Event released_;
  bool acquired_ = false;
};

class MappedHandoff final : public Handoff {
 public:
  MappedHandoff(const Device& device, std::size_t bytes)
      : queue_(device.queue()),
        pages_(divide_up(bytes, sizeof(Page))),
        buffer_(device.allocate(size(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, pages_.data())) {}

  ~MappedHandoff() override {
    if (view_ != nullptr) clEnqueueUnmapMemObject(queue_(), buffer_(), view_, 0, nullptr, nullptr);
    drain_quietly(queue_);
  }

  const cl::Buffer& acquire() override {
    if (view_ != nullptr) queue_.enqueueUnmapMemObject(buffer_, std::exchange(view_, nullptr));
    return buffer_;
  }

  void release() override {
    view_ = queue_.enqueueMapBuffer(buffer_, CL_FALSE, CL_MAP_READ, 0, size(), nullptr, &mapped_);
    queue_.flush();
  }

  const void* await() override {
    mapped_.wait();
    return view_;
  }

 private:
  /// Drivers use host memory in place only if it is aligned to a page.
  struct alignas(4096) Page {
    std::array<std::byte, 4096> bytes;
  };

  [[nodiscard]] std::size_t size() const { return pages_.size() * sizeof(Page); }

  const cl::CommandQueue& queue_;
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
    std::vector<cl::Event> written(1);
    device_.queue().enqueueMarkerWithWaitList(nullptr, written.data());
    device_.queue().flush();
    device_.transfer_queue().enqueueReadBuffer(buffer_, CL_FALSE, 0, staging_.bytes().size(),
                                               staging_.bytes().data(), &written, &read_);
    device_.transfer_queue().flush();
  }

  const void* await() override {
    read_.wait();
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
