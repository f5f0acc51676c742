// Contexts of the desktop's own interface. The build takes glx_context.cpp, wgl_context.cpp or
// no_desktop_context.cpp.
#pragma once

#include "render/gl_context.hpp"

namespace polyglow {

NativeGl current_desktop_context();
std::unique_ptr<GlContext> make_desktop_context(GlLevel level);
std::unique_ptr<GlContext> make_desktop_context_sharing(const NativeGl& other);

}  // namespace polyglow
