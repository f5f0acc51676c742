#include "app/ui/panels/record_panel.hpp"

#include <fmt/format.h>

#include "app/engine/frames/camera/camera_path.hpp"
#include "app/engine/frames/camera/facing.hpp"
#include "app/ui/capture/screenshots.hpp"
#include "app/ui/widgets/video_guides.hpp"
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
  if (path.empty()) return;
  ImGui::SameLine();
  if (ui.button("see path", "See the path", "Move back until the whole path is in the picture") &&
      context.frame)
    context.rig.place(overview_of(path, context.frame->view.camera, context.frame->view.aspect()));
  faint_text("Save a scene to keep the path.");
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
                  "From the present step on. A fraction gives slow motion, 0 holds time still, and a "
                  "negative number rewinds"},
                 steps_per_frame_);
    steps_per_frame_ = std::clamp(steps_per_frame_, -1e6, 1e6);
  }
  check_box(ui, {"video legend", "Legend", "Add the time, the scale, and any colour bar, labels and axes"},
            video_legend_);
  ImGui::SameLine();
  check_box(
      ui, {"frame guide", "Frame guide", "Give the picture the shape of the video, with lines at its thirds"},
      context.choices.frame_guide);
  if (!context.choices.path.empty()) {
    ImGui::SameLine();
    check_box(ui, {"on path", "Along the camera path", "Otherwise you move the camera while it records"},
              on_path_);
  }
  const LiveStatus& status = context.status;
  // Once the run has been moved in any other way, the video starts from there.
  if (scrub_ && status.arrival.number >= scrub_->seek &&
      (!status.paused || !status.arrival.lead || status.progress != status.arrival.progress))
    scrub_.reset();
  const FrameSchedule schedule{static_cast<std::size_t>(frames), settings.frames_per_second,
                               context.plays() ? 0
                               : scrub_        ? scrub_->start
                                               : FrameSchedule::from_here,
                               context.plays() ? intervals / std::max(frames - 1, 1.0) : steps_per_frame_};
  draw_scrubber(context, schedule);
  if (ui.button("record", "Record", "Take the window over until the video is made", ButtonKind::primary))
    start(context, schedule, {path.begin(), path.end()});
  ImGui::SameLine();
  if (ui.button("turntable", "Record a turntable",
                "Record one turn round the centre of the view, with time standing still") &&
      context.frame && status.sample)
    start_turntable(context);
  const double time = steps_per_frame_ * (frames - 1) * context.status.parameters.time_step;
  faint_text(fmt::format(
      "{:.3g} s of video, showing {}", frames / settings.frames_per_second,
      context.plays() ? "all the snapshots" : "a time of " + time_text(time, context.input_info.units)));
}

void RecordPanel::draw_scrubber(const ViewContext& context, const FrameSchedule& schedule) {
  double seconds = scrub_ ? scrub_->seconds : 0;
  if (!slider(
          context.ui,
          {"scrub", "Scrub", "Show that moment of the video, with the run and the camera as they will be"},
          seconds, {0, std::max(schedule.seconds(schedule.frames - 1), 0.01)}, "%.2f s"))
    return;
  FrameSchedule planned = schedule;
  if (planned.start == FrameSchedule::from_here) planned.start = context.status.progress;
  const auto frame = static_cast<std::size_t>(std::round(seconds * schedule.frames_per_second));
  scrub_ = {planned.start, seconds, context.run.seek_to(std::max(planned.position(frame), 0.0))};
  context.choices.path_preview.reset();
  if (on_path_ && !context.choices.path.empty())
    context.rig.place(camera_on_path(context.choices.path, schedule.seconds(frame)));
}

void RecordPanel::start(const ViewContext& context, const FrameSchedule& schedule,
                        std::vector<Keyframe> camera_path) {
  const Settings& settings = context.settings;
  scrub_.reset();
  context.frame_capture.record({.path = unused_path(folder_, format_ == 0 ? ".mp4" : ""),
                                .size = {settings.video_width, settings.video_height},
                                .schedule = schedule,
                                .camera_path = std::move(camera_path),
                                .legend = video_legend_,
                                .units = context.input_info.units});
}

void RecordPanel::start_turntable(const ViewContext& context) {
  constexpr double usual_seconds = 10;
  const double rate = context.settings.frames_per_second;
  const auto frames = static_cast<std::size_t>(frames_.value_or(std::round(usual_seconds * rate)));
  Particles sample;
  for (const Reading& reading : *context.status.sample) sample.push_back(reading.particle);
  const glm::dvec3 normal = Camera{.orientation = facing(sample)}.forward();
  start(context, {frames, rate, FrameSchedule::from_here, 0},
        turntable_path(context.frame->view.camera, normal, frames, rate));
}

}  // namespace polyglow
