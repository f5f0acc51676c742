#include "compute/device/monitor/timeline.hpp"

#include <algorithm>

namespace polyglow {
namespace {

/// A time of an event by the device's clock, or 0 if the driver does not say.
std::chrono::nanoseconds timestamp(const cl::Event& event, cl_profiling_info name) {
  cl_ulong value = 0;
  clGetEventProfilingInfo(event(), name, sizeof value, &value, nullptr);
  return std::chrono::nanoseconds(value);
}

}  // namespace

Timeline::Scope::Scope(const Timeline& timeline, std::string_view name, Activity activity)
    : sink_(timeline.sink_), span_{name, activity} {
  if (sink_) span_.start = Span::Clock::now();
}

Timeline::Scope::~Scope() {
  if (!sink_) return;
  span_.end = Span::Clock::now();
  sink_(span_);
}

void Timeline::add(const Span& span, cl::Event event) {
  queues_.at(static_cast<std::size_t>(span.track) - 1)
      .commands.push_back({std::string(span.name), span, std::move(event)});
}

void Timeline::collect() {
  for (auto& [commands, last_end] : queues_) {
    for (; !commands.empty() && has_ended(commands.front().event); commands.pop_front()) {
      auto& [name, span, event] = commands.front();
      // OpenCL 1.2 has no common clock, but the moment of enqueueing is known on both.
      const auto start = timestamp(event, CL_PROFILING_COMMAND_START);
      const auto began = span.start + (start - timestamp(event, CL_PROFILING_COMMAND_QUEUED));
      // For acquiring a buffer from OpenGL, NVIDIA's times can put the start in the future.
      span.start = std::max(began < Span::Clock::now() ? began : span.start, last_end);
      span.end = last_end =
          std::max(span.start + (timestamp(event, CL_PROFILING_COMMAND_END) - start), span.start);
      span.name = name;
      sink_(span);
    }
  }
}

}  // namespace polyglow
