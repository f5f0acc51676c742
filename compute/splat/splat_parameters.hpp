#pragma once

#include "compute/splat/marks.hpp"
#include "compute/splat/palette.hpp"
#include "compute/splat/projection.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// A smoothing length, in units of the mean distance between particles. It is what the tree's estimate gives,
/// and the other estimates are scaled to match.
inline constexpr double lengths_per_spacing = 1.2;

/// The settings for drawing one picture, laid out as kernels/splat/splat.cl reads them.
struct SplatParameters {
  float low = 0;           ///< The quantity at the start of the colour map: a speed, or else a logarithm.
  float inverse_span = 1;  ///< 1 over the colour map's range of that quantity.
  float smoothing = 1;     ///< A glow's width, in smoothing lengths.
  float more_stars = 1;    ///< A factor on the number of stars, which grows as the camera closes in.
  float star_gain = 1;     ///< A factor on their brightness.
  float lead = 0;          ///< Particles are extrapolated by this time, in device units.
  float mass_scale = 0;    ///< Converts a mass to fixed point, for projected density.
  float subset = 1;        ///< The fraction of the glows that is drawn.
  std::uint32_t quantity = SHOW_COLOUR;
  std::uint32_t deposit_mode = DEPOSIT_BLENDED;
  std::uint32_t bodies = 0;   ///< It is 1 if the palette has an entry for each particle.
  std::uint32_t spheres = 0;  ///< The number of spheres that hide particles.
  float untagged_gain = 1;    ///< While any tag is shown, it multiplies the light of the other particles.
  std::array<glm::vec3, most_tags> tag_colours{};  ///< Each has a luminance of 1.
};

/// `lead` is the time by which particles are extrapolated, in the input's units. `subset` is the fraction of
/// the particles to draw.
SplatParameters make_splat_parameters(Colouring colouring, const Look& look, const Palette& palette,
                                      const Units& units, const Projection& projection, double lead = 0,
                                      double subset = 1);

/// Adds what the tags and the field need to the parameters of a picture.
void add_marks(SplatParameters& parameters, const Marks& marks, Colouring colouring, const Look& look,
               const TagLook& tags);

/// The pyramid's coarsest level, for an image of that height.
int top_level(int height);

}  // namespace polyglow
