#pragma once

#include "app/ui/bench/benchmark_runner.hpp"
#include "app/ui/widgets/texture.hpp"
#include "app/ui/window/interface.hpp"

namespace polyglow {

/// Shows a benchmark in progress: the case's scene, its rate, and the cases that are done and left.
class WatchView {
 public:
  explicit WatchView(std::string title) : title_(std::move(title)) {}

  /// Returns whether the user pressed Cancel.
  bool draw(Interface& ui, const BenchmarkRunner::State& state, glm::dvec2 window, bool cancelling);
  /// The size in pixels that the scene had in the last frame.
  [[nodiscard]] glm::ivec2 picture_size() const { return picture_size_; }

 private:
  bool draw_list(Interface& ui, const BenchProgress& progress, bool cancelling);
  [[nodiscard]] double seconds_left(const BenchProgress& progress) const;

  std::string title_;
  std::shared_ptr<const Image> picture_;  ///< The one that `scene_` holds.
  Texture scene_;
  glm::ivec2 picture_size_{0};
  std::size_t current_ = 0;
  Stopwatch since_run_;
  /// The time that each finished run took beyond its repeats, after two first guesses.
  std::vector<double> extra_seconds_{3, 3};
};

}  // namespace polyglow
