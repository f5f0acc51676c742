#include "app/ui/widgets/widgets.hpp"

#include <fmt/format.h>

#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>

namespace polyglow {
namespace {

bool fields(Interface& ui, const Row& row, std::span<double> values, float room) {
  const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
  const auto count = static_cast<float>(values.size());
  bool changed = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string name = values.size() > 1 ? fmt::format("{} {}", row.name, i) : row.name;
    if (i > 0) ImGui::SameLine(0, gap);
    ImGui::SetNextItemWidth((room - gap * (count - 1)) / count);
    double typed = values[i];
    if (ImGui::InputDouble(("##" + name).c_str(), &typed, 0, 0, values.size() > 2 ? "%.4g" : "%.9g"))
      ui.typed()[name] = typed;
    ui.name_control(name, row.tooltip);
    if (ImGui::IsItemActive()) continue;
    if (const auto entry = ui.typed().extract(name);
        entry && std::isfinite(entry.mapped()) && entry.mapped() != values[i]) {
      values[i] = entry.mapped();
      changed = true;
    }
  }
  return changed;
}

}  // namespace

void row_label(const Interface& ui, const char* label) {
  const float left = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  ImGui::TextUnformatted(label);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), left + label_column * ui.em()));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

bool check_box(Interface& ui, const Row& row, bool& value) {
  keep_on_line(ImGui::GetFrameHeight() + ImGui::GetStyle().ItemInnerSpacing.x + text_width(row.label));
  const bool changed = ImGui::Checkbox(fmt::format("{}##{}", row.label, row.name).c_str(), &value);
  ui.name_control(row.name, row.tooltip);
  return changed;
}

bool bare_slider(Interface& ui, const Row& row, double& value, glm::dvec2 range, const char* format,
                 ImGuiSliderFlags flags) {
  const glm::vec2 corner = cursor_place();
  const glm::vec2 size(ImGui::CalcItemWidth(), ImGui::GetFrameHeight());
  const double filled = (flags & ImGuiSliderFlags_Logarithmic) != 0
                            ? std::log(value / range.x) / std::log(range.y / range.x)
                            : (value - range.x) / (range.y - range.x);
  const float rounding = ImGui::GetStyle().FrameRounding;
  fill_box(corner, size, colours::field, rounding);
  if (filled > 0)
    fill_box(corner, {size.x * static_cast<float>(std::min(filled, 1.0)), size.y}, IM_COL32(46, 76, 134, 255),
             rounding);
  ImGui::PushStyleColor(ImGuiCol_FrameBg, 0U);
  for (const ImGuiCol state : {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive})
    ImGui::PushStyleColor(state, IM_COL32(255, 255, 255, 16));
  const bool changed = ImGui::SliderScalar(("##" + row.name).c_str(), ImGuiDataType_Double, &value, &range.x,
                                           &range.y, format, flags | ImGuiSliderFlags_AlwaysClamp);
  ImGui::PopStyleColor(3);
  ui.name_control(row.name, row.tooltip);
  if (!std::isfinite(value)) value = range.x;
  return changed;
}

bool slider(Interface& ui, const Row& row, double& value, glm::dvec2 range, const char* format,
            ImGuiSliderFlags flags) {
  row_label(ui, row.label);
  return bare_slider(ui, row, value, range, format, flags);
}

bool clickable_area(Interface& ui, const std::string& name, glm::vec2 size, const char* tooltip) {
  const bool clicked = ImGui::InvisibleButton(name.c_str(), {std::max(size.x, 1.0F), std::max(size.y, 1.0F)});
  ui.name_control(name, tooltip);
  return clicked;
}

bool combo(Interface& ui, const Row& row, std::size_t& chosen, std::span<const std::string_view> items) {
  const auto content = [&](std::size_t item) {
    std::string spaced(items[item]);
    std::ranges::replace(spaced, '-', ' ');
    return spaced;
  };
  if (*row.label != '\0') row_label(ui, row.label);
  const std::size_t before = chosen;
  if (!ImGui::BeginCombo(("##" + row.name).c_str(), content(chosen).c_str(), ImGuiComboFlags_HeightLarge)) {
    ui.name_control(row.name, row.tooltip);
    return false;
  }
  for (std::size_t item = 0; item < items.size(); ++item) {
    if (ImGui::Selectable(content(item).c_str(), item == before)) chosen = item;
    ui.name_control(fmt::format("{} {}", row.name, items[item]));
  }
  ImGui::EndCombo();
  return chosen != before;
}

bool number_fields(Interface& ui, const Row& row, std::span<double> values) {
  row_label(ui, row.label);
  return fields(ui, row, values, ImGui::GetContentRegionAvail().x);
}

bool number_field(Interface& ui, const Row& row, double& value) {
  return number_fields(ui, row, {&value, 1});
}

