#pragma once

#include <GL/glew.h>

#include <mutex>
#include <stdexcept>
#include <string>

namespace polyglow {

/// Fills GLEW's function pointers, once for the process. A context must be current.
inline void load_glew() {
  static std::once_flag once;
  std::call_once(once, [] {
    glewExperimental = GL_TRUE;
    const GLenum status = glewInit();
    // Under EGL, GLEW loads all of OpenGL and then fails to find GLX.
    if (status != GLEW_OK && status != GLEW_ERROR_NO_GLX_DISPLAY) {
      throw std::runtime_error(std::string("cannot load OpenGL: ") +
                               reinterpret_cast<const char*>(glewGetErrorString(status)));
    }
    glGetError();
  });
}

}  // namespace polyglow
