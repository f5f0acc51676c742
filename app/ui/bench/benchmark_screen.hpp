#pragma once

#include "app/ui/bench/results_view.hpp"
#include "app/ui/bench/watch_view.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Fills the window with a benchmark in progress, and then with its results. The run is paused meanwhile.
/// Only the main thread calls it, and the window outlives it.
class BenchmarkScreen {
 public:
  /// Results go to new folders within `folder`.
  explicit BenchmarkScreen(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Starts a benchmark on the devices in use, unless the window is busy with something else.
  void start(const ViewContext& context, BenchRequest request);
  void show_results(const ViewContext& context);
  /// Does what Esc does: it cancels a benchmark, or goes back a page.
  void go_back();
  /// Returns whether the files are for this screen, which a dropped card opens.
  bool take_drop(const ViewContext& context, const std::vector<std::string>& paths);

  /// Call it before each redraw.
  void poll(const ViewContext& context);
  void draw(const ViewContext& context, glm::dvec2 window);
  /// Call it once a redraw has reached the screen. It lets the benchmark go on.
  void note_presented(const LiveStatus& status);

  [[nodiscard]] bool shown() const { return runner_ || results_; }
  [[nodiscard]] bool running() const { return runner_.has_value(); }
  /// Returns whether the benchmark is timing, so that the window must give OpenGL no work.
  [[nodiscard]] bool holds_drawing() const {
    return runner_ && state_.progress.timed() && answered_ == state_.progress.serial && !runner_->cancelled();
  }
  /// Returns whether another redraw is needed at once.
  [[nodiscard]] bool changing() const { return results_ && results_->changing(); }
  [[nodiscard]] BenchmarkReport report() const;

 private:
  [[nodiscard]] static bool may_start(const ViewContext& context);
  void pause(const ViewContext& context);
  void show_outcome();

  std::filesystem::path folder_;
  std::filesystem::path output_;  ///< The folder of the last benchmark.
  bool resumes_ = false;
  BenchmarkRunner::State state_;  ///< What the screen shows of the runner.
  std::uint64_t answered_ = 0;
  std::optional<WatchView> watch_;
  std::optional<ResultsView> results_;
  std::optional<BenchmarkRunner> runner_;
};

}  // namespace polyglow
