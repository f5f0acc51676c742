#include "compute/splat/splat_parameters.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/exponential.hpp>

namespace polyglow {
namespace {

/// Converts the colour map's range to what the kernel compares: a speed in device units, or else a logarithm
/// to base 2.
glm::dvec2 range_on_device(Colouring colouring, glm::dvec2 range, const Units& units) {
  if (colouring == Colouring::speed) return range / units.speed();
  const double volume = colouring == Colouring::density ? std::pow(units.length / lengths_per_spacing, 3) : 1;
  return glm::log2(range * (volume / units.mass));
}

std::uint32_t quantity_for(Colouring colouring) {
  constexpr std::array<std::uint32_t, colouring_names.size()> quantities{
      SHOW_COLOUR, SHOW_COLOUR, SHOW_DENSITY, SHOW_SPEED, SHOW_MASS, SHOW_PROJECTION, SHOW_FIELD};
  return quantities.at(static_cast<std::size_t>(colouring));
}

}  // namespace

SplatParameters make_splat_parameters(Colouring colouring, const Look& look, const Palette& palette,
                                      const Units& units, const Projection& projection, double lead,
                                      double subset) {
  const bool projected = colouring == Colouring::projected_density;
  const glm::dvec2 range = range_on_device(colouring, look.range.value_or(glm::dvec2(1, 2)), units);
  const double drawn = subset * static_cast<double>(palette.particle_count);
  // The unit of length is about the system's size, and a camera that frames it is some units away.
  const double closeness = std::clamp(6.0 / projection.distance, 1.0, 1e4);
  std::uint32_t deposit_mode = drawn < 4e6 || projected ? DEPOSIT_ONE_LEVEL : DEPOSIT_ONE_CELL;
  if (drawn < 7e4 && look.smoothing > 0) deposit_mode = DEPOSIT_BLENDED;
  return {.low = static_cast<float>(range.x),
          .inverse_span = static_cast<float>(1 / (range.y - range.x)),
          // A map should be true to scale, and a picture free of grain.
          .smoothing = static_cast<float>(look.smoothing * (projected ? 0.6 : 0.7) / std::cbrt(subset)),
          .more_stars = static_cast<float>(closeness * closeness),
          // One particle's density is a rough figure, and its star would be a speck of another colour.
          .star_gain = static_cast<float>(look.stars * (colouring == Colouring::density ? 0.15 : 1)),
          .lead = static_cast<float>(lead / units.time),
          .mass_scale = static_cast<float>(palette.mass > 0 ? WHOLE_MASS * units.mass / palette.mass : 0),
          .subset = static_cast<float>(subset),
          .quantity = quantity_for(colouring),
          .deposit_mode = deposit_mode,
          .bodies = palette.body_components.empty() ? 0U : 1U,
          .spheres = projected ? 0 : static_cast<std::uint32_t>(palette.spheres.size())};
}

void add_marks(SplatParameters& parameters, const Marks& marks, Colouring colouring, const Look& look,
               const TagLook& tags) {
  parameters.untagged_gain = tags.rest;
  for (std::size_t k = 0; k < most_tags; ++k) {
    const glm::vec3 colour = glm::max(tags.colours.at(k), 1e-3F);
    parameters.tag_colours.at(k) = colour / glm::dot(colour, {0.2126F, 0.7152F, 0.0722F});
  }
  if (colouring != Colouring::field || !marks.field) return;
  glm::dvec2 range = look.range.value_or(marks.field->usual) / marks.field->unit;
  if (is_logarithmic(colouring, range)) {
    parameters.quantity = SHOW_LOG_FIELD;
    range = glm::log2(range);
  }
  parameters.low = static_cast<float>(range.x);
  parameters.inverse_span = static_cast<float>(1 / (range.y - range.x));
}

int top_level(int height) {
  return std::clamp(static_cast<int>(std::bit_width(static_cast<unsigned>(height))) - 2, 1,
                    PYRAMID_LEVELS - 1);
}

}  // namespace polyglow
