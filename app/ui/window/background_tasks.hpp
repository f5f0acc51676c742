#pragma once

#include <functional>
#include <future>
#include <list>
#include <string>

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Writes files on other threads, and keeps the last word about them. It waits for them at the end.
class BackgroundTasks {
 public:
  BackgroundTasks() = default;
  BackgroundTasks(const BackgroundTasks&) = delete;
  BackgroundTasks& operator=(const BackgroundTasks&) = delete;
  ~BackgroundTasks() { finish(); }

  /// `errand` returns what it saved.
  void start(const std::string& doing, std::function<std::string()> errand);
  /// Collects those that have ended, and lets old news go.
  void poll();
  void finish();
  /// Whether poll() has anything to come.
  [[nodiscard]] bool pending() const { return !running_.empty() || !news_.empty(); }

  void tell(std::string words);
  void complain(std::string words);
  void dismiss() { news_ = trouble_ = {}; }
  [[nodiscard]] const std::string& news() const { return news_; }
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

 private:
  std::list<std::future<std::string>> running_;
  std::string news_;
  std::string trouble_;
  Stopwatch since_news_;
};

}  // namespace polyglow
