#pragma once

#include <glm/vec4.hpp>
#include <memory>
#include <optional>
#include <string>

#include "app/ui/window/area.hpp"
#include "render/gl_context.hpp"

struct GLFWwindow;

namespace polyglow {

/// GLFW, its window, and the window's GL context, in which the compositor works. Only the main thread calls
/// it, except for wake(). It outlives every GL object of that context.
class Window {
 public:
  /// A width of 0 stands for `last_size`, or if there is none, for a size that suits the screen.
  Window(const std::string& title, int width, int height, std::optional<GlApi> api, glm::ivec2 last_size);

  [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }
  /// Returns the size in pixels, which is 0 by 0 while the window is minimised.
  [[nodiscard]] glm::ivec2 framebuffer_size() const;
  [[nodiscard]] bool minimised() const { return framebuffer_size().y == 0; }
  /// Returns the size in the window's coordinates.
  [[nodiscard]] glm::ivec2 size() const;
  /// Returns the screen's pixel density, as a multiple of the ordinary density.
  [[nodiscard]] float content_scale() const;
  [[nodiscard]] double refresh_seconds() const { return refresh_seconds_; }
  [[nodiscard]] bool close_requested() const;

  [[nodiscard]] bool full_screen() const;
  /// The window fills the monitor that holds its centre.
  void set_full_screen(bool full);

  /// Ends the main thread's wait for events. Any thread may call it while a window exists.
  static void wake();

 private:
  struct Library {
    explicit Library(std::optional<GlApi> api);
    ~Library();
  };

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  double refresh_seconds_ = 1.0 / 60;
  glm::ivec4 windowed_{0};  ///< The position and size to go back to after full screen.
};

}  // namespace polyglow
