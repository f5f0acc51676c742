#pragma once

#include <glm/vec2.hpp>

namespace polyglow {

/// A rectangle. Unless a function says otherwise, it is in the window's coordinates, from the top left.
struct Area {
  glm::dvec2 corner{0};
  glm::dvec2 size{0};

  [[nodiscard]] bool contains(glm::dvec2 point) const {
    return point.x >= corner.x && point.y >= corner.y && point.x < corner.x + size.x &&
           point.y < corner.y + size.y;
  }
};

}  // namespace polyglow
