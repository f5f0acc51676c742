#pragma once

#include <imgui.h>

#include <glm/vec2.hpp>

#include "app/io/media/png.hpp"
#include "render/gl_objects.hpp"

namespace polyglow {

/// A picture that panels can draw. It belongs to the window's GL context.
class Texture {
 public:
  Texture() = default;
  explicit Texture(const Image& image);

  [[nodiscard]] bool empty() const { return size_.x == 0; }
  [[nodiscard]] glm::vec2 size() const { return size_; }
  /// Draws the middle of the picture, enlarged until it fills that rectangle of the screen.
  void draw(glm::vec2 corner, glm::vec2 size, float rounding = 0) const;
  /// Draws all of the picture, as large as fits in the middle of that rectangle.
  void draw_whole(glm::vec2 corner, glm::vec2 size) const;

 private:
  GlName name_;
  glm::vec2 size_{0};
};

/// Returns a picture of assets/pictures.
Texture embedded_texture(const std::string& name);

}  // namespace polyglow
