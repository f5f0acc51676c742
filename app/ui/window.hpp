#pragma once

#include <glm/vec2.hpp>
#include <memory>
#include <utility>
#include <vector>

#include "render/gl_context.hpp"

struct GLFWwindow;

namespace polyglow {

/// What the user did since the last look. Distances are in the window's coordinates.
struct Input {
  glm::dvec2 orbit{0};
  glm::dvec2 pan{0};
  double zoom = 0;
  std::vector<int> keys;               ///< GLFW's codes.
  std::optional<std::string> dropped;  ///< The first of the files that were dropped on it.
};

/// GLFW, its window and the compositor's GL context. Main thread only, except where noted.
class Window {
 public:
  /// A size of 0 suits the screen.
  Window(const std::string& title, int width, int height, std::optional<GlApi> api);

  [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }
  /// In pixels; 0 by 0 while minimised.
  [[nodiscard]] glm::ivec2 framebuffer_size() const;
  /// In the window's coordinates.
  [[nodiscard]] glm::ivec2 size() const;
  /// Pixels for each pixel of a screen of ordinary density.
  [[nodiscard]] float content_scale() const;
  [[nodiscard]] double refresh_seconds() const { return refresh_seconds_; }

  /// Drags and scrolling that start left of `picture_left` belong to the panels.
  Input take_input(double picture_left);

  /// Whether the mouse or the keyboard was used since the last call.
  bool take_activity() { return std::exchange(active_, false); }

  /// Ends a wait for events. Any thread may call it while a window exists.
  static void wake();

 private:
  struct Library {
    Library();
    ~Library();
  };
  void listen();
  static Window& used(GLFWwindow* window);

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  double refresh_seconds_ = 1.0 / 60;
  Input input_;
  bool active_ = false;
  double picture_left_ = 0;
  glm::dvec2 cursor_{0};
  glm::dvec2* dragging_ = nullptr;
};

}  // namespace polyglow
