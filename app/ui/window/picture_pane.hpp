#pragma once

#include "app/engine/frames/offscreen.hpp"
#include "app/ui/window/window.hpp"

namespace polyglow {

/// The window's picture: it asks the workers for views, and develops their layers. Main thread only.
class PicturePane {
 public:
  PicturePane() : frames_(Window::wake) {}

  [[nodiscard]] FrameChannel& frames() { return frames_; }
  [[nodiscard]] Compositor& compositor() { return compositor_; }
  /// Of the picture on show.
  [[nodiscard]] const std::optional<FrameRequest>& ticket() const { return ticket_; }

  /// Drops the picture's ticket, and any that is on its way.
  void forget();
  /// A quicker stand-in for the view, if its pictures have been slow: fewer particles, and then fewer pixels.
  [[nodiscard]] View draft_of(View view) const;
  /// Takes any new layers, and returns whether there were some.
  bool update(double stops);
  /// Draws the picture into the bound framebuffer, as large as fits in a part of it, counted from the bottom
  /// left.
  void blit(Area room) const;
  /// Where that is.
  [[nodiscard]] Area fitted(Area room) const;
  /// Tells how long the main thread took over the last picture.
  void note_compositing(double seconds);

 private:
  Compositor compositor_;
  FrameChannel frames_;
  std::optional<FrameRequest> ticket_;
  std::uint64_t first_revision_ = 0;
  double stops_ = 0;
  double whole_seconds_ = 0;  ///< For the workers' kernels, with every particle.
  double seconds_per_pixel_ = 0;
};

}  // namespace polyglow
