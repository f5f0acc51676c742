#pragma once

#include <array>
#include <atomic>
#include <glm/vec4.hpp>
#include <memory>
#include <set>
#include <string_view>

#include "compute/device/device_list.hpp"
#include "compute/device/launch/launch_count.hpp"
#include "compute/device/monitor/activity_log.hpp"
#include "compute/device/monitor/heartbeat.hpp"
#include "compute/device/monitor/timeline.hpp"
#include "compute/device/opencl.hpp"
#include "compute/device/program_builder.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// Sixteen bytes, which is the unit of the tree's records and of all that workers send each other.
using Quad = std::array<cl_uint, 4>;

/// A kernel argument of type `real`.
struct Real {
  double value;
  Precision precision;
};

/// A kernel argument of type `real4`.
struct Real4 {
  glm::dvec4 value;
  Precision precision;
};

/// The work-items of a launch. The width is padded to whole work-groups, which are one row high.
struct Grid {
  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t group = 64;
  std::uint32_t counts = 1;  ///< How often the kernel counts this launch: see launch_count.hpp.
};

/// What watches a device's calls: the heartbeat that shows a hang, a sink for the spans of a trace, and the
/// log of what its thread does.
struct Monitor {
  std::shared_ptr<Heartbeat> heartbeat = std::make_shared<Heartbeat>();
  SpanSink trace{};
  std::shared_ptr<ActivityLog> activity = std::make_shared<ActivityLog>();
};

