#include "app/ui/panels/transport_bar.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

enum class Symbol : std::uint8_t { play, pause, back, forward, start };

void draw_symbol(Symbol symbol, glm::vec2 centre, float unit) {
  const auto at = [&](float x, float y) {
    return ImVec2(std::round(centre.x + x * unit), std::round(centre.y + y * unit));
  };
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImU32 ink = ImGui::GetColorU32(colours::text);
  // ImGui smooths the edges of a shape only if its corners go clockwise.
  const auto arrow = [&](float base, float tip) {
    const float first = tip > base ? -1 : 1;
    list.AddTriangleFilled(at(base, first), at(tip, 0), at(base, -first), ink);
  };
  const auto upright = [&](float left, float right) { list.AddRectFilled(at(left, -1), at(right, 1), ink); };
  switch (symbol) {
    case Symbol::play:
      return arrow(-0.7F, 1.1F);
    case Symbol::pause:
      upright(-0.8F, -0.2F);
      return upright(0.2F, 0.8F);
    case Symbol::back:
      upright(-1, -0.6F);
      return arrow(0.9F, -0.5F);
    case Symbol::forward:
      upright(0.6F, 1);
      return arrow(-0.9F, 0.5F);
    case Symbol::start:
      upright(-1.5F, -1.1F);
      arrow(0.2F, -1.1F);
      return arrow(1.5F, 0.2F);
  }
}

void symbol_button(const ViewContext& context, std::string_view action, Symbol symbol) {
  const bool main = action == "pause";
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {(main ? 1.4F : 1) * context.ui.em(), padding.y});
  context.action_button(action, "", main ? ButtonKind::primary : ButtonKind::quiet);
  ImGui::PopStyleVar();
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  draw_symbol(symbol, glm::vec2(low.x + high.x, low.y + high.y) / 2.0F, 0.375F * context.ui.em());
  ImGui::SameLine(0, context.ui.em() / 5);
}

void draw_buttons(const ViewContext& context) {
  symbol_button(context, "reset", Symbol::start);
  symbol_button(context, "previous", Symbol::back);
  symbol_button(context, "pause", context.status.paused ? Symbol::play : Symbol::pause);
  symbol_button(context, context.plays() || context.status.step < context.status.rewind.end ? "next" : "step",
                Symbol::forward);
}

/// Writes the picture's time, and below it the speed or the snapshot, between the cursor and `right`.
void draw_clock(const ViewContext& context, float right) {
  const LiveStatus& status = context.status;
  const float em = context.ui.em();
  const glm::vec2 corner = cursor_place() + glm::vec2(0.6F * em, -0.2F * em);
  if (!context.frame || right - corner.x < 2 * em) return;
  const std::string time = (context.input_info.units.cosmology ? "" : "t = ") +
                           time_text(context.frame->info->time, context.input_info.units);
  text_at(corner, context.plays() ? time : time + " · step " + grouped(context.frame->stamp.step),
          colours::text, right - corner.x);
  std::string detail =
      status.paused
          ? "Paused" + (status.steps_per_second > 0
                            ? fmt::format(" · it ran at {} steps/s", three_digits(status.steps_per_second))
                            : "")
          : rate_text(status);
  if (status.rewind.goal) {
    detail = "Going to step " + grouped(*status.rewind.goal);
  } else if (status.paused && status.step < status.rewind.end) {
    detail = "Rewound from step " + grouped(status.rewind.end);
  }
  if (context.plays()) {
    const auto index = static_cast<std::size_t>(status.playhead);
    detail = fmt::format("{} of {}: {}{}", index + 1, context.input_info.series.size(),
                         context.input_info.series.at(index).filename().string(),
                         status.unreadable ? " cannot be read" : "");
  }
  const FontScope minor = context.ui.use_font(Font::minor);
  text_at(corner + glm::vec2(0, 1.1F * em), detail, colours::faint, right - corner.x);
}

void draw_speed_limit(const ViewContext& context) {
  Choices& choices = context.choices;
  bool changed = check_box(context.ui, {"limit", "Limit speed", "Slow a fast run down to watch it"},
                           choices.speed_limited);
  ImGui::SameLine();
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, ImGui::GetStyle().Alpha * (choices.speed_limited ? 1 : 0.55F));
  ImGui::SetNextItemWidth(6.6F * context.ui.em());
  if (double limit = choices.speed_limit;
      bare_slider(context.ui, {"speed limit", "", "The most steps in a second"}, limit, {1, 10000},
                  "%.0f steps/s", ImGuiSliderFlags_Logarithmic)) {
    choices.speed_limit = static_cast<float>(limit);
    changed = choices.speed_limited = true;
  }
  ImGui::PopStyleVar();
  if (changed)
    context.run.limit_rate(choices.speed_limited ? choices.speed_limit
                                                 : std::numeric_limits<double>::infinity());
}

}  // namespace

void TransportBar::draw(const ViewContext& context, Area place) {
  Interface& ui = context.ui;
  const float em = ui.em();
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colours::bar);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0.7F * em, 0.5F * em});
  ui.begin_panel("transport", place, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
  const float right = cursor_place().x + room_across();
  ImGui::BeginDisabled(context.frame_capture.recording() || context.choices.editing);
  track_.draw(context);
  const float top = cursor_place().y;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {ImGui::GetStyle().FramePadding.x, 0.375F * em});
  draw_buttons(context);
  ImGui::PopStyleVar();

  // In a narrow window the camera's buttons, which the menu also has, go first, and then the clock.
  const float pace_width = 13.6F * em;
  const float camera_width = room_across() > 43 * em ? 12.4F * em : 0;
  const bool paced = room_across() >= pace_width;
  draw_clock(context, paced ? right - pace_width - camera_width - em / 2 : right);
  ImGui::NewLine();
  ImGui::SetCursorScreenPos({right - pace_width - camera_width, top + 0.1875F * em});
  if (camera_width > 0) {
    for (const std::string_view name : {"frame", "face-on", "edge-on"}) {
      context.action_button(name, nullptr, ButtonKind::quiet);
      ImGui::SameLine(0, 0);
    }
    ImGui::SetCursorScreenPos({right - pace_width, cursor_place().y});
  }
  if (paced) context.plays() ? draw_pace(context) : draw_speed_limit(context);
  ImGui::Dummy({0, 0});
  ImGui::EndDisabled();
  ui.end_window();
}

void TransportBar::draw_pace(const ViewContext& context) {
  bool changed = check_box(context.ui, {"loop", "Loop", "Start again at the end"}, looping_);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  changed |=
      bare_slider(context.ui, {"playing speed", "", "It slows down if the files cannot be read that fast"},
                  snapshots_per_second_, {0.1, 30}, "%.1f snapshots/s", ImGuiSliderFlags_Logarithmic);
  if (changed) context.run.pace_playing(snapshots_per_second_, looping_);
}

}  // namespace polyglow
