#pragma once

#include "app/engine/frames/developing.hpp"
#include "app/engine/simulation.hpp"

namespace polyglow {

/// Adds the board's set of layers to the compositor, if one is complete, and returns its ticket.
std::optional<FrameRequest> take_layers(FrameChannel& frames, Compositor& compositor);

/// Draws the simulation as it is now, on the thread that directs it, and then asks for no more pictures.
/// In a cluster, the leader's sum has the light of all processes.
FrameRequest gather_light(Simulation& simulation, FrameChannel& frames, Compositor& compositor,
                          const View& view);
/// Likewise, and develops the picture.
const Surface& render_still(Simulation& simulation, FrameChannel& frames, Compositor& compositor,
                            const View& view);

/// The scene's view; or else it frames the particles that shine, from a direction that suits the input.
View automatic_view(Simulation& simulation, int width, int height);
/// Likewise with another staging than its own.
View view_from(Simulation& simulation, const ViewSettings& view_settings, int width, int height);

/// A compositor with no window, on the thread that also directs the simulation. It outlives the simulation.
class Offscreen {
 public:
  /// Under EGL it runs on `near` if it can.
  Offscreen(std::optional<GlApi> api, const DeviceInfo& near);

  [[nodiscard]] Screen screen() { return {frames_, context_->native()}; }

  /// Draws the simulation as it is now. The result is valid until the next call.
  const Surface& render(Simulation& simulation, const View& view) {
    return render_still(simulation, frames_, compositor_, view);
  }
  /// With this exposure in place of the scene's.
  const Surface& render(Simulation& simulation, const View& view, double stops) {
    develop(compositor_, gather(simulation, view), stops);
    return compositor_.picture();
  }

  /// Only sums the light.
  FrameRequest gather(Simulation& simulation, const View& view) {
    return gather_light(simulation, frames_, compositor_, view);
  }
  /// Whatever the view's colouring.
  DensityMap project(Simulation& simulation, View view) {
    view.colouring = Colouring::projected_density;
    return read_density(compositor_, gather(simulation, view));
  }
  /// The last sum, as RGBA from the bottom row up.
  [[nodiscard]] std::vector<float> light() const { return compositor_.read_sum(); }

 private:
  std::unique_ptr<GlContext> context_;
  Compositor compositor_;
  FrameChannel frames_;
};

}  // namespace polyglow