bool text_field(Interface& ui, const Row& row, std::string& value, const std::string& hint) {
  row_label(ui, row.label);
  std::string room = value + std::string(256, '\0');
  if (ImGui::InputTextWithHint(("##" + row.name).c_str(), hint.c_str(), room.data(), room.size(),
                               ImGuiInputTextFlags_AutoSelectAll))
    ui.typed_texts()[row.name] = room.substr(0, room.find('\0'));
  ui.name_control(row.name, row.tooltip);
  if (ImGui::IsItemActive()) return false;
  const auto entry = ui.typed_texts().extract(row.name);
  return entry && std::exchange(value, entry.mapped()) != entry.mapped();
}

bool colour_square(Interface& ui, const Row& row, glm::vec3& colour) {
  ImVec4 shown = display_colour(colour);
  const bool changed = ImGui::ColorEdit3(("##" + row.name).c_str(), &shown.x,
                                         ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip);
  ui.name_control(row.name, row.tooltip);
  if (changed) colour = glm::convertSRGBToLinear(glm::vec3(shown.x, shown.y, shown.z));
  return changed;
}

bool fold(Interface& ui, const Row& row, bool starts_open) {
  const bool open = ImGui::CollapsingHeader(row.label, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
  ui.name_control(row.name, row.tooltip);
  return open;
}

bool text_combo(Interface& ui, const Row& row, std::size_t& chosen, std::span<const std::string> items) {
  row_label(ui, row.label);
  const std::size_t before = chosen;
  if (!ImGui::BeginCombo(("##" + row.name).c_str(), chosen < items.size() ? items[chosen].c_str() : "")) {
    ui.name_control(row.name, row.tooltip);
    return false;
  }
  for (std::size_t item = 0; item < items.size(); ++item) {
    if (list_item(ui, fmt::format("{} {}", row.name, items[item]), items[item], item == before))
      chosen = item;
  }
  ImGui::EndCombo();
  return chosen != before;
}

bool size_fields(Interface& ui, const Row& row, int& width, int& height) {
  constexpr std::array<std::tuple<const char*, int, int>, 6> usual{{{"720p", 1280, 720},
                                                                    {"1080p", 1920, 1080},
                                                                    {"1440p", 2560, 1440},
                                                                    {"4K", 3840, 2160},
                                                                    {"8K", 7680, 4320},
                                                                    {"square", 2048, 2048}}};
  std::array sides{static_cast<double>(width), static_cast<double>(height)};
  row_label(ui, row.label);
  const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
  bool changed = fields(ui, row, sides, ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight() - gap);
  ImGui::SameLine(0, gap);
  if (ImGui::BeginCombo(("##" + row.name).c_str(), nullptr,
                        ImGuiComboFlags_NoPreview | ImGuiComboFlags_PopupAlignLeft)) {
    for (const auto& [name, across, down] : usual) {
      if (ImGui::Selectable(fmt::format("{}: {} x {}", name, across, down).c_str())) {
        sides = {static_cast<double>(across), static_cast<double>(down)};
        changed = true;
      }
      ui.name_control(fmt::format("{} {}", row.name, name));
    }
    ImGui::EndCombo();
  } else {
    ui.name_control(row.name, "The usual sizes");
  }
  width = static_cast<int>(std::clamp(sides[0], 16.0, 8192.0));
  height = static_cast<int>(std::clamp(sides[1], 16.0, 8192.0));
  return changed;
}

bool list_item(Interface& ui, const std::string& name, const std::string& content, bool selected,
               const char* tooltip, float reserved) {
  const glm::vec2 place = cursor_place();
  const float width = room_across() - reserved;
  ImGui::PushID(name.c_str());
  const bool clicked = ImGui::Selectable("##item", selected);
  ImGui::PopID();
  ui.name_control(name, tooltip);
  text_at(place, content, colours::text, width);
  return clicked;
}

void section(const char* title) {
  ImGui::Dummy({0, ImGui::GetFontSize() / 4});
  coloured_text(title, colours::blue);
}

void progress_bar(double fraction, const std::string& content, float width) {
  ImGui::ProgressBar(static_cast<float>(std::max(fraction, 0.0)), {width, 0}, "");
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 size = ImGui::GetItemRectSize();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (fraction < 0) {
    const float left = low.x + 0.4F * size.x * (1 - static_cast<float>(std::cos(2.5 * ImGui::GetTime())));
    list.AddRectFilled({left, low.y}, {left + 0.2F * size.x, low.y + size.y},
                       ImGui::GetColorU32(ImGuiCol_PlotHistogram), ImGui::GetStyle().FrameRounding);
  }
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  text_at({low.x + padding.x, low.y + padding.y}, content, colours::text, size.x - 2 * padding.x);
}

Area centred_in(Area room, glm::dvec2 size) {
  const glm::dvec2 window(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y);
  size = glm::min(size, window);
  return {glm::round(glm::clamp(room.corner + (room.size - size) / 2.0, glm::dvec2(0), window - size)), size};
}

ImVec4 display_colour(glm::vec3 linear) {
  const glm::vec3 encoded = glm::convertLinearToSRGB(linear);
  return {encoded.x, encoded.y, encoded.z, 1};
}

}  // namespace polyglow
