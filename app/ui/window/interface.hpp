#pragma once

#include <imgui.h>

#include <utility>

#include "app/ui/window/viewer_report.hpp"
#include "app/ui/window/window.hpp"

namespace polyglow {

/// Dear ImGui with its backends, font and theme, and the widgets that panels have in common.
/// The window outlives it.
class Interface {
 public:
  explicit Interface(const Window& window);
  ~Interface();
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;

  /// On top of the screen's own scale. It holds from the next frame.
  void set_text_scale(double scale) { text_scale_ = static_cast<float>(scale); }
  /// Tells it of the keys that were pressed since the last frame.
  void note_keys(const std::vector<int>& keys);
  void begin_frame();
  /// For a window of that size, with `pixels_per_unit`, and with no mouse.
  void begin_frame_off_screen(glm::dvec2 size, double pixels_per_unit);
  /// Draws into the bound framebuffer.
  void end_frame();

  /// The height of ordinary text, in the window's coordinates.
  [[nodiscard]] float em() const { return em_; }
  [[nodiscard]] float text_pixels() const;
  [[nodiscard]] float heading_pixels() const;
  [[nodiscard]] ImFont* large_font() const { return large_font_; }
  [[nodiscard]] const ControlPlaces& controls() const { return controls_; }

  /// What the last frame's windows cover; everything, if it had a menu open.
  [[nodiscard]] const std::vector<Area>& covered() const { return covered_; }
  /// Whether it has put events off to later frames.
  [[nodiscard]] static bool behind();
  /// Whether the layout has changed since the last call. A window is sized for what it held a frame before,
  /// and a new one is hidden for a frame, so another is then needed.
  bool take_shifted() { return std::exchange(shifted_, false); }
  /// Whether it will change with no event: a caret blinks, or a tooltip is due.
  [[nodiscard]] bool expectant() const;
  /// Numbers that are being typed, by the names of their fields.
  std::map<std::string, double>& typed() { return typed_; }

  /// A window that the user cannot move. With no place, the caller has set one.
  void begin_window(const char* name, std::optional<Area> place = {}, ImGuiWindowFlags flags = 0) const;
  void end_window();
  void heading(const char* text) const;
  /// Names the last widget for scripts, and gives it a tooltip.
  void name_control(const std::string& name, const char* tooltip = nullptr);
  bool button(const std::string& name, const char* label, const char* tooltip, float width = 0);

 private:
  void rescale(float pixels_per_unit);

  const Window& window_;
  float text_scale_ = 1;
  float pixels_per_unit_ = 0;
  std::vector<Area> covered_;
  std::vector<glm::vec4> layout_;
  bool shifted_ = false;
  std::map<std::string, double> typed_;
  std::vector<int> held_keys_;
  std::string hovered_;
  std::optional<Stopwatch> since_hover_;
  float em_ = 0;
  ImFont* large_font_ = nullptr;
  ControlPlaces controls_;
};

// Text from drivers and users is never taken as a format. It wraps at the panel's edge.
void text(const std::string& words);
void coloured_text(const std::string& words, ImVec4 colour);
void faint_text(const std::string& words);
void warning_text(const std::string& words);
/// A faint label, and a value beside it.
void figure(const char* label, const std::string& value);
void figure_at(const char* label, const std::string& value, float column);
void tooltip(const std::string& words);

}  // namespace polyglow
