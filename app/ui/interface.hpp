#pragma once

#include <imgui.h>

#include "app/ui/viewer_report.hpp"
#include "app/ui/window.hpp"

namespace polyglow {

/// Dear ImGui with its backends, font and theme, and the widgets that panels have in common.
/// The window outlives it.
class Interface {
 public:
  explicit Interface(const Window& window);
  ~Interface();
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;

  void begin_frame();
  /// Draws into the bound framebuffer.
  void end_frame();

  /// The height of ordinary text, in the window's coordinates.
  [[nodiscard]] float em() const { return em_; }
  [[nodiscard]] ImFont* large_font() const { return large_font_; }
  [[nodiscard]] const ControlPlaces& controls() const { return controls_; }

  void heading(const char* text) const;
  /// Names the last widget for scripts, and gives it a tooltip.
  void name_control(const std::string& name, const char* tooltip = nullptr);
  bool button(const std::string& name, const char* label, const char* tooltip);

 private:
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

}  // namespace polyglow
