#pragma once

#include <algorithm>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <string_view>

#include "app/io/media/png.hpp"

struct stbtt_fontinfo;  // NOLINT(readability-identifier-naming): stb's name

namespace polyglow {

/// A colour in sRGB, from 0 to 255.
using Ink = glm::vec3;

namespace inks {
inline constexpr Ink paper{16, 18, 24};
inline constexpr Ink text{232, 234, 240};
inline constexpr Ink faint{148, 156, 176};
inline constexpr Ink rule{44, 49, 64};
inline constexpr Ink grey{78, 85, 106};
inline constexpr Ink blue{104, 168, 255};
inline constexpr Ink amber{245, 184, 92};
inline constexpr Ink green{96, 208, 160};
inline constexpr Ink red{255, 120, 112};
}  // namespace inks

struct TextStyle {
  float size = 20;  ///< The size of the font's em, in pixels.
  Ink ink = inks::text;
};

/// A picture on which text and shapes are drawn by the CPU, so that it needs no driver. It grows downwards to
/// hold them. Positions are in pixels from the top left.
class Canvas {
 public:
  Canvas(int width, int height);
  /// Draws over an existing image, which does not grow.
  explicit Canvas(Image image);
  ~Canvas();

  void grow_to(float height);
  void box(glm::vec2 corner, glm::vec2 size, Ink ink);
  void line(glm::vec2 from, glm::vec2 to, Ink ink);
  void paste(const Image& image, glm::ivec2 corner);
  /// Draws UTF-8 text, wrapped to `width`. Returns the y of the top of the next line.
  float write(glm::vec2 corner, std::string_view words, TextStyle pen, float width = 1e9);
  /// Draws one line that ends at `corner.x`.
  void write_before(glm::vec2 corner, std::string_view words, TextStyle pen) {
    write({corner.x - width_of(words, pen), corner.y}, words, pen);
  }
  /// Returns the style, made smaller if the text would otherwise be wider than `width`.
  [[nodiscard]] TextStyle fitted(std::string_view words, TextStyle pen, float width) const {
    return {pen.size * std::min(0.99F * width / width_of(words, pen), 1.0F), pen.ink};
  }
  [[nodiscard]] float width_of(std::string_view words, TextStyle pen) const;

  [[nodiscard]] const Image& image() const { return image_; }

 private:
  void blend(int x, int y, Ink ink, float cover);
  void put_letter(glm::vec2 origin, int letter, TextStyle pen);
  [[nodiscard]] float advance(int letter, int next, TextStyle pen) const;

  Image image_;
  bool grows_ = false;
  std::unique_ptr<stbtt_fontinfo> font_;
};

}  // namespace polyglow
