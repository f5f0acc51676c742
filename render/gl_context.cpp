#include "render/gl_context.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "compute/model/option_name.hpp"
#include "render/desktop_context.hpp"
#include "render/egl_context.hpp"
#include "render/gl.hpp"
#ifdef POLYGLOW_GLEW
#include "render/glew_loader.hpp"
#endif

namespace polyglow {

std::unique_ptr<GlContext> make_context_sharing(const NativeGl& other) {
  return other.api == GlApi::egl ? make_egl_context_sharing(other) : make_desktop_context_sharing(other);
}

std::unique_ptr<GlContext> make_context_on(const GpuIdentity& gpu) {
  return make_egl_context_on(gpu);
}

std::unique_ptr<GlContext> make_offscreen_context(std::optional<GlApi> api, const GpuIdentity& preferred,
                                                  GlLevel level) {
  if (api != GlApi::egl) {
    try {
      return make_desktop_context(level);
    } catch (const std::runtime_error& error) {
      if (!has_egl) throw;
      if (api)
        throw std::runtime_error(std::string(error.what()) + "; use " + option_name("gl", "egl") +
                                 ", which needs no display");
    }
  }
  return make_egl_context_near(preferred, level);
}

std::optional<std::size_t> find_gpu(std::span<const GpuIdentity> candidates, const GpuIdentity& gpu) {
  const std::array<std::function<bool(const GpuIdentity&)>, 3> tests{
      [&](const GpuIdentity& other) { return gpu.uuid && other.uuid == gpu.uuid; },
      [&](const GpuIdentity& other) {
        return !gpu.pci_address.empty() && other.pci_address == gpu.pci_address;
      },
      [&](const GpuIdentity& other) { return gpu.software && other.software; }};
  for (const auto& test : tests) {
    const auto found = std::find_if(candidates.begin(), candidates.end(), test);
    if (found != candidates.end()) return static_cast<std::size_t>(found - candidates.begin());
  }
  return std::nullopt;
}

void load_gl() {
#ifdef POLYGLOW_GLEW
  load_glew();
#endif
}

NativeGl current_gl_context() {
  const NativeGl egl = current_egl_context();
  return egl.context != nullptr ? egl : current_desktop_context();
}

std::string current_gl_renderer() {
  const GLubyte* name = glGetString(GL_RENDERER);
  return name != nullptr ? reinterpret_cast<const char*>(name) : "unknown";
}

}  // namespace polyglow
