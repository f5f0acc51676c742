// Contexts made with the desktop's own GL interface. The build compiles one of glx_context.cpp,
// wgl_context.cpp and no_desktop_context.cpp.
#pragma once

#include "render/gl_context.hpp"

namespace polyglow {

NativeGl current_desktop_context();
/// Under GLX, it opens a connection of its own to the X display that DISPLAY names.
std::unique_ptr<GlContext> make_desktop_context(GlLevel level);
std::unique_ptr<GlContext> make_desktop_context_sharing(const NativeGl& other);

}  // namespace polyglow
