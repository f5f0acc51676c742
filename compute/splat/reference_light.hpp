#pragma once

#include "compute/splat/splatter.hpp"

namespace polyglow {

/// What Splatter makes of particles that have no smoothing lengths, found plainly on the host and in fp64:
/// the measure of its kernels. Bottom row first.
std::vector<glm::dvec3> reference_light(const Particles& particles, const Units& units,
                                        const Palette& palette, const Projection& projection,
                                        glm::ivec2 size);

}  // namespace polyglow
