#include "app/ui/run/simulation_calls.hpp"

#include <memory>

#include "app/engine/frames/offscreen.hpp"

namespace polyglow {

std::future<Capture> request_capture(LiveRun& run) {
  const auto copy = std::make_shared<std::packaged_task<Capture(Simulation&)>>(
      [](Simulation& simulation) { return simulation.capture().value(); });
  std::future<Capture> capture = copy->get_future();
  run.call([copy](Simulation& simulation) { (*copy)(simulation); });
  return capture;
}

void release_picked_particle(LiveRun& run) {
  run.call([](Simulation& simulation) { simulation.watch({}); });
}

Image draw_simulation(Simulation& simulation, PicturePane& pane, const std::optional<View>& view,
                      double stops) {
  const View chosen = view ? *view : automatic_view(simulation, 1920, 1080);
  develop(pane.compositor(), gather_light(simulation, pane.frames(), pane.compositor(), chosen), stops);
  return {chosen.width, chosen.height, read_pixels(pane.compositor().picture())};
}

}  // namespace polyglow
