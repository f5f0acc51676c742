#include "app/ui/window/interface.hpp"

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <array>
#include <cmath>
#include <span>

#include "app/ui/widgets/text.hpp"
#include "app/ui/window/input_tracker.hpp"
#include "app/ui/window/theme.hpp"
#include "embedded/fonts.hpp"

namespace polyglow {

#ifdef POLYGLOW_WRAPS_CURSORS
// ImGui's backend creates the standard cursors, and GLFW 3.3 crashes in doing so under a Wayland compositor
// with no pointer. The linker sends the backend's calls here instead.
GLFWcursor* real_standard_cursor(int shape) __asm__("__real_glfwCreateStandardCursor");
GLFWcursor* standard_cursor(int shape) __asm__("__wrap_glfwCreateStandardCursor");

GLFWcursor* standard_cursor(int shape) {
  const std::string_view version = glfwGetVersionString();
  const bool crashes = version.starts_with("3.3.") && version.find("Wayland") != std::string_view::npos;
  return crashes ? nullptr : real_standard_cursor(shape);
}
#endif

namespace {

constexpr float text_height = 16;
/// The size of each Font, as a multiple of ordinary text.
constexpr std::array font_scales{1.0F, 0.875F, 1.4F, 4.0F};
constexpr double tooltip_seconds = 0.45;

ImFont* add_font(float pixels, bool only_ascii) {
  static constexpr std::array<ImWchar, 3> ascii{0x20, 0x7e, 0};
  static constexpr std::array<ImWchar, 7> glyph_ranges{0x20, 0x17f, 0x370, 0x4ff, 0x2013, 0x203a, 0};
  const std::string_view file = embedded::fonts(POLYGLOW_FONT_FILE);
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = pixels > 2 * text_height ? 1 : 2;
  // ImGui only reads data that it does not own.
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()),
                                                    static_cast<int>(file.size()), pixels, &config,
                                                    only_ascii ? ascii.data() : glyph_ranges.data());
}

float pixels_per_unit_of(const Window& window) {
  return std::max(
      static_cast<float>(window.framebuffer_size().x) / static_cast<float>(std::max(window.size().x, 1)),
      1.0F);
}

/// Returns each visible window's size, the height of its contents, and whether it is hidden. The width of the
/// contents is left out, since it changes with every number in them.
std::vector<glm::vec4> present_layout() {
  std::vector<glm::vec4> layout;
  for (const ImGuiWindow* window : ImGui::GetCurrentContext()->Windows) {
    if (!window->Active) continue;
    const float content_height = window->DC.CursorMaxPos.y - window->DC.CursorStartPos.y;
    layout.emplace_back(window->Size.x, window->Size.y, content_height, window->Hidden ? 1 : 0);
  }
  return layout;
}

}  // namespace

Interface::Interface(const Window& window) : window_(window) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
  rescale(pixels_per_unit_of(window));
}

/// Fonts are made at the pixel density of their target, and again when the window moves to another screen.
/// Where the window's coordinates are already scaled, as on Wayland, the layout must not be scaled a second
/// time.
void Interface::rescale(float pixels_per_unit) {
  const float scale = text_scale_ * window_.content_scale() / pixels_per_unit_of(window_);
  if (em_ == text_height * scale && pixels_per_unit == pixels_per_unit_) return;
  em_ = text_height * scale;
  pixels_per_unit_ = pixels_per_unit;
  apply_theme(scale);
#if IMGUI_VERSION_NUM >= 19200
  // This version of ImGui rasterises the glyphs of each size when they are needed.
  if (fonts_.front() == nullptr) fonts_.fill(add_font(text_height, false));
  ImGui::GetStyle().FontSizeBase = pixels_of(Font::ordinary) / pixels_per_unit;
#else
  ImGuiIO& io = ImGui::GetIO();
  const bool uploaded = io.Fonts->TexID != ImTextureID();
  io.Fonts->Clear();
  for (const Font font : {Font::ordinary, Font::minor, Font::heading, Font::figure})
    fonts_.at(static_cast<std::size_t>(font)) = add_font(pixels_of(font), font == Font::figure);
  io.FontGlobalScale = 1 / pixels_per_unit;
  if (!uploaded) return;
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

float Interface::pixels_of(Font font) const {
  return std::round(std::max(font_scales.at(static_cast<std::size_t>(font)) * em_ * pixels_per_unit_, 2.0F));
}

Interface::~Interface() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Interface::note_keys([[maybe_unused]] const std::vector<int>& keys) {
#if IMGUI_VERSION_NUM < 18700
  // This version of ImGui has no event queue, so it would miss a key that goes down and up within one slow
  // frame.
  const std::span down(ImGui::GetIO().KeysDown);
  for (const int key : std::exchange(held_keys_, {}))
    down[static_cast<std::size_t>(key)] = glfwGetKey(window_.handle(), key) == GLFW_PRESS;
  for (const int key : keys) {
    if (key > 0) down[static_cast<std::size_t>(held_keys_.emplace_back(key % with_control))] = true;
  }
#endif
}

void Interface::begin_frame() {
  rescale(pixels_per_unit_of(window_));
  controls_.clear();
  clipped_.clear();
  covered_.clear();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
}

void Interface::begin_frame_off_screen(glm::dvec2 size, double pixels_per_unit) {
  const auto scale = static_cast<float>(pixels_per_unit);
  rescale(scale);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
  io.DisplayFramebufferScale = {scale, scale};
  io.MousePos = {-FLT_MAX, -FLT_MAX};
  ImGui::NewFrame();
}

void Interface::begin_window(const char* name, std::optional<Area> place, ImGuiWindowFlags flags) const {
  if (place) {
    ImGui::SetNextWindowPos({static_cast<float>(place->corner.x), static_cast<float>(place->corner.y)});
    ImGui::SetNextWindowSize({static_cast<float>(place->size.x), static_cast<float>(place->size.y)});
  }
  // Tab hides and shows the panels, so it must not also move between fields.
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoNav);
}

