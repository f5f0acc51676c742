// What the viewer does for keys, buttons and clicks.
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "app/engine/frames/camera/facing.hpp"
#include "app/io/reports/density_file.hpp"
#include "app/ui/widgets/wording.hpp"
#include "app/ui/window/viewer.hpp"

namespace polyglow {

void Viewer::obey(const ViewContext& context, const Input& input) {
  if (input.dropped) to_open_ = {input.all_dropped};
  for (const int key : input.keys) {
    if (panels_.dialog.shown() ? key != GLFW_KEY_ESCAPE : ImGui::GetIO().WantTextInput) continue;
    for (const Action& action : actions()) {
      if (action.key == key && !(action.moves_time && frame_capture_.recording()))
        action.perform(context.run, report_.run, choices_);
    }
  }
  if (input.moves_camera()) panels_.record.stop_preview();
  if (input.pan != glm::dvec2(0) || choices_.reframe) choices_.following = false;
  if (std::exchange(choices_.reframe, false)) rig_.reframe();
  if (input.click && pane_.ticket()) point(context, *input.click, input.double_click);
  for (const UserCommand wish : std::exchange(choices_.wishes, {})) grant(context, wish);
}

void Viewer::grant(const ViewContext& context, UserCommand wish) {
  switch (wish) {
    case UserCommand::reset:
      unsaved_.keep_state(context, view_settings(), tasks_);
      return context.run.reset();
    case UserCommand::home:
      choices_.following = false;
      return rig_.go_home();
    case UserCommand::face_on:
    case UserCommand::edge_on:
      return face(wish == UserCommand::edge_on);
    case UserCommand::open:
      report_.opening_failure.clear();
      return panels_.dialog.start_opening();
    case UserCommand::save:
      report_.opening_failure.clear();
      return panels_.dialog.start_saving(context);
    case UserCommand::still:
      return take_still(context.run);
    case UserCommand::keyframe:
      if (!rig_.camera()) return;
      add_keyframe(choices_.path, *rig_.camera());
      return tasks_.tell(
          fmt::format("Keyframe {}, at second {:g}", choices_.path.size(), choices_.path.back().seconds));
    case UserCommand::full_screen:
      return window_.set_full_screen(!window_.full_screen());
    case UserCommand::dismiss:
      return dismiss(context);
  }
}

/// The uppermost thing that is open.
void Viewer::dismiss(const ViewContext& context) {
  if (panels_.dialog.shown()) return panels_.dialog.close();
  if (std::exchange(choices_.help, false)) return;
  if (!report_.opening_failure.empty() || !tasks_.trouble().empty()) {
    report_.opening_failure.clear();
    return tasks_.dismiss();
  }
  if (!report_.picked) return window_.set_full_screen(false);
  choices_.following = false;
  context.run.call([](Simulation& simulation) { simulation.watch({}); });
}

void Viewer::point(const ViewContext& context, glm::dvec2 cursor, bool recentre) {
  const View& view = pane_.ticket()->view;
  const Area picture = pane_.fitted(Panels::picture_room(context, window_.size()));
  const glm::dvec2 place =
      (cursor - picture.corner - picture.size / 2.0) / picture.size.y * glm::dvec2(1, -1);
  choices_.following = false;
  const std::uint64_t number = context.run.point(
      view, glm::dvec2(view.width, view.height) / 2.0 + place * static_cast<double>(view.height), !recentre);
  if (!recentre) return;
  recentring_ = number;
  Camera panned = view.camera;
  panned.pan(-place);
  recentring_fallback_ = panned.target;
}

void Viewer::heed_pointing() {
  const Pointed& pointed = report_.run.pointed;
  if (recentring_ != pointed.number) return;
  recentring_.reset();
  rig_.centre_on(pointed.position.value_or(recentring_fallback_));
}

/// To the particles about the target, so that it suits whichever galaxy is in view.
void Viewer::face(bool edge) {
  if (!report_.run.sample || !rig_.camera()) return;
  const Camera& camera = *rig_.camera();
  Particles near;
  Particles all;
  for (const Reading& reading : *report_.run.sample) {
    all.push_back(reading.particle);
    if (glm::distance(reading.particle.position, camera.target) < camera.span())
      near.push_back(reading.particle);
  }
  const glm::dquat orientation = facing(near.size() >= 100 ? near : all);
  rig_.turn_to(edge ? edge_on(orientation) : orientation);
}

void Viewer::save(const ViewContext& context, const FileDialog::Saving& saving) {
  const auto& path = saving.path;
  if (saving.what == Saved::density) {
    if (frame_capture_.busy() || !pane_.ticket())
      return tasks_.complain("Nothing was saved: wait for the picture, or for the recording to end");
    const View& view = pane_.ticket()->view;
    const auto write = [this, path] {
      tasks_.start("Saving " + path.filename().string(),
                   [path, map = read_density(pane_.compositor(), *pane_.ticket())] {
                     write_density(path, map);
                     return fmt::format("{}, with pixels {:.9g} wide", path.string(), map.pixel);
                   });
    };
    frame_capture_.shoot({{view.width, view.height}, write, true});
  } else if (saving.what == Saved::scene) {
    const auto parameters =
        context.plays() || !report_.run.landmarks ? std::nullopt : std::optional(report_.run.parameters);
    tasks_.start("Saving " + path.filename().string(),
                 scene_saver(path, showing_.source, view_settings(), parameters));
  } else {
    tasks_.start("Saving " + path.filename().string(),
                 state_saver(saving.what, path, view_settings(), context.run));
  }
}

void Viewer::take_still(LiveRun& run) {
  const glm::ivec2 pixels(preferences_.still_width, preferences_.still_height);
  const RecordPanel::Trimming trimming = panels_.record.still_trimming();
  glm::ivec2 size = pixels;
  if (trimming == RecordPanel::Trimming::panels) {
    const double scale = static_cast<double>(pixels.y) / window_.size().y;
    size = glm::max(
        glm::round(Panels::picture_room(context_for(run), glm::dvec2(pixels) / scale).size * scale), 1.0);
  }
  if (!frame_capture_.busy()) tasks_.tell(fmt::format("Drawing {} x {}…", pixels.x, pixels.y));
  frame_capture_.shoot({size, [this, &run, pixels, trimming] {
                          if (trimming == RecordPanel::Trimming::panels)
                            return panels_.screenshots.save(with_panels(run, pixels));
                          Image image{pixels.x, pixels.y, read_pixels(pane_.compositor().picture())};
                          if (trimming == RecordPanel::Trimming::legend)
                            image =
                                with_legend(std::move(image), legend_facts(*pane_.ticket(), showing_.units));
                          panels_.screenshots.save(std::move(image));
                        }});
}

/// The window as it would be with that many pixels, and text that is sharp at that size.
Image Viewer::with_panels(LiveRun& run, glm::ivec2 pixels) {
  const ViewContext context = context_for(run);
  const double scale = static_cast<double>(pixels.y) / window_.size().y;
  const glm::dvec2 window = glm::dvec2(pixels) / scale;
  const Surface target(pixels.x, pixels.y, GL_RGBA8);
  tasks_.dismiss();
  // The first frame finds the layout.
  for (int frame = 0; frame < 2; ++frame) {
    ui_.begin_frame_off_screen(window, scale);
    draw_panels(context, window);
    target.bind();
    paint(context, window, pixels);
  }
  return {pixels.x, pixels.y, read_pixels(target)};
}

void Viewer::take_screenshot() {
  choices_.screenshot = false;
  const LiveStatus& status = report_.run;
  const std::string details = fmt::format("{}\nPolyglow {} · {} · step {} · {} · timed while drawing{}",
                                          devices_in_use(status, settings_.devices), POLYGLOW_VERSION,
                                          report_.name, grouped(report_.picture_step), method(status),
                                          panels_.speed_limited() ? ", speed limited" : "");
  panels_.screenshots.save(captioned(pane_.compositor().picture(), ui_, headline(status), details));
}

}  // namespace polyglow
