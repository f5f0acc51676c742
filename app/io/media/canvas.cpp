#include "app/io/media/canvas.hpp"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/io/text/unicode.hpp"
#include "embedded/fonts.hpp"

namespace polyglow {
namespace {

/// Returns the code points, with spaces for control characters. A 0 follows the last, so that each has a next
/// one for kerning.
std::vector<int> letters_of(std::string_view words) {
  std::vector<int> letters;
  for (const char32_t point : code_points(words)) letters.push_back(static_cast<int>(std::max(point, U' ')));
  letters.push_back(0);
  return letters;
}

int rounded(float value) {
  return static_cast<int>(std::lround(value));
}

}  // namespace

Canvas::Canvas(Image image) : image_(std::move(image)), font_(std::make_unique<stbtt_fontinfo>()) {
  const std::string_view file = embedded::fonts(POLYGLOW_FONT_FILE);
  if (stbtt_InitFont(font_.get(), reinterpret_cast<const unsigned char*>(file.data()), 0) == 0)
    throw std::runtime_error("the embedded font is not TrueType");
}

Canvas::Canvas(int width, int height) : Canvas(Image{width, 0, {}}) {
  grows_ = true;
  grow_to(static_cast<float>(height));
}

Canvas::~Canvas() = default;

void Canvas::grow_to(float height) {
  for (; image_.height < rounded(height); ++image_.height) {
    for (int sample = 0; sample < 3 * image_.width; ++sample)
      image_.pixels.push_back(static_cast<std::uint8_t>(inks::paper[sample % 3]));
  }
}

void Canvas::blend(int x, int y, Ink ink, float cover) {
  if (x < 0 || y < 0 || x >= image_.width || (y >= image_.height && !grows_)) return;
  if (y >= image_.height) grow_to(static_cast<float>(y + 1));
  std::uint8_t* pixel = image_.pixels.data() + 3 * (std::ptrdiff_t{y} * image_.width + x);
  for (int channel = 0; channel < 3; ++channel)
    pixel[channel] = static_cast<std::uint8_t>(
        rounded(std::lerp(static_cast<float>(pixel[channel]), ink[channel], cover)));
}

void Canvas::box(glm::vec2 corner, glm::vec2 size, Ink ink) {
  for (int y = rounded(corner.y); y < rounded(corner.y + size.y); ++y) {
    for (int x = rounded(corner.x); x < rounded(corner.x + size.x); ++x) blend(x, y, ink, 1);
  }
}

void Canvas::line(glm::vec2 from, glm::vec2 to, Ink ink) {
  const glm::ivec2 low(glm::min(from, to) - 2.0F);
  const glm::ivec2 high(glm::max(from, to) + 3.0F);
  for (int y = low.y; y < high.y; ++y) {
    for (int x = low.x; x < high.x; ++x) {
      const glm::vec2 pixel(x, y);
      const float along = std::clamp(
          glm::dot(pixel - from, to - from) / (glm::dot(to - from, to - from) + 1e-6F), 0.0F, 1.0F);
      blend(x, y, ink, std::clamp(1.6F - glm::distance(pixel, glm::mix(from, to, along)), 0.0F, 1.0F));
    }
  }
}

void Canvas::paste(const Image& image, glm::ivec2 corner) {
  const std::uint8_t* pixel = image.pixels.data();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, pixel += 3)
      blend(corner.x + x, corner.y + y, Ink(pixel[0], pixel[1], pixel[2]), 1);
  }
}

float Canvas::advance(int letter, int next, TextStyle pen) const {
  int units = 0;
  stbtt_GetCodepointHMetrics(font_.get(), letter, &units, nullptr);
  return static_cast<float>(units + stbtt_GetCodepointKernAdvance(font_.get(), letter, next)) *
         stbtt_ScaleForMappingEmToPixels(font_.get(), pen.size);
}

float Canvas::width_of(std::string_view words, TextStyle pen) const {
  const std::vector<int> letters = letters_of(words);
  float width = 0;
  for (std::size_t i = 0; i + 1 < letters.size(); ++i) width += advance(letters[i], letters[i + 1], pen);
  return width;
}

void Canvas::put_letter(glm::vec2 origin, int letter, TextStyle pen) {
  const float scale = stbtt_ScaleForMappingEmToPixels(font_.get(), pen.size);
  glm::ivec2 size{0};
  glm::ivec2 offset{0};
  const std::shared_ptr<unsigned char> covers(
      stbtt_GetCodepointBitmapSubpixel(font_.get(), scale, scale, glm::fract(origin.x), 0, letter, &size.x,
                                       &size.y, &offset.x, &offset.y),
      [](unsigned char* bitmap) { stbtt_FreeBitmap(bitmap, nullptr); });
  for (int i = 0; i < size.x * size.y; ++i) {
    // Light letters on dark paper look thin unless their edges are brightened.
    blend(static_cast<int>(origin.x) + offset.x + i % size.x, rounded(origin.y) + offset.y + i / size.x,
          pen.ink, std::pow(static_cast<float>(covers.get()[i]) / 255, 0.8F));
  }
}

float Canvas::write(glm::vec2 corner, std::string_view words, TextStyle pen, float width) {
  const float line_height = 1.35F * pen.size;
  glm::vec2 origin(corner.x, corner.y + pen.size);
  const auto wrap_before = [&](float length) {
    if (origin.x > corner.x && origin.x + length > corner.x + width)
      origin = {corner.x, origin.y + line_height};
  };
  while (!words.empty()) {
    const std::string_view word = words.substr(0, std::min(words.find(' '), words.size() - 1) + 1);
    wrap_before(width_of(word.substr(0, word.find(' ')), pen));
    const std::vector<int> letters = letters_of(word);
    for (std::size_t i = 0; i + 1 < letters.size(); ++i) {
      const float length = advance(letters[i], letters[i + 1], pen);
      if (letters[i] != ' ') wrap_before(length - 0.01F);
      put_letter(origin, letters[i], pen);
      origin.x += length;
    }
    words.remove_prefix(word.size());
  }
  return origin.y - pen.size + line_height;
}

}  // namespace polyglow
