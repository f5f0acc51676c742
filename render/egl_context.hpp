#pragma once

#include <span>

#include "render/gl_context.hpp"

namespace polyglow {

NativeGl current_egl_context();

std::unique_ptr<GlContext> make_egl_context_sharing(const NativeGl& other);
/// On that GPU and no other.
std::unique_ptr<GlContext> make_egl_context_on(const GpuIdentity& gpu);
/// On that GPU, or else on any that works.
std::unique_ptr<GlContext> make_egl_context_near(const GpuIdentity& gpu, GlLevel level = GlLevel::required);

/// Which candidate is `gpu`: by UUID, else by PCI address, else by both being the CPU.
std::optional<std::size_t> find_gpu(std::span<const GpuIdentity> candidates, const GpuIdentity& gpu);

}  // namespace polyglow
