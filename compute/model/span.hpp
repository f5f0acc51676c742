#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace polyglow {

/// The timelines of one worker in a trace. The spans of one track nest or follow each other.
enum class Track : std::uint8_t { thread, queue, read_queue, write_queue };
enum class Activity : std::uint8_t { kernel, transfer, wait };

/// One entry of a trace, by the host's clock.
struct Span {
  using Clock = std::chrono::steady_clock;

  std::string_view name;
  Activity activity = Activity::wait;
  Track track = Track::thread;
  Clock::time_point start{};
  Clock::time_point end{};
  std::size_t bytes = 0;  ///< The size of a transfer.
};

}  // namespace polyglow
