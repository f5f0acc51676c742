// The time, a scale bar and a colour bar, laid out once for the window and for files.
#pragma once

#include <glm/vec2.hpp>

#include "app/io/media/png.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

struct LegendFacts {
  InputUnits units;
  double time = 0;
  double span = 1;  ///< Of the picture's height, at the camera's target.
  Colouring colouring = Colouring::component;
  Look look{};
};

/// A box, or words. Places are from the picture's top left.
struct Mark {
  glm::vec2 corner{0};
  glm::vec2 size{0};
  glm::vec3 ink{1};  ///< sRGB, from 0 to 1.
  std::string words{};
  float alignment = 0;  ///< The part of the words that is left of the corner.
};

/// `line` is the height of a line of words.
std::vector<Mark> legend_marks(const LegendFacts& facts, glm::vec2 size, float line);

/// At a size that goes with the image's.
Image with_legend(Image image, const LegendFacts& facts);

}  // namespace polyglow
