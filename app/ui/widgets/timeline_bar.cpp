#include "app/ui/widgets/timeline_bar.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/widgets.hpp"

namespace polyglow {

void TimelineBar::draw(const ViewContext& context, Area place) {
  Interface& ui = context.ui;
  const LiveStatus& status = context.status;
  ui.begin_window("timeline", place, ImGuiWindowFlags_NoScrollbar);
  ImGui::BeginDisabled(context.frame_capture.recording());
  draw_track(context);
  context.action_button("previous");
  ImGui::SameLine();
  if (ui.button("play", status.paused ? "Play" : "Pause", "Play or pause (Space)"))
    context.run.set_paused(!status.paused);
  ImGui::SameLine();
  context.action_button("next");
  ImGui::SameLine();
  ImGui::SetNextItemWidth(9 * ui.em());
  constexpr std::array speeds{0.1, 30.0};
  bool changed =
      ImGui::SliderScalar("##speed", ImGuiDataType_Double, &snapshots_per_second_, speeds.data(), &speeds[1],
                          "%.1f snapshots/s", ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
  ui.name_control("playing speed", "It slows down if the files cannot be read that fast");
  ImGui::SameLine();
  changed |= check_box(ui, {"loop", "Loop", "Start again at the end"}, looping_);
  if (changed) context.run.pace_playing(snapshots_per_second_, looping_);
  ImGui::EndDisabled();
  ImGui::SameLine();
  const auto index = static_cast<std::size_t>(status.playhead);
  ImGui::TextDisabled("%s", fmt::format("{} of {}: {}{}", index + 1, context.input_info.series.size(),
                                        context.input_info.series.at(index).filename().string(),
                                        status.unreadable ? " cannot be read" : "")
                                .c_str());
  ui.end_window();
}

void TimelineBar::draw_track(const ViewContext& context) const {
  const float em = context.ui.em();
  const std::size_t intervals = context.input_info.series.size() - 1;
  const ImVec2 low = ImGui::GetCursorScreenPos();
  const float width = std::max(ImGui::GetContentRegionAvail().x, 2 * em);
  ImGui::InvisibleButton("track", {width, 1.4F * em});
  context.ui.name_control("timeline", "Drag through the snapshots. Between two, particles are matched by id");
  const float step = (width - em) / static_cast<float>(std::max<std::size_t>(intervals, 1));
  const auto at = [&](double position, float down = 0) {
    return ImVec2(low.x + em / 2 + static_cast<float>(position) * step, low.y + (0.7F + down) * em);
  };
  double playhead = context.status.playhead;
  if (ImGui::IsItemActive()) {
    playhead =
        std::clamp<double>((ImGui::GetMousePos().x - at(0).x) / step, 0, static_cast<double>(intervals));
    if (playhead != context.status.playhead) context.run.seek(playhead);
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddLine(at(0), at(static_cast<double>(intervals)), ImGui::GetColorU32(ImGuiCol_Button), em / 4);
  list.AddLine(at(0), at(playhead), ImGui::GetColorU32(ImGuiCol_CheckMark), em / 4);
  for (std::size_t tick = 0; tick <= intervals && step > em / 4; ++tick)
    list.AddLine(at(static_cast<double>(tick), 0.3F), at(static_cast<double>(tick), 0.55F),
                 ImGui::GetColorU32(ImGuiCol_TextDisabled));
  list.AddCircleFilled(at(playhead), 0.45F * em, ImGui::GetColorU32(ImGuiCol_Text));
}

}  // namespace polyglow