/// One device's context and queues. It, and all that is made from it, stays on the thread that made it.
/// Commands and waits go through it, so that its monitor misses none.
class Device {
 public:
  /// `properties` are further name-value pairs for the context.
  Device(DeviceInfo info, ProgramCache& programs, std::vector<cl_context_properties> properties = {},
         Monitor monitor = {});

  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  /// All kernels run on Track::queue. The other two queues are for copies that overlap with kernels, and with
  /// each other. Each is in order.
  [[nodiscard]] const cl::CommandQueue& queue(Track track = Track::queue) const {
    return track == Track::queue ? queue_ : track == Track::read_queue ? read_queue_ : write_queue_;
  }
  [[nodiscard]] Heartbeat& heartbeat() const { return *heartbeat_; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  /// Its thread counts as having that occupation while the result lives.
  [[nodiscard]] ActivityLog::Scope occupied(Occupation occupation) const { return {*activity_, occupation}; }

  /// Builds a file of kernels, as ProgramBuilder::build() does.
  [[nodiscard]] cl::Program build(std::string_view file, Precision precision, std::string_view defines = {},
                                  const std::string& preamble = {}) const {
    return programs_.build(context_, file, precision, defines, preamble);
  }

  /// Builds one with a user's code after it, as ProgramBuilder::build_with() does.
  [[nodiscard]] cl::Program build_with(std::string_view file, Precision precision, std::string_view defines,
                                       const std::string& epilogue) const {
    return programs_.build_with(context_, file, precision, defines, epilogue);
  }

  /// Throws a clear error if the device allows no buffer that large. A size of 0 is allowed.
  [[nodiscard]] cl::Buffer allocate(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                    void* host = nullptr) const;
  [[nodiscard]] cl::Buffer allocate_zeroed(std::size_t bytes) const;
  [[nodiscard]] cl::Buffer upload(const void* data, std::size_t bytes) const;

  template <typename Value>
  [[nodiscard]] cl::Buffer upload(const std::vector<Value>& values) const {
    return upload(values.data(), values.size() * sizeof(Value));
  }
  /// The size of the buffers that exist now, without those in host memory.
  [[nodiscard]] std::size_t allocated_bytes() const { return *allocated_bytes_; }

  // Each of these does nothing with 0 bytes.

  /// Enqueues a copy.
  void copy(const cl::Buffer& from, const cl::Buffer& to, std::size_t bytes, std::size_t from_offset = 0,
            std::size_t to_offset = 0) const;
  /// Enqueues filling a part of a buffer with copies of a value.
  template <typename Value>
  void fill(const cl::Buffer& buffer, Value value, std::size_t offset, std::size_t bytes) const {
    if (bytes == 0) return;
    submit("clEnqueueFillBuffer",
           {.name = "fill", .activity = Activity::transfer, .track = Track::queue, .bytes = bytes},
           [&](cl::Event* event) { queue_.enqueueFillBuffer(buffer, value, offset, bytes, nullptr, event); });
  }
  /// Waits for the queue, and writes.
  void write(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, const void* data) const;
  /// Waits for the queue, and reads.
  void read(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, void* data) const;
  /// Enqueues writing a little data, and keeps a copy of it until then.
  void enqueue_write(const cl::Buffer& buffer, std::size_t offset, std::span<const std::byte> data) const;
  /// Starts a write of at least one byte on the write queue, after some events.
  cl::Event start_write(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, const void* data,
                        const std::vector<cl::Event>& after) const;
  /// Starts a read of at least one byte on a queue, after some events.
  cl::Event start_read(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, void* data,
                       const std::vector<cl::Event>& after = {}, Track track = Track::read_queue) const;

  /// Flushes the queue, and returns an event that ends once all its commands so far have.
  [[nodiscard]] cl::Event mark() const;
  void flush() const;
  /// Waits for all the commands of Track::queue.
  void wait() const;
  void wait(const cl::Event& event) const;

  /// Makes any other call to the driver, with heartbeats around it. `name` must last for ever.
  void call(const char* name, const std::function<void()>& make) const;
  /// Enqueues any other command, and adds it to the trace. `enqueue` must set the event, if it is given one.
  void submit(const char* name, Span span, const std::function<void(cl::Event*)>& enqueue,
              cl::Event* event = nullptr) const;

  /// Waits for the queue, and reads the first values.
  template <typename Value>
  [[nodiscard]] std::vector<Value> read_all(const cl::Buffer& buffer, std::size_t count) const {
    std::vector<Value> values(count);
    read(buffer, 0, count * sizeof(Value), values.data());
    return values;
  }

  /// Waits for the queue, and reads one value.
  template <typename Value>
  [[nodiscard]] Value read(const cl::Buffer& buffer, std::size_t offset) const {
    Value value{};
    read(buffer, offset, sizeof value, &value);
    return value;
  }

  /// Enqueues a kernel, unless the grid is empty.
  template <typename... Arguments>
  void launch(cl::Kernel& kernel, Grid grid, const Arguments&... arguments) const {
    cl_uint index = 0;
    (set_argument(kernel, index++, arguments), ...);
    enqueue(kernel, grid, index);
  }

  /// Waits for the queue, and throws unless every kernel that was launched has run.
  void check_launches() const;

 private:
  template <typename Argument>
  static void set_argument(cl::Kernel& kernel, cl_uint index, const Argument& argument) {
    kernel.setArg(index, argument);
  }
  static void set_argument(cl::Kernel& kernel, cl_uint index, const Real& real);
  static void set_argument(cl::Kernel& kernel, cl_uint index, const Real4& real);
  /// Counts and indices are `uint` in every kernel.
  static void set_argument(cl::Kernel& kernel, cl_uint index, const std::size_t& count);
  void enqueue(cl::Kernel& kernel, Grid grid, cl_uint arguments) const;
  cl::Event start_transfer(const char* name, const Span& span,
                           const std::function<void(const cl::CommandQueue&, cl::Event*)>& enqueue) const;
  void await(const std::function<void()>& block) const;

  DeviceInfo info_;
  std::shared_ptr<Heartbeat> heartbeat_;
  std::shared_ptr<ActivityLog> activity_;
  std::shared_ptr<std::atomic<std::size_t>> allocated_bytes_ = std::make_shared<std::atomic<std::size_t>>(0);
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::CommandQueue read_queue_;
  cl::CommandQueue write_queue_;
  mutable std::vector<std::vector<std::byte>> unwritten_;  ///< The copies that enqueue_write() keeps.
  mutable std::set<std::string> launched_;
  mutable LaunchCounts launches_;
  cl::Buffer launch_counts_;
  mutable Timeline timeline_;
  mutable ProgramBuilder programs_;
};

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace polyglow
