#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/io/media/legend.hpp"

namespace polyglow {

struct PlotCurve {
  std::string name;
  glm::vec3 ink;  ///< It is in sRGB.
  std::vector<glm::dvec2> points;
};

/// Curves against a logarithmic axis.
struct LinePlot {
  std::string across;
  std::string up;
  bool logarithmic = true;  ///< The axis that goes up is logarithmic too.
  std::vector<PlotCurve> curves{};
};

/// Lays out a plot of that size, for the window or for a file. Points that its axes cannot show are left out.
/// `line` is the height of a line of text.
std::vector<LegendItem> plot_items(const LinePlot& plot, glm::vec2 size, float line);

/// Returns a picture of four plots, two by two.
Image plot_image(std::span<const LinePlot, 4> plots);

}  // namespace polyglow