void Interface::end_window() {
  covered_.push_back({{ImGui::GetWindowPos().x, ImGui::GetWindowPos().y},
                      {ImGui::GetWindowWidth(), ImGui::GetWindowHeight()}});
  if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) covered_.push_back({{0, 0}, {1e9, 1e9}});
  ImGui::End();
}

void Interface::begin_panel(const char* name, Area place, ImGuiWindowFlags flags) const {
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
  begin_window(name, place, flags | ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar(3);
}

bool Interface::close_menus() {
  if (ImGui::GetCurrentContext()->OpenPopupStack.empty()) return false;
  ImGui::ClosePopupToLevel(0, true);
  return true;
}

void Interface::end_frame(bool drawn) {
  ImGui::Render();
  const std::vector<glm::vec4> last = std::exchange(layout_, present_layout());
  layout_changed_ = layout_changed_ || layout_ != last;
  if (drawn) ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

FontScope Interface::use_font(Font font) const {
#if IMGUI_VERSION_NUM >= 19200
  ImGui::PushFont(fonts_.front(), pixels_of(font) / pixels_per_unit_);
#else
  ImGui::PushFont(fonts_.at(static_cast<std::size_t>(font)));
#endif
  return {};
}

void Interface::heading(const std::string& text) const {
  const FontScope large = use_font(Font::heading);
  polyglow::text(text);
}

void Interface::name_control(const std::string& name, const char* tooltip) {
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  const ImGuiWindow& window = *ImGui::GetCurrentWindowRead();
  ImRect visible(low, high);
  visible.ClipWithFull(window.ClipRect);
  if (ImGui::IsItemVisible()) controls_[name] = {visible.GetCenter().x, visible.GetCenter().y};
  const bool scrolls = (window.Flags & ImGuiWindowFlags_NoScrollbar) == 0;
  const float slack = ImGui::GetStyle().ItemSpacing.x;
  if (!window.SkipItems &&
      (high.x > window.InnerRect.Max.x + slack || (!scrolls && high.y > window.InnerRect.Max.y + 1)))
    clipped_.push_back(name);
  if (tooltip == nullptr || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) {
    if (hovered_ == name) hovered_.clear();
    return;
  }
  // The tooltip appears once the mouse has stayed on the control for a moment, and a click hides it.
  // A control that appears under a resting mouse gets none.
  const ImVec2 moved = ImGui::GetIO().MouseDelta;
  if (hovered_ != name && moved.x == 0 && moved.y == 0) return hovered_.clear();
  if (std::exchange(hovered_, name) != name) since_hover_.emplace();
  if (ImGui::IsAnyMouseDown() || ImGui::IsItemActive()) since_hover_.reset();
  if (since_hover_ && since_hover_->seconds() > tooltip_seconds) polyglow::tooltip(tooltip);
}

bool Interface::has_queued_events() {
#if IMGUI_VERSION_NUM >= 18700
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
  return false;
#endif
}

bool Interface::animating() const {
  return ImGui::GetIO().WantTextInput ||
         (!hovered_.empty() && since_hover_ && since_hover_->seconds() < tooltip_seconds + 0.3);
}

bool Interface::button(const std::string& name, const char* label, const char* tooltip, ButtonKind kind) {
  keep_on_line(ImGui::CalcTextSize(label, nullptr, true).x + 2 * ImGui::GetStyle().FramePadding.x);
  const bool primary = kind == ButtonKind::primary;
  ImGui::PushStyleColor(ImGuiCol_Button,
                        primary ? colours::accent
                        : kind == ButtonKind::quiet
                            ? 0
                            : ImGui::ColorConvertFloat4ToU32(ImGui::GetStyleColorVec4(ImGuiCol_Button)));
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                        primary ? IM_COL32(72, 128, 230, 255) : ImGui::GetColorU32(ImGuiCol_ButtonHovered));
  ImGui::PushID(name.c_str());
  const bool pressed = ImGui::Button(label);
  ImGui::PopID();
  ImGui::PopStyleColor(2);
  name_control(name, tooltip);
  return pressed;
}

}  // namespace polyglow
