#include "app/ui/panels/track.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {

void TimelineTrack::draw(const ViewContext& context) {
  const float em = context.ui.em();
  const RewindStatus& rewind = context.status.rewind;
  const bool plays = context.plays();
  const double first =
      plays ? 0 : static_cast<double>(rewind.steps.empty() ? rewind.end : rewind.steps.front());
  const auto last = static_cast<double>(plays ? context.input_info.series.size() - 1 : rewind.end);
  const glm::vec2 low = cursor_place();
  const float width = std::max(room_across(), 2 * em);
  const std::string help =
      plays ? "Drag through the snapshots. Between two, particles are matched by id"
      : rewind.steps.empty()
          ? fmt::format(
                "The run cannot be rewound, since one state needs more than the {} of --rewind-memory",
                memory_text(static_cast<double>(rewind.budget)))
          : fmt::format("Drag back through the run. Its {} kept states take {} of {}", rewind.steps.size(),
                        memory_text(static_cast<double>(rewind.bytes)),
                        memory_text(static_cast<double>(rewind.budget)));
  clickable_area(context.ui, "timeline", {width, 1.4F * em}, help.c_str());
  const double pixels = (width - em) / std::max(last - first, 1.0);
  const auto at = [&](double position, float down = 0) {
    return ImVec2(low.x + em / 2 + static_cast<float>((position - first) * pixels),
                  low.y + (0.7F + down) * em);
  };
  double playhead =
      plays ? context.status.playhead : static_cast<double>(rewind.goal.value_or(context.status.step));
  if (const bool released = ImGui::IsItemDeactivated(); ImGui::IsItemActive() || released) {
    playhead = std::clamp(first + (ImGui::GetMousePos().x - at(first).x) / pixels, first, last);
    if (!plays) drag_run(context, playhead, released);
    if (plays && playhead != context.status.playhead) context.run.seek(playhead);
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddLine(at(first), at(std::max(last, first + 1)), ImGui::GetColorU32(ImGuiCol_Button), em / 4);
  list.AddLine(at(first), at(playhead), ImGui::GetColorU32(ImGuiCol_CheckMark), em / 4);
  const auto tick = [&](std::uint64_t position, float top, ImU32 colour) {
    list.AddLine(at(static_cast<double>(position), top), at(static_cast<double>(position), 0.55F), colour);
  };
  for (std::size_t snapshot = 0; snapshot < context.input_info.series.size() && pixels > em / 4; ++snapshot)
    tick(snapshot, 0.3F, colours::faint);
  for (const std::uint64_t step : rewind.steps) tick(step, 0.3F, colours::grey);
  for (const std::uint64_t step : rewind.changes) tick(step, -0.55F, colours::amber);
  list.AddCircleFilled(at(playhead), 0.45F * em, ImGui::GetColorU32(ImGuiCol_Text));
}

/// A drag shows the kept states, which come at once. Where it ends, the run takes the steps from the last of
/// them.
void TimelineTrack::drag_run(const ViewContext& context, double step, bool released) {
  const RewindStatus& rewind = context.status.rewind;
  if (rewind.steps.empty()) return;
  const auto wanted = static_cast<std::uint64_t>(std::round(step));
  if (released) {
    shown_.reset();
    return context.run.go_to(wanted);
  }
  const std::uint64_t kept =
      wanted == rewind.end ? wanted : *(std::ranges::upper_bound(rewind.steps, wanted) - 1);
  if (std::exchange(shown_, kept) != kept) context.run.go_to(kept);
}

}  // namespace polyglow
