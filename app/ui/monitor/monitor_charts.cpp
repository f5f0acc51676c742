#include "app/ui/monitor/monitor_charts.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/widgets.hpp"

namespace polyglow {
namespace {

// These are in the order of Occupation.
constexpr std::array occupation_names{"compute", "exchange", "draw", "wait"};
constexpr std::array occupation_colours{colours::blue, colours::amber, colours::green,
                                        IM_COL32(52, 58, 76, 255)};

}  // namespace

void draw_history(const MonitorState::Device& device, glm::vec2 corner, glm::vec2 size) {
  fill_box(corner, size, IM_COL32(11, 12, 17, 255));
  const float column = size.x / MonitorState::history_length;
  float x = corner.x + size.x - column * static_cast<float>(device.history.size());
  for (const ByOccupation& sample : device.history) {
    float y = corner.y + size.y;
    for (std::size_t part = 0; part < sample.size(); ++part) {
      const float height = size.y * static_cast<float>(sample.at(part));
      y -= height;
      if (height > 0.1F) fill_box({x, y}, {column, height}, occupation_colours.at(part));
    }
    x += column;
  }
}

void draw_occupation_key(const Interface& ui, const std::optional<ByOccupation>& fractions) {
  const FontScope minor = ui.use_font(Font::minor);
  const float line = ImGui::GetFontSize();
  for (std::size_t part = 0; part < occupation_names.size(); ++part) {
    std::string label = occupation_names.at(part);
    if (fractions) label += fmt::format(" {:.0f}%", 100 * fractions->at(part));
    const float width = 0.9F * line + text_width(label);
    if (part > 0) ImGui::SameLine(0, 0.7F * line);
    keep_on_line(width);
    const glm::vec2 corner = cursor_place();
    ImGui::Dummy({width, line});
    fill_box(corner + glm::vec2(0, 0.2F * line), glm::vec2(0.62F * line), occupation_colours.at(part),
             line / 8);
    text_at(corner + glm::vec2(0.9F * line, 0), label, colours::faint);
  }
}

void draw_timeline(Interface& ui, const MonitorState& state, const LiveStatus& status, float height) {
  const glm::vec2 corner = cursor_place();
  const glm::vec2 size(room_across(), height);
  clickable_area(ui, "step timeline", size,
                 "What each worker did during the last steps, with worker 0 at the top");
  if (state.timeline.empty()) return fill_box(corner, size, colours::card);
  const float pitch = height / static_cast<float>(state.timeline.size());
  const float row = pitch - std::min(pitch / 5, ui.em() / 8);
  const FontScope minor = ui.use_font(Font::minor);
  const bool numbered = state.timeline.size() > 1 && pitch > 0.75F * ui.em();
  const float left = numbered ? ui.em() : 0;
  for (std::size_t worker = 0; worker < std::min(state.timeline.size(), status.workers.size()); ++worker) {
    const float y = corner.y + pitch * static_cast<float>(worker);
    if (numbered)
      text_at({corner.x, y}, std::to_string(worker),
              ImGui::ColorConvertFloat4ToU32(display_colour(worker_colour(worker))));
    fill_box({corner.x + left, y}, {size.x - left, row}, occupation_colours.back());
    for (const auto& [occupation, start, end] : state.timeline[worker]) {
      const float width = (size.x - left) * static_cast<float>(end - start);
      // A dark edge keeps neighbouring steps apart, however short the wait between them is.
      if (occupation != Occupation::wait && width > 0.05F)
        fill_box({corner.x + left + (size.x - left) * static_cast<float>(start), y},
                 {width > 4 ? width - 1 : width, row},
                 occupation_colours.at(static_cast<std::size_t>(occupation)));
    }
  }
}

}  // namespace polyglow
