// The time, a scale bar and a colour bar, laid out once for the window and for files.
#pragma once

#include <glm/vec2.hpp>

#include "app/io/media/png.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

struct LegendInfo {
  InputUnits units;
  double time = 0;
  double span = 1;  ///< The length that the picture's height covers at the camera's target.
  Colouring colouring = Colouring::component;
  Look look{};
};

/// A filled box or a piece of text. Positions are in pixels from the picture's top left.
struct LegendItem {
  glm::vec2 corner{0};
  glm::vec2 size{0};
  glm::vec3 ink{1};  ///< The colour in sRGB, from 0 to 1.
  std::string words{};
  float alignment = 0;  ///< The fraction of the text's width that lies left of the corner.
};

/// Lays out the legend of a picture of this size. `line` is the height of a line of text, in pixels.
std::vector<LegendItem> legend_items(const LegendInfo& facts, glm::vec2 size, float line);

/// Returns the image with the legend drawn on it, scaled to suit the image.
Image with_legend(Image image, const LegendInfo& facts);

}  // namespace polyglow
