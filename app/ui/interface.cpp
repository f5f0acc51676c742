#include "app/ui/interface.hpp"

#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>

#include <array>
#include <cmath>

#include "embedded/fonts.hpp"

namespace polyglow {
namespace {

constexpr float text_height = 16;

ImFont* add_font(float pixels) {
  static constexpr std::array<ImWchar, 5> latin{0x20, 0x17f, 0x2013, 0x2026, 0};
  const std::string_view file = embedded::fonts(POLYGLOW_FONT_FILE);
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  // ImGui only reads data that it does not own.
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()),
                                                    static_cast<int>(file.size()), std::round(pixels),
                                                    &config, latin.data());
}

void apply_theme(float scale) {
  ImGuiStyle& style = ImGui::GetStyle();
  ImGui::StyleColorsDark();
  style.WindowPadding = {14, 12};
  style.FramePadding = {8, 3};
  style.ItemSpacing = {7, 4};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
  style.WindowBorderSize = 0;
  style.ScaleAllSizes(scale);

  const auto paint = [&](ImVec4 colour, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = colour;
  };
  paint({0.065F, 0.07F, 0.095F, 1}, {ImGuiCol_WindowBg, ImGuiCol_ScrollbarBg});
  paint({0.9F, 0.91F, 0.94F, 1}, {ImGuiCol_Text});
  paint({0.58F, 0.61F, 0.69F, 1}, {ImGuiCol_TextDisabled});
  paint({0.15F, 0.17F, 0.23F, 1}, {ImGuiCol_FrameBg, ImGuiCol_Separator});
  paint({0.18F, 0.25F, 0.4F, 1}, {ImGuiCol_Button, ImGuiCol_FrameBgHovered});
  paint({0.25F, 0.37F, 0.62F, 1},
        {ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive, ImGuiCol_FrameBgActive, ImGuiCol_SliderGrab});
  paint({0.5F, 0.7F, 1, 1}, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive});
}

}  // namespace

Interface::Interface(const Window& window) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;

  // Fonts are made at the screen's density. Where the window's coordinates are already scaled, as on Wayland,
  // the layout must not be scaled a second time.
  const float density = window.content_scale();
  const float pixels_per_unit =
      std::max(static_cast<float>(window.framebuffer_size().x) / static_cast<float>(window.size().x), 1.0F);
  add_font(text_height * density);
  large_font_ = add_font(1.4F * text_height * density);
  io.FontGlobalScale = 1 / pixels_per_unit;
  em_ = text_height * density / pixels_per_unit;
  apply_theme(density / pixels_per_unit);

  ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Interface::~Interface() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Interface::begin_frame() {
  controls_.clear();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
}

void Interface::end_frame() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Interface::heading(const char* text) const {
  if (ImGui::GetCursorPosY() > em_) {
    ImGui::Spacing();
    ImGui::Separator();
  }
  ImGui::PushFont(large_font_);
  polyglow::text(text);
  ImGui::PopFont();
}

void Interface::name_control(const std::string& name, const char* tooltip) {
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  if (ImGui::IsItemVisible()) controls_[name] = glm::vec2(low.x + high.x, low.y + high.y) / 2.0F;
  if (tooltip != nullptr && ImGui::IsItemHovered() && !ImGui::IsItemActive())
    ImGui::SetTooltip("%s", tooltip);
}

bool Interface::button(const std::string& name, const char* label, const char* tooltip) {
  const bool pressed = ImGui::Button(label);
  name_control(name, tooltip);
  return pressed;
}

void text(const std::string& words) {
  ImGui::PushTextWrapPos();
  ImGui::TextUnformatted(words.c_str());
  ImGui::PopTextWrapPos();
}

void coloured_text(const std::string& words, ImVec4 colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  text(words);
  ImGui::PopStyleColor();
}

void faint_text(const std::string& words) {
  coloured_text(words, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
}

void warning_text(const std::string& words) {
  coloured_text(words, {0.95F, 0.74F, 0.4F, 1});
}

void figure(const char* label, const std::string& value) {
  faint_text(label);
  ImGui::SameLine(5.6F * ImGui::GetFontSize());
  text(value);
}

}  // namespace polyglow
