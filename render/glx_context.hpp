#pragma once

#include "render/gl_context.hpp"

namespace polyglow {

NativeGl current_glx_context();

/// On a connection of its own to the X display that DISPLAY names.
std::unique_ptr<GlContext> make_glx_context(GlLevel level = GlLevel::required);
std::unique_ptr<GlContext> make_glx_context_sharing(const NativeGl& other);

}  // namespace polyglow
