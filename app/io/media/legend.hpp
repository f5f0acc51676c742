// The time, a scale bar and a colour bar, laid out once for the window and for files.
#pragma once

#include <glm/vec2.hpp>
#include <span>

#include "app/io/media/png.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

struct LegendInfo {
  InputUnits units;
  double time = 0;
  double span = 1;  ///< The length that the picture's height covers at the camera's target.
  Colouring colouring = Colouring::component;
  Look look{};
  std::vector<Annotation> annotations{};
};

/// A filled box, a line or a piece of text. Positions are in pixels from the picture's top left.
struct LegendItem {
  glm::vec2 corner{0};
  glm::vec2 size{0};
  glm::vec3 ink{1};  ///< The colour in sRGB, from 0 to 1.
  std::string words{};
  float alignment = 0;   ///< The fraction of the text's width that lies left of the corner.
  bool is_line = false;  ///< It is a line from the corner, and `size` is the offset of its other end.
};

/// Returns round values within a range, for the ticks of an axis.
std::vector<double> ticks_between(glm::dvec2 range, bool logarithmic);

/// Lays out the labels and the axes of a picture. Words that would leave it, or cover earlier ones, are left
/// out.
std::vector<LegendItem> annotation_items(std::span<const Annotation> annotations, glm::vec2 size, float line);

/// Lays out the legend of a picture of this size. `line` is the height of a line of text, in pixels.
std::vector<LegendItem> legend_items(const LegendInfo& facts, glm::vec2 size, float line);

/// Returns the image with the legend drawn on it, scaled to suit the image.
Image with_legend(Image image, const LegendInfo& facts);
/// Returns the image with these items drawn on it. `line` is the height of a line of text.
Image with_items(Image image, std::span<const LegendItem> items, float line);

}  // namespace polyglow
