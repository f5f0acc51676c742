#pragma once

#include <span>

#include "render/gl_context.hpp"

namespace polyglow {

NativeGl current_egl_context();

std::unique_ptr<GlContext> make_egl_context_sharing(const NativeGl& other);
/// Makes a context on that GPU, or throws.
std::unique_ptr<GlContext> make_egl_context_on(const GpuIdentity& gpu);
/// Makes a context on that GPU, or else on any that works.
std::unique_ptr<GlContext> make_egl_context_near(const GpuIdentity& gpu, GlLevel level = GlLevel::required);

/// Returns the index of the candidate that is `gpu`: by UUID, else by PCI address, else by both being the
/// CPU.
std::optional<std::size_t> find_gpu(std::span<const GpuIdentity> candidates, const GpuIdentity& gpu);

}  // namespace polyglow
