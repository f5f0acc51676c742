#include "app/ui/window/input_tracker.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "app/io/formats/series.hpp"

namespace polyglow {
namespace {

/// A press that moves less than this is a click, and not a drag.
constexpr double drag_threshold = 4;

}  // namespace

InputTracker& InputTracker::on_event(GLFWwindow* window) {
  InputTracker& self = *static_cast<InputTracker*>(glfwGetWindowUserPointer(window));
  self.active_ = true;
  return self;
}

InputTracker::InputTracker(const Window& owner) : window_(owner.handle()) {
  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int action, int modifiers) {
    InputTracker& self = on_event(window);
    // Flying and rewinding go on for as long as their keys are held.
    if (action == GLFW_PRESS ||
        (action == GLFW_REPEAT && (key == GLFW_KEY_UP || key == GLFW_KEY_DOWN || key == GLFW_KEY_LEFT)))
      self.input_.keys.push_back(key | ((modifiers & GLFW_MOD_CONTROL) != 0 ? with_control : 0));
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double, double notches) {
    InputTracker& self = on_event(window);
    if (self.over_picture()) self.input_.zoom += notches;
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int modifiers) {
    on_event(window).press(button, action, modifiers);
  });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    on_event(window).move_cursor({x, y});
  });
  glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
    if (count == 0) return;
    Input& input = on_event(window).input_;
    input.dropped.assign(paths, paths + count);
    std::ranges::sort(input.dropped, precedes_by_name);
  });
  glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* window, int, int) { on_event(window); });
  glfwGetCursorPos(window_, &cursor_.x, &cursor_.y);
}

InputTracker::~InputTracker() {
  glfwSetKeyCallback(window_, nullptr);
  glfwSetScrollCallback(window_, nullptr);
  glfwSetMouseButtonCallback(window_, nullptr);
  glfwSetCursorPosCallback(window_, nullptr);
  glfwSetDropCallback(window_, nullptr);
  glfwSetFramebufferSizeCallback(window_, nullptr);
}

Input InputTracker::take_input(std::vector<Area> covered) {
  covered_ = std::move(covered);
  Input taken = std::exchange(input_, {});
  if (taken.drag && !taken.drag->ended) input_.drag = taken.drag;
  return taken;
}

bool InputTracker::over_picture() const {
  return std::ranges::none_of(covered_, [&](const Area& area) { return area.contains(cursor_); });
}

void InputTracker::press(int button, int action, int modifiers) {
  constexpr double double_click_seconds = 0.4;
  dragging_ = nullptr;
  if (input_.drag) input_.drag->ended = true;
  if (std::exchange(pressed_at_, {}) && action == GLFW_RELEASE) {
    input_.click = cursor_;
    input_.double_click = glfwGetTime() - click_time_ < double_click_seconds &&
                          glm::distance(cursor_, clicked_at_) < 2 * drag_threshold;
    click_time_ = input_.double_click ? -1 : glfwGetTime();
    clicked_at_ = cursor_;
  }
  if (action != GLFW_PRESS || !over_picture()) return;
  const bool orbiting = button == GLFW_MOUSE_BUTTON_LEFT && (modifiers & GLFW_MOD_SHIFT) == 0;
  dragging_ = orbiting ? &input_.orbit : &input_.pan;
  if (orbiting) pressed_at_ = cursor_;
}

void InputTracker::move_cursor(glm::dvec2 cursor) {
  const glm::dvec2 from = pressed_at_.value_or(cursor_);
  cursor_ = cursor;
  if (pressed_at_ && glm::distance(cursor, from) < drag_threshold) return;
  if (std::exchange(pressed_at_, {})) input_.drag = Drag{++drags_, from};
  if (input_.drag && !input_.drag->ended) input_.drag->now = cursor;
  if (dragging_ != nullptr) *dragging_ += cursor - from;
}

}  // namespace polyglow
