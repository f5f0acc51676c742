#include "app/ui/window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace polyglow {
namespace {

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

}  // namespace

Window::Library::Library() {
  if (glfwInit() == GLFW_TRUE) return;
  throw std::runtime_error(
      fmt::format("cannot open a window ({}). Start it from a desktop, or make a picture with "
                  "no window: polyglow run collision --frame picture.png",
                  glfw_error()));
}

Window::Library::~Library() {
  glfwTerminate();
}

Window::Window(const std::string& title, int width, int height, std::optional<GlApi> api)
    : window_(nullptr, glfwDestroyWindow) {
  glm::ivec2 wanted{1440, 860};
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    float scale = 1;
    glfwGetMonitorContentScale(monitor, &scale, nullptr);
    if (const GLFWvidmode* mode = glfwGetVideoMode(monitor)) {
      wanted = {std::min(static_cast<int>(1440 * scale), mode->width),
                std::min(static_cast<int>(860 * scale), mode->height * 9 / 10)};
      if (mode->refreshRate > 0) refresh_seconds_ = 1.0 / mode->refreshRate;
    }
  }
  if (width > 0) wanted = {width, height};

  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_CONTEXT_CREATION_API,
                 api == GlApi::egl ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  window_.reset(glfwCreateWindow(wanted.x, wanted.y, title.c_str(), nullptr, nullptr));
  if (!window_) {
    throw std::runtime_error(fmt::format(
        "cannot open an OpenGL 3.3 window ({}). Install your GPU's OpenGL driver, or libgl1-mesa-dri.",
        glfw_error()));
  }
  glfwMakeContextCurrent(handle());
  glfwSwapInterval(1);
  load_gl();
  listen();
}

Window& Window::used(GLFWwindow* window) {
  Window& self = *static_cast<Window*>(glfwGetWindowUserPointer(window));
  self.active_ = true;
  return self;
}

void Window::listen() {
  glfwSetWindowUserPointer(handle(), this);
  glfwSetKeyCallback(handle(), [](GLFWwindow* window, int key, int, int action, int) {
    if (action == GLFW_PRESS) used(window).input_.keys.push_back(key);
  });
  glfwSetScrollCallback(handle(), [](GLFWwindow* window, double, double notches) {
    Window& self = used(window);
    if (self.cursor_.x >= self.picture_left_) self.input_.zoom += notches;
  });
  glfwSetMouseButtonCallback(handle(), [](GLFWwindow* window, int button, int action, int modifiers) {
    Window& self = used(window);
    self.dragging_ = nullptr;
    if (action != GLFW_PRESS || self.cursor_.x < self.picture_left_) return;
    const bool orbiting = button == GLFW_MOUSE_BUTTON_LEFT && (modifiers & GLFW_MOD_SHIFT) == 0;
    self.dragging_ = orbiting ? &self.input_.orbit : &self.input_.pan;
  });
  glfwSetCursorPosCallback(handle(), [](GLFWwindow* window, double x, double y) {
    Window& self = used(window);
    if (self.dragging_ != nullptr) *self.dragging_ += glm::dvec2(x, y) - self.cursor_;
    self.cursor_ = {x, y};
  });
  glfwSetDropCallback(handle(), [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) used(window).input_.dropped = *paths;
  });
  glfwGetCursorPos(handle(), &cursor_.x, &cursor_.y);
}

glm::ivec2 Window::framebuffer_size() const {
  glm::ivec2 pixels{0};
  if (glfwGetWindowAttrib(handle(), GLFW_ICONIFIED) == GLFW_FALSE)
    glfwGetFramebufferSize(handle(), &pixels.x, &pixels.y);
  return pixels;
}

glm::ivec2 Window::size() const {
  glm::ivec2 units{0};
  glfwGetWindowSize(handle(), &units.x, &units.y);
  return units;
}

float Window::content_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle(), &scale, nullptr);
  return std::max(scale, 1.0F);
}

Input Window::take_input(double picture_left) {
  picture_left_ = picture_left;
  return std::exchange(input_, {});
}

void Window::wake() {
  glfwPostEmptyEvent();
}

}  // namespace polyglow
