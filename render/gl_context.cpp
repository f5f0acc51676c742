#include "render/gl_context.hpp"

#include <GL/glew.h>

#include <mutex>
#include <stdexcept>

#include "render/egl_context.hpp"
#include "render/glx_context.hpp"

namespace polyglow {

std::unique_ptr<GlContext> make_context_sharing(const NativeGl& other) {
  return other.api == GlApi::glx ? make_glx_context_sharing(other) : make_egl_context_sharing(other);
}

std::unique_ptr<GlContext> make_context_on(const GpuIdentity& gpu) {
  return make_egl_context_on(gpu);
}

std::unique_ptr<GlContext> make_offscreen_context(std::optional<GlApi> api, const GpuIdentity& preferred,
                                                  GlLevel level) {
  if (api != GlApi::egl) {
    try {
      return make_glx_context(level);
    } catch (const std::runtime_error& error) {
      if (api) throw std::runtime_error(std::string(error.what()) + "; use --gl egl, which needs no display");
    }
  }
  return make_egl_context_near(preferred, level);
}

void load_gl() {
  // GLEW's pointers are global, and under GLVND they serve every context.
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

NativeGl current_gl_context() {
  const NativeGl egl = current_egl_context();
  return egl.context != nullptr ? egl : current_glx_context();
}

std::string current_gl_renderer() {
  const GLubyte* name = glGetString(GL_RENDERER);
  return name != nullptr ? reinterpret_cast<const char*>(name) : "unknown";
}

}  // namespace polyglow
