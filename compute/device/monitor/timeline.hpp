#pragma once

#include <array>
#include <deque>
#include <functional>

#include "compute/device/opencl.hpp"
#include "compute/model/span.hpp"

namespace polyglow {

using SpanSink = std::function<void(const Span&)>;

/// Turns one device's commands, and its thread's waits, into spans. With no sink it does nothing.
class Timeline {
 public:
  /// Records a span of the calling thread, from its construction to its destruction.
  class Scope {
   public:
    Scope(const Timeline& timeline, std::string_view name, Activity activity = Activity::wait);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const SpanSink& sink_;
    Span span_;
  };

  explicit Timeline(SpanSink sink) : sink_(std::move(sink)) {}

  [[nodiscard]] bool wanted() const { return static_cast<bool>(sink_); }
  /// Adds a command of a queue that has profiling on. `span` must start when the call that enqueued it did.
  void add(const Span& span, cl::Event event);
  /// Gives the sink the spans of the commands that have ended.
  void collect();

 private:
  struct Command {
    std::string name;
    Span span;
    cl::Event event;
  };
  struct Queue {
    std::deque<Command> commands;
    Span::Clock::time_point last_end{};
  };

  SpanSink sink_;
  std::array<Queue, 3> queues_;  ///< There is one for each track but the thread's.
};

}  // namespace polyglow
