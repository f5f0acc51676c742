#include "app/ui/widgets/text.hpp"

#include <imgui_internal.h>

#include <cfloat>
#include <cmath>

#include "app/ui/widgets/line_breaks.hpp"

namespace polyglow {

float text_width(std::string_view content) {
  if (content.empty()) return 0;
  // ImGui::CalcTextSize() rounds up, which would add up over the letters of a line.
  return ImGui::GetFont()
      ->CalcTextSizeA(ImGui::GetFontSize(), FLT_MAX, 0, content.data(), content.data() + content.size())
      .x;
}

void keep_on_line(float width) {
  const ImGuiWindow& window = *ImGui::GetCurrentWindowRead();
  const bool beside_another = window.DC.CursorPos.y == window.DC.CursorPosPrevLine.y &&
                              window.DC.CursorPos.x > window.DC.CursorStartPos.x &&
                              window.DC.CurrLineSize.y > 0;
  if (beside_another && width > room_across() + 1) ImGui::NewLine();
}

void text(const std::string& content) {
  keep_on_line(std::min(text_width(content), 6 * ImGui::GetFontSize()));
  ImGui::TextUnformatted(with_line_breaks(content, room_across() + 1, text_width).c_str());
}

void coloured_text(const std::string& content, ImU32 colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  text(content);
  ImGui::PopStyleColor();
}

void faint_text(const std::string& content) {
  coloured_text(content, colours::faint);
}

void warning_text(const std::string& content) {
  coloured_text(content, colours::amber);
}

void text_at(glm::vec2 corner, const std::string& content, ImU32 colour, float width) {
  ImGui::GetWindowDrawList()->AddText({std::round(corner.x), std::round(corner.y)},
                                      ImGui::GetColorU32(colour),
                                      shortened(content, width, text_width).c_str());
}

float text_before(glm::vec2 corner, const std::string& content, ImU32 colour) {
  corner.x -= text_width(content);
  text_at(corner, content, colour);
  return corner.x;
}

void fill_box(glm::vec2 corner, glm::vec2 size, ImU32 colour, float rounding) {
  ImGui::GetWindowDrawList()->AddRectFilled({corner.x, corner.y}, {corner.x + size.x, corner.y + size.y},
                                            ImGui::GetColorU32(colour), rounding);
}

void labelled_value(const char* label, const std::string& value) {
  labelled_value_at(label, value, 5.8F * ImGui::GetFontSize());
}

void labelled_value_at(const char* label, const std::string& value, float column) {
  const float left = ImGui::GetCursorPosX();
  faint_text(label);
  ImGui::SameLine();
  ImGui::SetCursorPosX(left + column);
  text(value);
}

void tooltip(const std::string& content) {
  ImGui::BeginTooltip();
  const float width = std::min(24 * ImGui::GetFontSize(), 0.8F * ImGui::GetIO().DisplaySize.x);
  ImGui::TextUnformatted(with_line_breaks(content, width, text_width).c_str());
  ImGui::EndTooltip();
}

}  // namespace polyglow
