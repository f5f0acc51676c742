#include "app/ui/window/window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <glm/common.hpp>
#include <span>
#include <stdexcept>

#include "render/glew_loader.hpp"

namespace polyglow {
namespace {

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

}  // namespace

Window::Library::Library([[maybe_unused]] std::optional<GlApi> api) {
#ifdef GLFW_PLATFORM_X11
  // GLFW would try Wayland first, but NVIDIA shares with OpenCL only under GLX, so X11 is preferred.
  if (std::getenv("DISPLAY") != nullptr && (api != GlApi::egl || std::getenv("WAYLAND_DISPLAY") == nullptr)) {
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (glfwInit() == GLFW_TRUE) return;
    glfwInitHint(GLFW_PLATFORM, GLFW_ANY_PLATFORM);
  }
#endif
  if (glfwInit() == GLFW_TRUE) return;
  throw std::runtime_error(
      fmt::format("cannot open a window ({}). Start it from a desktop, or make a picture with "
                  "no window: polyglow run collision --frame picture.png",
                  glfw_error()));
}

Window::Library::~Library() {
  glfwTerminate();
}

Window::Window(const std::string& title, int width, int height, std::optional<GlApi> api,
               glm::ivec2 last_size)
    : library_(api), window_(nullptr, glfwDestroyWindow) {
  glm::ivec2 wanted{1440, 860};
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    float scale = 1;
    glfwGetMonitorContentScale(monitor, &scale, nullptr);
    if (const GLFWvidmode* mode = glfwGetVideoMode(monitor)) {
      wanted = {std::min(static_cast<int>(1440 * scale), mode->width),
                std::min(static_cast<int>(860 * scale), mode->height * 9 / 10)};
      if (std::min(last_size.x, last_size.y) >= 200)
        wanted = glm::min(last_size, {mode->width, mode->height});
      if (mode->refreshRate > 0) refresh_seconds_ = 1.0 / mode->refreshRate;
    }
  }
  if (width > 0) wanted = {width, height};

  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_CONTEXT_CREATION_API,
                 api == GlApi::egl ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  // The desktop finds the icon by this name.
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "polyglow");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "polyglow");
#ifdef GLFW_WAYLAND_APP_ID
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "polyglow");
#endif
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
  load_glew();
}

bool Window::full_screen() const {
  return glfwGetWindowMonitor(handle()) != nullptr;
}

void Window::set_full_screen(bool full) {
  if (full == full_screen()) return;
  if (!full)
    return glfwSetWindowMonitor(handle(), nullptr, windowed_.x, windowed_.y, windowed_.z, windowed_.w, 0);
  glfwGetWindowPos(handle(), &windowed_.x, &windowed_.y);
  glfwGetWindowSize(handle(), &windowed_.z, &windowed_.w);
  GLFWmonitor* chosen = glfwGetPrimaryMonitor();
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, static_cast<std::size_t>(count))) {
    glm::ivec4 area{0};
    glfwGetMonitorWorkarea(monitor, &area.x, &area.y, &area.z, &area.w);
    if (Area{{area.x, area.y}, {area.z, area.w}}.contains(glm::ivec2(windowed_) + size() / 2))
      chosen = monitor;
  }
  if (const GLFWvidmode* mode = chosen != nullptr ? glfwGetVideoMode(chosen) : nullptr)
    glfwSetWindowMonitor(handle(), chosen, 0, 0, mode->width, mode->height, mode->refreshRate);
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

bool Window::close_requested() const {
  return glfwWindowShouldClose(handle()) != GLFW_FALSE;
}

void Window::wake() {
  glfwPostEmptyEvent();
}

}  // namespace polyglow
