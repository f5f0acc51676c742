#include "app/ui/window/theme.hpp"

#include <initializer_list>

namespace polyglow {

void apply_theme(float scale) {
  ImGuiStyle& style = ImGui::GetStyle() = {};
  ImGui::StyleColorsDark();
  style.WindowPadding = {14, 10};
  style.FramePadding = {9, 3};
  style.ItemSpacing = {7, 4};
  style.CellPadding = {7, 2};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = style.ChildRounding = 4;
  style.WindowRounding = 7;
  style.GrabMinSize = 2;
  style.ScrollbarSize = 10;
  style.ScaleAllSizes(scale);

  const auto paint = [&](ImU32 colour, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  paint(colours::panel, {ImGuiCol_WindowBg});
  paint(0, {ImGuiCol_ScrollbarBg});
  paint(colours::bar, {ImGuiCol_MenuBarBg});
  paint(colours::card, {ImGuiCol_PopupBg});
  paint(colours::text, {ImGuiCol_Text});
  paint(colours::faint, {ImGuiCol_TextDisabled});
  paint(colours::field, {ImGuiCol_FrameBg, ImGuiCol_Separator, ImGuiCol_Border, ImGuiCol_Header,
                         ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  paint(IM_COL32(46, 52, 70, 255), {ImGuiCol_Button, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive});
  paint(IM_COL32(60, 70, 98, 255), {ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab});
  paint(colours::accent, {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_PlotHistogram});
  paint(colours::blue, {ImGuiCol_CheckMark});
  // A slider shows its value by how far it is filled, so no handle covers its text.
  paint(0, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
}

}  // namespace polyglow
