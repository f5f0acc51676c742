#pragma once

#include <filesystem>

#include "app/ui/panels/panel_context.hpp"

namespace polyglow {

/// Runs `polyglow bench` on the present workers' devices, with the run paused. It is another process, so that
/// neither the window's refresh nor a crashing driver comes between them.
class BenchPanel {
 public:
  /// Results go to new folders within `folder`. `on_change` is called on another thread.
  BenchPanel(std::filesystem::path folder, std::function<void()> on_change)
      : folder_(std::move(folder)), on_change_(std::move(on_change)) {}

  void draw(const PanelContext& context);
  /// Call it before each redraw. Resumes the run after a benchmark, and returns the latest news of it.
  std::string poll(LiveRun& run);

 private:
  void start(const PanelContext& context, bool quick);
  void follow(const std::vector<std::string>& command, const std::stop_token& stop);
  void tell(std::string news, bool failed = false);

  std::filesystem::path folder_;
  std::function<void()> on_change_;
  bool resumes_ = false;
  std::mutex mutex_;
  std::string news_;
  bool failed_ = false;
  std::atomic<bool> running_ = false;
  std::jthread follower_;
};

}  // namespace polyglow
