#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/ui/window/window.hpp"

namespace polyglow {

/// It is added to the code of a key that was pressed with Ctrl.
inline constexpr int with_control = 0x10000;

/// A drag with the left button, which turns the camera unless a tool takes it.
struct Drag {
  std::uint64_t number = 0;  ///< It differs from one drag to the next.
  glm::dvec2 start{0};
  glm::dvec2 now{0};
  bool ended = false;
};

/// What the user did between two redraws. Distances are in the window's coordinates.
struct Input {
  glm::dvec2 orbit{0};
  glm::dvec2 pan{0};
  double zoom = 0;                   ///< It counts notches of the mouse wheel.
  std::vector<int> keys;             ///< GLFW's codes of the keys that were pressed.
  std::vector<std::string> dropped;  ///< The files that were dropped on the window, sorted by name.
  std::optional<glm::dvec2> click;
  bool double_click = false;
  std::optional<Drag> drag;  ///< It is set for as long as one lasts.

  [[nodiscard]] bool moves_camera() const {
    return orbit != glm::dvec2(0) || pan != glm::dvec2(0) || zoom != 0;
  }
};

/// Turns GLFW's events into drags, clicks, keys and dropped files. Only the main thread calls it, and the
/// window outlives it. Make it before the Interface, which passes events on to the callbacks that it finds
/// installed.
class InputTracker {
 public:
  explicit InputTracker(const Window& owner);
  InputTracker(const InputTracker&) = delete;
  InputTracker& operator=(const InputTracker&) = delete;
  ~InputTracker();

  /// Returns the input since the last call. From now on, drags and scrolling that start in the `covered`
  /// areas belong to the panels, and are left out.
  Input take_input(std::vector<Area> covered);
  /// Returns whether there was any event since the last call, over the panels or the picture.
  bool take_activity() { return std::exchange(active_, false); }

 private:
  /// Notes that there was an event, and returns the window's tracker.
  static InputTracker& on_event(GLFWwindow* window);
  void press(int button, int action, int modifiers);
  void move_cursor(glm::dvec2 cursor);
  [[nodiscard]] bool over_picture() const;

  GLFWwindow* window_;
  Input input_;
  bool active_ = false;
  std::vector<Area> covered_;
  std::optional<glm::dvec2> pressed_at_;  ///< It is set until the press ends or becomes a drag.
  glm::dvec2 clicked_at_{0};
  double click_time_ = -1;
  glm::dvec2 cursor_{0};
  std::uint64_t drags_ = 0;
  glm::dvec2* dragging_ = nullptr;  ///< The member of input_ that the present drag adds to.
};

}  // namespace polyglow
