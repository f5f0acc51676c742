#include "app/ui/run/simulation_calls.hpp"

#include <memory>

#include "app/engine/frames/offscreen.hpp"

namespace polyglow {

std::future<Capture> request_capture(LiveRun& run) {
  return ask_run(run, [](ParticleSystem& system) { return system.capture().value(); });
}

void release_picked_particle(LiveRun& run) {
  run.call([](ParticleSystem& system) { system.inspector().follow({}); });
}

Image draw_system(ParticleSystem& system, PicturePane& pane, const std::optional<View>& view, double stops) {
  const View chosen = view ? *view : automatic_view(system, 1920, 1080);
  finish_picture(pane.compositor(), sum_layers(system, pane.frames(), pane.compositor(), chosen), stops);
  return {chosen.width, chosen.height, read_pixels(pane.compositor().picture())};
}

}  // namespace polyglow
