#include "app/engine/frames/offscreen.hpp"

#include "app/engine/frames/camera/initial_camera.hpp"
#include "app/engine/workers/interop/gpu_identity.hpp"

namespace polyglow {

Offscreen::Offscreen(std::optional<GlApi> api, const DeviceInfo& near)
    : context_(make_offscreen_context(api, identity_of(near))) {}

std::optional<FrameRequest> take_layers(FrameChannel& frames, Compositor& compositor) {
  std::optional<FrameRequest> taken;
  frames.consume([&](const FrameRequest& frame, std::span<const Layer> layers) {
    taken = frame;
    return compositor.add_layers(layers, frame.view.width, frame.view.height);
  });
  return taken;
}

FrameRequest sum_layers(ParticleSystem& system, FrameChannel& frames, Compositor& compositor,
                        const View& view) {
  // A frame of an earlier view or step may still be pending.
  frames.request({});
  const std::uint64_t revision = frames.request(view);
  std::optional<FrameRequest> frame;
  while (!frame || frame->stamp != Stamp{system.step(), revision}) {
    frames.wait();
    system.recover();
    frame = take_layers(frames, compositor);
  }
  frames.request({});
  if (system.cluster().place().size > 1) {
    std::vector<float> light = compositor.read_sum();
    system.cluster().sum(light);
    compositor.replace_sum(light);
  }
  return *frame;
}

const Surface& render_picture(ParticleSystem& system, FrameChannel& frames, Compositor& compositor,
                              const View& view) {
  finish_picture(compositor, sum_layers(system, frames, compositor, view), system.view_settings().exposure);
  return compositor.picture();
}

View automatic_view(ParticleSystem& system, int width, int height) {
  return view_from(system, system.view_settings(), width, height);
}

View view_from(ParticleSystem& system, const ViewSettings& view_settings, int width, int height) {
  View view{
      .camera = initial_camera(view_settings, system.inspector().landmarks(),
                               initial_orientation(view_settings, system.inspector().initial_landmarks()),
                               static_cast<double>(width) / height),
      .width = width,
      .height = height,
      .colouring = view_settings.chosen_colouring(),
      .look = view_settings.look};
  system.inspector().prepare_for(view.colouring, view.look);
  if (const auto& field = system.inspector().frame_info()->marks.field; field && !view.look.range)
    view.look.range = field->usual;
  if (is_mean(view.colouring) && !view.look.range)
    view.look.range = fit_range(system.inspector().read_landmarks(), view.colouring, view.look);
  return view;
}

}  // namespace polyglow
