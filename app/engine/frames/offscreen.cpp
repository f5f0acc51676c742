#include "app/engine/frames/offscreen.hpp"

#include "app/engine/frames/camera/initial_camera.hpp"
#include "app/engine/workers/interop/gpu_identity.hpp"

namespace polyglow {

Offscreen::Offscreen(std::optional<GlApi> api, const DeviceInfo& near)
    : context_(make_offscreen_context(api, identity_of(near))) {}

std::optional<FrameRequest> take_layers(FrameChannel& frames, Compositor& compositor) {
  std::optional<FrameRequest> taken;
  frames.consume([&](const FrameRequest& ticket, std::span<const Layer> layers) {
    taken = ticket;
    return compositor.add_layers(layers, ticket.view.width, ticket.view.height);
  });
  return taken;
}

FrameRequest gather_light(Simulation& simulation, FrameChannel& frames, Compositor& compositor,
                          const View& view) {
  // A ticket for an earlier view or step may still be out.
  frames.request({});
  const std::uint64_t revision = frames.request(view);
  std::optional<FrameRequest> ticket;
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

const Surface& render_still(Simulation& simulation, FrameChannel& frames, Compositor& compositor,
                            const View& view) {
  develop(compositor, gather_light(simulation, frames, compositor, view),
          simulation.view_settings().exposure);
  return compositor.picture();
}

View automatic_view(Simulation& simulation, int width, int height) {
  return view_from(simulation, simulation.view_settings(), width, height);
}

View view_from(Simulation& simulation, const ViewSettings& view_settings, int width, int height) {
  View view{.camera = initial_camera(view_settings, simulation.landmarks(),
                                     initial_orientation(view_settings, simulation.initial_landmarks()),
                                     static_cast<double>(width) / height),
            .width = width,
            .height = height,
            .colouring = view_settings.chosen_colouring(),
            .look = view_settings.look};
  if (is_mean(view.colouring) && !view.look.range)
    view.look.range = fit_range(simulation.survey(), view.colouring, view.look);
  return view;
}

}  // namespace polyglow
