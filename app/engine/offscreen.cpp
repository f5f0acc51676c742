#include "app/engine/offscreen.hpp"

#include "app/engine/gpu_identity.hpp"
#include "app/engine/staging.hpp"

namespace polyglow {

Offscreen::Offscreen(std::optional<GlApi> api, const DeviceInfo& near)
    : context_(make_offscreen_context(api, identity_of(near))) {}

std::optional<Ticket> take_layers(FrameBoard& frames, Compositor& compositor) {
  std::optional<Ticket> taken;
  frames.consume([&](const Ticket& ticket, std::span<const Layer> layers) {
    taken = ticket;
    return compositor.add_layers(layers, ticket.view.width, ticket.view.height);
  });
  return taken;
}

Ticket gather_light(Simulation& simulation, FrameBoard& frames, Compositor& compositor, const View& view) {
  // A ticket for an earlier view or step may still be out.
  frames.request({});
  const std::uint64_t revision = frames.request(view);
  std::optional<Ticket> ticket;
  while (!ticket || ticket->stamp != Stamp{simulation.step(), revision}) {
    frames.wait();
    simulation.recover();
    ticket = take_layers(frames, compositor);
  }
  frames.request({});
  if (simulation.cluster().place().size > 1) {
    std::vector<float> light = compositor.read_sum();
    simulation.cluster().sum(light);
    compositor.replace_sum(light);
  }
  return *ticket;
}

const Surface& render_still(Simulation& simulation, FrameBoard& frames, Compositor& compositor,
                            const View& view) {
  develop(compositor, gather_light(simulation, frames, compositor, view), simulation.staging().exposure);
  return compositor.picture();
}

View automatic_view(Simulation& simulation, int width, int height) {
  return staged_view(simulation, simulation.staging(), width, height);
}

View staged_view(Simulation& simulation, const Staging& staging, int width, int height) {
  View view{.camera = staged_camera(staging, simulation.landmarks(),
                                    staged_orientation(staging, simulation.initial_landmarks()),
                                    static_cast<double>(width) / height),
            .width = width,
            .height = height,
            .colouring = staging.chosen_colouring(),
            .look = staging.look};
  if (is_mean(view.colouring) && !view.look.range)
    view.look.range = fit_range(simulation.survey(), view.colouring, view.look);
  return view;
}

}  // namespace polyglow
