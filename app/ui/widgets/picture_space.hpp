#pragma once

#include <optional>
#include <span>
#include <string>

#include "app/io/media/legend.hpp"
#include "app/ui/window/area.hpp"
#include "app/ui/window/theme.hpp"
#include "render/camera.hpp"

namespace polyglow {

/// Converts between the system's coordinates and the window's, for a picture that a camera fills an area
/// with. It draws over the picture and under the panels.
struct PictureSpace {
  Camera camera;
  Area area;

  /// Returns nothing for a point that is behind the camera.
  [[nodiscard]] std::optional<glm::vec2> pixel_of(glm::dvec3 point) const;
  /// Returns a place in the window in heights of the picture from its centre, rightwards and upwards.
  [[nodiscard]] glm::dvec2 place_of(glm::dvec2 pixel) const {
    return (pixel - area.corner - area.size / 2.0) / area.size.y * glm::dvec2(1, -1);
  }
  /// Returns the length that one unit of the window covers, at the depth of a point.
  [[nodiscard]] double length_of_pixel(glm::dvec3 point) const;
  /// Returns the point under a pixel that is as deep as another.
  [[nodiscard]] glm::dvec3 point_under(glm::dvec2 pixel, glm::dvec3 beside) const;

  void draw_path(std::span<const glm::dvec3> points, ImU32 colour, float width) const;
};

/// Draws text with a shadow over the picture.
void draw_caption(glm::vec2 corner, const std::string& words, ImU32 colour);
/// Draws the items of a legend or a plot, from a corner.
void draw_items(ImDrawList& list, glm::vec2 corner, std::span<const LegendItem> items);

}  // namespace polyglow
