#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "app/engine/live/live_run.hpp"

namespace polyglow {

/// Runs `polyglow bench` on the devices in use, with the run paused. The benchmark is another process, so
/// that the window's refresh cannot slow it and a driver that crashes cannot end the window.
///
/// Only the main thread calls it, and the window outlives it. A thread of its own waits for the process.
class BenchmarkRunner {
 public:
  struct Progress {
    std::string text;  ///< What the last benchmark is doing, or how it ended.
    bool failed = false;
  };

  /// Results go to new folders within `folder`.
  explicit BenchmarkRunner(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void start(LiveRun& run, const LiveStatus& status, bool quick);
  /// The results of the cases so far are kept.
  void stop() { watcher_.request_stop(); }
  /// Call it before each redraw. It keeps the run paused during a benchmark, and resumes it afterwards.
  void poll(LiveRun& run);

  [[nodiscard]] bool running() const { return running_; }
  [[nodiscard]] Progress progress() const;

 private:
  void run_process(const std::vector<std::string>& command, const std::stop_token& stopping);
  void set_progress(std::string text, bool failed = false);

  std::filesystem::path folder_;
  bool resumes_ = false;
  mutable std::mutex mutex_;  ///< It guards progress_.
  Progress progress_;
  std::atomic<bool> running_ = false;
  std::jthread watcher_;
};

}  // namespace polyglow
