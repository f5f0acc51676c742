#pragma once

#include <imgui.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "app/ui/window/viewer_report.hpp"
#include "app/ui/window/window.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// The sizes of text. `figure` is for scores, and has only ASCII.
enum class Font : std::uint8_t { ordinary, minor, heading, figure };
/// A screen has one primary button, for what most users want next. A quiet one has no background.
enum class ButtonKind : std::uint8_t { ordinary, primary, quiet };

/// Goes back to the earlier font when it is destroyed.
struct FontScope {
  FontScope() = default;
  FontScope(const FontScope&) = delete;
  FontScope& operator=(const FontScope&) = delete;
  ~FontScope() { ImGui::PopFont(); }
};

/// Dear ImGui with its backends, font and theme. It also records where each control is, for scripts and
/// tests. Only the main thread calls it, and the window outlives it.
class Interface {
 public:
  explicit Interface(const Window& window);
  ~Interface();
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;

  /// Multiplies the screen's own scale, from the next frame on.
  void set_text_scale(double scale) { text_scale_ = static_cast<float>(scale); }
  /// Passes on the keys that were pressed since the last frame.
  void note_keys(const std::vector<int>& keys);
  void begin_frame();
  /// Begins a frame with no mouse, for an imaginary window of that size and pixel density.
  void begin_frame_off_screen(glm::dvec2 size, double pixels_per_unit);
  /// Draws the frame into the bound framebuffer. A frame that is not `drawn` only handles the input.
  void end_frame(bool drawn = true);

  /// The height of ordinary text, in the window's coordinates.
  [[nodiscard]] float em() const { return em_; }
  [[nodiscard]] float pixels_of(Font font) const;
  [[nodiscard]] FontScope use_font(Font font) const;
  [[nodiscard]] const ControlPlaces& controls() const { return controls_; }
  /// Returns the names of the controls that reach beyond their panels, where no scrolling brings them back.
  [[nodiscard]] const std::vector<std::string>& clipped() const { return clipped_; }

  /// Returns the areas that the last frame's windows cover. An open menu counts as covering everything.
  [[nodiscard]] const std::vector<Area>& covered() const { return covered_; }
  /// Returns whether ImGui has deferred some input events to later frames.
  [[nodiscard]] static bool has_queued_events();
  /// Returns whether the layout has changed since the last call, so that another frame is needed. ImGui sizes
  /// a window for what it held a frame before, and hides a new one for a frame.
  bool take_layout_changed() { return std::exchange(layout_changed_, false); }
  /// Returns whether the interface will change with no event, because a caret blinks or a tooltip is due.
  [[nodiscard]] bool animating() const;
  /// The numbers that are being typed, by the names of their fields.
  std::map<std::string, double>& typed() { return typed_; }
  std::map<std::string, std::string>& typed_texts() { return typed_texts_; }

  /// Begins a window that the user cannot move. If `place` is empty, the caller has already set its place.
  void begin_window(const char* name, std::optional<Area> place = {}, ImGuiWindowFlags flags = 0) const;
  /// Begins a window with square corners and no border, which stays behind dialogs.
  void begin_panel(const char* name, Area place, ImGuiWindowFlags flags = 0) const;
  void end_window();
  /// Closes any open menu or list, and returns whether there was one.
  static bool close_menus();
  void heading(const std::string& text) const;
  /// Names the last widget for scripts, and gives it a tooltip.
  void name_control(const std::string& name, const char* tooltip = nullptr);
  /// Names a place in the picture that can be clicked or dragged.
  void name_place(const std::string& name, glm::vec2 place) { controls_[name] = place; }
  /// A button that does not fit beside the last control goes on the next line.
  bool button(const std::string& name, const char* label, const char* tooltip,
              ButtonKind kind = ButtonKind::ordinary);

 private:
  void rescale(float pixels_per_unit);

  const Window& window_;
  float text_scale_ = 1;
  float pixels_per_unit_ = 0;
  std::vector<Area> covered_;
  std::vector<glm::vec4> layout_;
  bool layout_changed_ = false;
  std::map<std::string, double> typed_;
  std::map<std::string, std::string> typed_texts_;
  std::vector<int> held_keys_;
  std::string hovered_;
  std::optional<Stopwatch> since_hover_;
  float em_ = 0;
  std::array<ImFont*, 4> fonts_{};
  std::vector<std::string> clipped_;
  ControlPlaces controls_;
};

}  // namespace polyglow
