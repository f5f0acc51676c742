#include "app/ui/widgets/text.hpp"

namespace polyglow {

void text(const std::string& content) {
  ImGui::PushTextWrapPos();
  ImGui::TextUnformatted(content.c_str());
  ImGui::PopTextWrapPos();
}

void coloured_text(const std::string& content, ImVec4 colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  text(content);
  ImGui::PopStyleColor();
}

void faint_text(const std::string& content) {
  coloured_text(content, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
}

void warning_text(const std::string& content) {
  coloured_text(content, {0.95F, 0.74F, 0.4F, 1});
}

void labelled_value(const char* label, const std::string& value) {
  labelled_value_at(label, value, 5.4F * ImGui::GetFontSize());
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
  ImGui::PushTextWrapPos(24 * ImGui::GetFontSize());
  ImGui::TextUnformatted(content.c_str());
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

}  // namespace polyglow
