#pragma once

#include "compute/splat/splat_parameters.hpp"

namespace polyglow {

/// What Splatter makes of the colours of more than a few particles, found plainly on the host and in fp64:
/// the measure of its kernels. `lengths` are their smoothing lengths in device units. Bottom row first.
std::vector<glm::dvec3> reference_light(const Particles& particles, std::span<const float> lengths,
                                        const Units& units, const Palette& palette,
                                        const Projection& projection, const SplatParameters& brush,
                                        glm::ivec2 size);

}  // namespace polyglow
