#pragma once

#include "app/engine/frames/offscreen.hpp"
#include "app/ui/window/window.hpp"

namespace polyglow {

/// Holds the window's picture: it takes the workers' layers from the frame channel, composites them, and
/// draws the result. Only the main thread calls it. It outlives the workers, and the window outlives it.
class PicturePane {
 public:
  PicturePane() : frames_(Window::wake) {}

  [[nodiscard]] FrameChannel& frames() { return frames_; }
  [[nodiscard]] Compositor& compositor() { return compositor_; }
  /// Describes the picture on show. It is empty until the first picture of an input.
  [[nodiscard]] const std::optional<FrameRequest>& frame() const { return frame_; }

  /// Discards the description of the picture on show, and any picture that is on its way.
  void forget();
  /// Returns a cheaper version of the view if pictures have been slow. It has fewer particles if the workers
  /// were slow, and fewer pixels if compositing was.
  [[nodiscard]] View draft_of(View view) const;
  /// Composites any new layers at that exposure, and returns whether there were some.
  bool update(double stops);
  /// Draws the picture into the bound framebuffer, as large as fits in `room`, which is counted from the
  /// bottom left.
  void blit(Area room) const;
  /// Returns the part of `room` that the picture fills.
  [[nodiscard]] Area fitted(Area room) const;
  /// Records how long the main thread took over the last picture.
  void note_compositing(double seconds);

 private:
  Compositor compositor_;
  FrameChannel frames_;
  std::optional<FrameRequest> frame_;
  std::uint64_t first_revision_ = 0;
  double stops_ = 0;
  double whole_seconds_ = 0;  ///< The time that the workers' kernels take to draw every particle.
  double seconds_per_pixel_ = 0;
};

}  // namespace polyglow
