// This stands in for GLX in a build with no window, and in the library, which must not replace Xlib's error
// handlers because they belong to the whole process.
#include <stdexcept>

#include "render/desktop_context.hpp"

namespace polyglow {

NativeGl current_desktop_context() {
  return {GlApi::glx};
}

std::unique_ptr<GlContext> make_desktop_context(GlLevel /*level*/) {
  throw std::runtime_error("this build has no GLX");
}

std::unique_ptr<GlContext> make_desktop_context_sharing(const NativeGl& /*other*/) {
  return make_desktop_context(GlLevel::required);
}

}  // namespace polyglow
