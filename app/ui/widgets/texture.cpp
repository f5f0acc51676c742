#include "app/ui/widgets/texture.hpp"

#include <algorithm>
#include <bit>

#include "embedded/pictures.hpp"

namespace polyglow {

Texture::Texture(const Image& image) : size_(image.width, image.height) {
  GLuint made = 0;
  glGenTextures(1, &made);
  name_ = {made, [](GLuint name) { glDeleteTextures(1, &name); }};
  glBindTexture(GL_TEXTURE_2D, made);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, image.width, image.height, 0, GL_RGB, GL_UNSIGNED_BYTE,
               image.pixels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  // The next larger level is sharper, and text in a card stays readable.
  glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_LOD_BIAS, -0.6F);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  check_gl("loading a picture");
}

void Texture::draw(glm::vec2 corner, glm::vec2 size, float rounding) const {
  if (empty()) return;
  const glm::vec2 shown = size / size_ / std::max(size.x / size_.x, size.y / size_.y) / 2.0F;
  ImGui::GetWindowDrawList()->AddImageRounded(std::bit_cast<ImTextureID>(std::uintptr_t{name_.get()}),
                                              {corner.x, corner.y}, {corner.x + size.x, corner.y + size.y},
                                              {0.5F - shown.x, 0.5F - shown.y},
                                              {0.5F + shown.x, 0.5F + shown.y}, IM_COL32_WHITE, rounding);
}

void Texture::draw_whole(glm::vec2 corner, glm::vec2 size) const {
  if (empty()) return;
  const glm::vec2 fitted = size_ * std::min(size.x / size_.x, size.y / size_.y);
  draw(corner + (size - fitted) / 2.0F, fitted);
}

Texture embedded_texture(const std::string& name) {
  return Texture(decode_png(embedded::pictures(name + ".png")).image);
}

}  // namespace polyglow
