#pragma once

#include <deque>

#include "app/engine/frames/labels.hpp"
#include "app/engine/frames/marking.hpp"
#include "app/engine/workers/deployment.hpp"

namespace polyglow {

/// What the host needs in order to describe the particles that the workers hold.
struct DisplayedSystem {
  std::shared_ptr<const Snapshot> input;
  Units units;
  std::shared_ptr<const Palette> palette;
  double gravitational_constant = 1;
};

/// When the state that the workers hold is.
struct Instant {
  std::uint64_t step = 0;
  double time = 0;
  /// Trails keep a mark at each multiple of this many steps. With 0, they keep every mark.
  std::uint64_t trail_stride = 0;
};

/// Tells the frame channel which instant the workers hold, and gathers what a picture of it needs from the
/// host: the time, the particle that the camera follows, the labels, the marks, and the trails of a few
/// bodies. The workers must outlive it.
class FramePublisher {
 public:
  explicit FramePublisher(Deployment& workers) : workers_(workers) {}

  /// Call it before the workers load other particles.
  void describe(DisplayedSystem system);
  [[nodiscard]] const DisplayedSystem& system() const { return system_; }

  /// Stops new frames until the next publish(). Call it before the workers change their state.
  void hold() { workers_.frames().hold(); }
  /// Asks the workers for the followed particle and the trails' bodies. They must hold that step.
  FrameInfo collect(std::uint64_t step);
  /// Lets the workers draw that instant. It calls no worker, so it cannot fail.
  void publish(FrameInfo info, const Instant& instant);
  /// Collects and publishes.
  void publish(const Instant& instant) { publish(collect(instant.step), instant); }
  /// What was published last.
  [[nodiscard]] const std::shared_ptr<const FrameInfo>& info() const { return info_; }
  [[nodiscard]] const Instant& instant() const { return instant_; }

  /// Returns particles in the input's units. `input_indices` must be sorted. Densities need a screen.
  Readings read(std::span<const std::size_t> input_indices);

  /// Adds that particle to the info of every frame, from the next one that is published.
  void follow(std::optional<std::size_t> input_index) { followed_ = input_index; }
  [[nodiscard]] std::optional<std::size_t> followed() const { return followed_; }

  [[nodiscard]] bool has_trails() const;
  [[nodiscard]] const std::deque<TrailMark>& trail() const { return trail_; }
  void clear_trail() { trail_.clear(); }
  void set_trail(std::deque<TrailMark> trail) { trail_ = std::move(trail); }

  /// Changes to these two reach the next frame that is collected.
  [[nodiscard]] Marking& marking() { return marking_; }
  /// Returns whether that is a change.
  bool show_labels(bool shown) { return std::exchange(labelled_, shown) != shown; }

 private:
  std::optional<WatchedOrbit> orbit_of_followed();

  Deployment& workers_;
  DisplayedSystem system_;
  std::optional<std::size_t> followed_;
  std::deque<TrailMark> trail_;
  Marking marking_;
  bool labelled_ = false;
  // These two are found for each input when they are first needed.
  std::optional<LabelAnchors> anchors_;
  std::optional<std::vector<std::size_t>> bodies_;
  Instant instant_;
  std::shared_ptr<const FrameInfo> info_;
};

}  // namespace polyglow
