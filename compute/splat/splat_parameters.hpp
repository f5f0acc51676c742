#pragma once

#include "compute/splat/palette.hpp"
#include "compute/splat/projection.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// A smoothing length, for a unit of the mean distance between particles. It is what the tree's estimate
/// gives, and the other estimates are scaled to match.
inline constexpr double lengths_per_spacing = 1.2;

/// How one picture is painted, laid out as kernels/splat/splat.cl reads it.
struct SplatParameters {
  float low = 0;
  float inverse_span = 1;
  float smoothing = 1;
  float more_stars = 1;
  float star_gain = 1;
  float lead = 0;
  float mass_scale = 0;
  float subset = 1;
  std::uint32_t quantity = SHOW_COLOUR;
  std::uint32_t care = CARE_BLENDED;
  std::uint32_t bodies = 0;
  std::uint32_t spheres = 0;
};

/// `lead` is in the input's units. `subset` is the part of the particles to draw.
SplatParameters make_splat_parameters(Colouring colouring, const Look& look, const Palette& palette,
                                      const Units& units, const Projection& projection, double lead = 0,
                                      double subset = 1);

/// The pyramid's coarsest level, for an image of that height.
int top_level(int height);

}  // namespace polyglow
