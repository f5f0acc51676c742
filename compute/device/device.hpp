#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string_view>

#include "compute/device/device_list.hpp"
#include "compute/device/opencl.hpp"
#include "compute/device/program_cache.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// A kernel argument of type `real`.
struct Real {
  double value;
  Precision precision;
};

/// The items of a launch. The width is padded to whole groups, and groups are one row high.
struct Grid {
  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t group = 64;
};

/// One device's context and queues. It, and all that is made from it, stays on the thread that made it.
class Device {
 public:
  /// `properties` are further name-value pairs for the context.
  Device(DeviceInfo info, ProgramCache& programs, std::vector<cl_context_properties> properties = {});

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  /// In order. All kernels run here.
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  /// For copies that overlap with kernels.
  [[nodiscard]] const cl::CommandQueue& transfer_queue() const { return transfer_queue_; }

  /// Builds an embedded file of kernels/, after any `preamble`, unless it has already.
  [[nodiscard]] cl::Program build(std::string_view file, Precision precision, std::string_view defines = {},
                                  const std::string& preamble = {}) const;

  /// Throws a clear error if the device allows no buffer that large. A size of 0 is allowed.
  [[nodiscard]] cl::Buffer allocate(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                    void* host = nullptr) const;
  [[nodiscard]] cl::Buffer allocate_zeroed(std::size_t bytes) const;
  [[nodiscard]] cl::Buffer upload(const void* data, std::size_t bytes) const;

  template <typename Value>
  [[nodiscard]] cl::Buffer upload(const std::vector<Value>& values) const {
    return upload(values.data(), values.size() * sizeof(Value));
  }
  /// Of the buffers that exist now, without those in host memory.
  [[nodiscard]] std::size_t allocated_bytes() const { return *allocated_bytes_; }

  /// Enqueues a copy of the first bytes, if there are any.
  void copy(const cl::Buffer& from, const cl::Buffer& to, std::size_t bytes) const {
    if (bytes > 0) queue_.enqueueCopyBuffer(from, to, 0, 0, bytes);
  }

  /// Waits for the queue, and reads the first values.
  template <typename Value>
  [[nodiscard]] std::vector<Value> read_all(const cl::Buffer& buffer, std::size_t count) const {
    std::vector<Value> values(count);
    if (count > 0) queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(Value), values.data());
    return values;
  }

  /// Waits for the queue, and reads one value.
  template <typename Value>
  [[nodiscard]] Value read(const cl::Buffer& buffer, std::size_t offset) const {
    Value value{};
    queue_.enqueueReadBuffer(buffer, CL_TRUE, offset, sizeof value, &value);
    return value;
  }

  /// Enqueues a kernel, unless the grid is empty.
  template <typename... Arguments>
  void launch(cl::Kernel& kernel, Grid grid, const Arguments&... arguments) const {
    cl_uint index = 0;
    (set_argument(kernel, index++, arguments), ...);
    enqueue(kernel, grid);
  }

 private:
  template <typename Argument>
  static void set_argument(cl::Kernel& kernel, cl_uint index, const Argument& argument) {
    kernel.setArg(index, argument);
  }
  static void set_argument(cl::Kernel& kernel, cl_uint index, const Real& real);
  /// Counts and indices are `uint` in every kernel.
  static void set_argument(cl::Kernel& kernel, cl_uint index, const std::size_t& count);
  void enqueue(const cl::Kernel& kernel, Grid grid) const;

  DeviceInfo info_;
  ProgramCache& programs_;
  std::shared_ptr<std::atomic<std::size_t>> allocated_bytes_ = std::make_shared<std::atomic<std::size_t>>(0);
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::CommandQueue transfer_queue_;
  mutable std::map<std::string, cl::Program> built_;
};

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace polyglow
