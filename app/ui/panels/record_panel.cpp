#include "app/ui/panels/record_panel.hpp"

#include <fmt/format.h>

#include "app/engine/frames/camera/camera_path.hpp"
#include "app/ui/capture/screenshots.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {

void add_keyframe(std::vector<Keyframe>& path, const Camera& camera) {
  path.push_back(keyframe_of(camera, path.empty() ? 0 : path.back().seconds + 3));
}

void RecordPanel::draw(const ViewContext& context) {
  Interface& ui = context.ui;
  ImGui::BeginDisabled(context.frame_capture.recording());
  section("Still");
  size_fields(ui, {"still size", "Size", "In pixels, up to 8192 a side"}, context.settings.still_width,
              context.settings.still_height);
  constexpr std::array<std::string_view, 3> overlays{"nothing", "the-legend", "the-panels"};
  auto overlay = static_cast<std::size_t>(context.choices.still_overlay);
  combo(ui, {"still with", "Overlay", "What is drawn over the picture"}, overlay, overlays);
  context.choices.still_overlay = static_cast<StillOverlay>(overlay);
  row_label(ui, "");
  context.action_button("still");
  draw_path(context);
  draw_video(context);
  ImGui::EndDisabled();
  faint_text("Stills and videos go to " +
             std::filesystem::absolute(folder_ / "").lexically_normal().string());
}

void RecordPanel::draw_path(const ViewContext& context) {
  Interface& ui = context.ui;
  std::vector<Keyframe>& path = context.choices.path;
  section("Camera path");
  for (std::size_t key = 0; key < path.size(); ++key) {
    const std::string name = fmt::format("keyframe {}", key + 1);
    ImGui::PushID(name.c_str());
    row_label(ui, fmt::format("Keyframe {}", key + 1).c_str());
    if (ui.button(name + " go", "View", "Put the camera there")) context.rig.place(camera_of(path[key]));
    ImGui::SameLine();
    if (ui.button(name + " set", "Replace", "Replace its view with the present one") && context.frame)
      path[key] = keyframe_of(context.frame->view.camera, path[key].seconds);
    ImGui::SameLine();
    const bool removed = ui.button(name + " remove", "Remove", "Remove it from the path");
    double seconds = path[key].seconds;
    const bool moved =
        number_field(ui,
                     {name, "Video time (s)",
                      "When the camera reaches this keyframe, in seconds from the start of the video"},
                     seconds);
    ImGui::PopID();
    if (moved && seconds >= 0 && seconds <= 1e6 && std::ranges::count(path, seconds, &Keyframe::seconds) == 0)
      path[key].seconds = seconds;
    if (removed) path.erase(path.begin() + static_cast<std::ptrdiff_t>(key));
  }
  std::ranges::sort(path, {}, &Keyframe::seconds);
  context.action_button("keyframe");
  ImGui::SameLine();
  std::optional<Stopwatch>& preview = context.choices.path_preview;
  ImGui::BeginDisabled(path.size() < 2);
  if (ui.button("preview", preview ? "Stop" : "Preview", "Fly the path in the window"))
    preview = preview ? std::nullopt : std::optional(Stopwatch());
  ImGui::EndDisabled();
  if (!path.empty()) faint_text("Save a scene to keep the path.");
}

void RecordPanel::draw_video(const ViewContext& context) {
  Interface& ui = context.ui;
  Settings& settings = context.settings;
  section("Video");
  constexpr std::array<std::string_view, 2> formats{"MP4", "numbered-PNGs"};
  combo(ui, {"video format", "Format", "An MP4 needs ffmpeg"}, format_, formats);
  size_fields(ui, {"video size", "Size", "In pixels, up to 8192 a side"}, settings.video_width,
              settings.video_height);
  number_field(ui,
               {"fps", "Frame rate",
                "The video's frames in a second. No frame is dropped, however long it takes to make"},
               settings.frames_per_second);
  settings.frames_per_second = std::clamp(settings.frames_per_second, 1.0, 240.0);

  const std::span<const Keyframe> path = on_path_ ? context.choices.path : std::span<const Keyframe>();
  const auto intervals = context.plays() ? static_cast<double>(context.input_info.series.size() - 1) : 0;
  double frames = frames_.value_or(usual_frames(path, intervals, settings.frames_per_second));
  if (number_field(
          ui,
          {"frames", "Frames", "The length of the video. 0 makes it fit the camera path or the snapshots"},
          frames))
    frames_ = frames < 1 ? std::nullopt : std::optional(std::min(std::round(frames), 999'999.0));
  frames = frames_.value_or(usual_frames(path, intervals, settings.frames_per_second));
  if (!context.plays()) {
    number_field(ui,
                 {"steps per frame", "Steps per frame",
                  "From the present step on. A fraction gives slow motion, and 0 holds time still"},
                 steps_per_frame_);
    steps_per_frame_ = std::clamp(steps_per_frame_, 0.0, 1e6);
  }
  check_box(ui, {"video legend", "Legend", "Add the time, the scale and any colour bar"}, video_legend_);
  if (!context.choices.path.empty()) {
    ImGui::SameLine();
    check_box(ui, {"on path", "Along the camera path", "Otherwise you move the camera while it records"},
              on_path_);
  }
  if (ui.button("record", "Record", "Take the window over until the video is made", ButtonKind::primary))
    start(context, static_cast<std::size_t>(frames),
          context.plays() ? intervals / std::max(frames - 1, 1.0) : steps_per_frame_);
  ImGui::SameLine();
  const double time = steps_per_frame_ * (frames - 1) * context.status.parameters.time_step;
  faint_text(fmt::format(
      "{:.3g} s of video, showing {}", frames / settings.frames_per_second,
      context.plays() ? "all the snapshots" : "a time of " + time_text(time, context.input_info.units)));
}

void RecordPanel::start(const ViewContext& context, std::size_t frames, double stride) const {
  const Settings& settings = context.settings;
  context.frame_capture.record({.path = unused_path(folder_, format_ == 0 ? ".mp4" : ""),
                                .size = {settings.video_width, settings.video_height},
                                .schedule = {frames, settings.frames_per_second,
                                             context.plays() ? 0 : FrameSchedule::from_here, stride},
                                .camera_path = on_path_ ? context.choices.path : std::vector<Keyframe>(),
                                .legend = video_legend_,
                                .units = context.input_info.units});
}

}  // namespace polyglow
