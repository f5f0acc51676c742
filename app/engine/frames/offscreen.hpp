#pragma once

#include "app/engine/frames/finishing.hpp"
#include "app/engine/particle_system.hpp"

namespace polyglow {

/// Adds the channel's set of layers to the compositor, if one is complete, and returns its request.
std::optional<FrameRequest> take_layers(FrameChannel& frames, Compositor& compositor);

/// Draws the system as it is now and sums the layers, and then asks for no more pictures. Call it on the
/// thread that calls the system. In a cluster, the sum on rank 0 has the light of all processes.
FrameRequest sum_layers(ParticleSystem& system, FrameChannel& frames, Compositor& compositor,
                        const View& view);
/// Does the same, and makes the finished picture.
const Surface& render_picture(ParticleSystem& system, FrameChannel& frames, Compositor& compositor,
                              const View& view);

/// Returns the scene's own view, or else one that frames the luminous particles from a direction that suits
/// the input.
View automatic_view(ParticleSystem& system, int width, int height);
/// Does the same with other view settings than those of the input.
View view_from(ParticleSystem& system, const ViewSettings& view_settings, int width, int height);

/// A compositor with no window, for the thread that also calls the system. It must outlive the system.
class Offscreen {
 public:
  /// Under EGL, it runs on the device `near` if it can.
  Offscreen(std::optional<GlApi> api, const DeviceInfo& near);

  [[nodiscard]] Screen screen() { return {frames_, context_->native()}; }

  /// Draws the system as it is now. The result is valid until the next call.
  const Surface& render(ParticleSystem& system, const View& view) {
    return render_picture(system, frames_, compositor_, view);
  }
  /// Does the same with this exposure in place of the scene's.
  const Surface& render(ParticleSystem& system, const View& view, double stops) {
    finish_picture(compositor_, gather(system, view), stops);
    return compositor_.picture();
  }

  /// Sums the layers, and makes no picture.
  FrameRequest gather(ParticleSystem& system, const View& view) {
    return sum_layers(system, frames_, compositor_, view);
  }
  /// Returns the projected density, whatever the view's colouring.
  DensityMap project(ParticleSystem& system, View view) {
    view.colouring = Colouring::projected_density;
    return read_density(compositor_, gather(system, view));
  }
  /// Returns the view with a range for its projected density, if it shows that and has none.
  View fitted(ParticleSystem& system, View view) {
    if (view.colouring == Colouring::projected_density && !view.look.range)
      view.look.range = fit_range(project(system, view));
    return view;
  }
  /// Returns the last sum of layers, as RGBA from the bottom row up.
  [[nodiscard]] std::vector<float> light() const { return compositor_.read_sum(); }

 private:
  std::unique_ptr<GlContext> context_;
  Compositor compositor_;
  FrameChannel frames_;
};

}  // namespace polyglow
