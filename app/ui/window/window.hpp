#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>
#include <memory>
#include <utility>
#include <vector>

#include "render/gl_context.hpp"

struct GLFWwindow;

namespace polyglow {

/// Added to a key's code.
inline constexpr int with_control = 0x10000;

struct Area {
  glm::dvec2 corner{0};
  glm::dvec2 size{0};

  [[nodiscard]] bool contains(glm::dvec2 point) const {
    return point.x >= corner.x && point.y >= corner.y && point.x < corner.x + size.x &&
           point.y < corner.y + size.y;
  }
};

/// What the user did since the last look. Distances are in the window's coordinates.
struct Input {
  glm::dvec2 orbit{0};
  glm::dvec2 pan{0};
  double zoom = 0;
  std::vector<int> keys;               ///< GLFW's codes.
  std::optional<std::string> dropped;  ///< The first of the files that were dropped on it.
  std::vector<std::string> all_dropped{};
  std::optional<glm::dvec2> click{};
  bool double_click = false;

  [[nodiscard]] bool moves_camera() const {
    return orbit != glm::dvec2(0) || pan != glm::dvec2(0) || zoom != 0;
  }
};

/// GLFW, its window and the compositor's GL context. Main thread only, except where noted.
class Window {
 public:
  /// A size of 0 stands for `last_size`, or else one that suits the screen.
  Window(const std::string& title, int width, int height, std::optional<GlApi> api,
         glm::ivec2 last_size = {});

  [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }
  /// In pixels; 0 by 0 while minimised.
  [[nodiscard]] glm::ivec2 framebuffer_size() const;
  /// In the window's coordinates.
  [[nodiscard]] glm::ivec2 size() const;
  /// Pixels for each pixel of a screen of ordinary density.
  [[nodiscard]] float content_scale() const;
  [[nodiscard]] double refresh_seconds() const { return refresh_seconds_; }

  /// Drags and scrolling that start left of `picture_left` belong to the panels.
  Input take_input(double picture_left) { return take_input({{{0, 0}, {picture_left, 1e9}}}); }
  /// Likewise for those that start in these areas.
  Input take_input(std::vector<Area> covered);

  [[nodiscard]] bool full_screen() const;
  /// On the monitor that holds its centre.
  void set_full_screen(bool full);

  /// Whether the mouse or the keyboard was used since the last call.
  bool take_activity() { return std::exchange(active_, false); }

  /// Ends a wait for events. Any thread may call it while a window exists.
  static void wake();

 private:
  struct Library {
    explicit Library(std::optional<GlApi> api = {});
    ~Library();
  };
  void listen();
  void press(int button, int action, int modifiers);
  void move_cursor(glm::dvec2 cursor);
  [[nodiscard]] bool over_picture() const;
  static Window& used(GLFWwindow* window);

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  double refresh_seconds_ = 1.0 / 60;
  Input input_;
  bool active_ = false;
  std::vector<Area> covered_;
  glm::ivec4 windowed_{0};                ///< Its place and size, while it fills the screen.
  std::optional<glm::dvec2> pressed_at_;  ///< Until the press becomes a drag.
  glm::dvec2 clicked_at_{0};
  double click_time_ = -1;
  glm::dvec2 cursor_{0};
  glm::dvec2* dragging_ = nullptr;
};

}  // namespace polyglow
