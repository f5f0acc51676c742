#pragma once

#include "compute/splat/splat_parameters.hpp"

namespace polyglow {

/// The image that Splatter should make of more than a few particles in their own colours, computed on the
/// host in fp64. The benchmark and the tests check the kernels against it. `lengths` are the smoothing
/// lengths in device units. The bottom row comes first.
std::vector<glm::dvec3> reference_light(const Particles& particles, std::span<const float> lengths,
                                        const Units& units, const Palette& palette,
                                        const Projection& projection, const SplatParameters& parameters,
                                        glm::ivec2 size);

}  // namespace polyglow
