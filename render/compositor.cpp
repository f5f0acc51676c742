#include "render/compositor.hpp"

#include <algorithm>
#include <cmath>

namespace polyglow {
namespace {

constexpr int meter_size = 128;

/// Covers `target` with the program in use, which reads `source`.
void draw(const Surface& target, GLuint source) {
  target.bind();
  glBindTexture(GL_TEXTURE_2D, source);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

GLint uniform(const GlName& program, const char* name) {
  return glGetUniformLocation(program.get(), name);
}

void bind_texture(const GlName& program, const char* name, int unit, const Surface& surface) {
  glUniform1i(uniform(program, name), unit);
  glActiveTexture(GL_TEXTURE0 + static_cast<GLenum>(unit));
  glBindTexture(GL_TEXTURE_2D, surface.texture.get());
  glActiveTexture(GL_TEXTURE0);
}

}  // namespace

Compositor::Compositor()
    : vertex_array_(make_vertex_array()),
      add_(make_program("cover.vert", "add.frag")),
      halve_(make_program("cover.vert", "halve.frag")),
      spread_(make_program("cover.vert", "spread.frag")),
      meter_(make_program("cover.vert", "meter.frag")),
      tone_map_(make_program("tone_map.vert", "tone_map.frag")),
      brightness_(meter_size, meter_size, GL_RGBA32F) {
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
}

void Compositor::resize(int width, int height) {
  sum_ = Surface(width, height, GL_RGBA32F);
  picture_ = Surface(width, height, GL_RGBA8);
  upload_ = {};
  bloom_.clear();
  do {
    width = (width + 1) / 2;
    height = (height + 1) / 2;
    bloom_.emplace_back(width, height, GL_RGBA32F);
  } while (height > 12);
}

GLuint Compositor::texture_of(const Layer& layer) {
  if (layer.pixels == nullptr) {
    glWaitSync(static_cast<GLsync>(layer.fence), 0, GL_TIMEOUT_IGNORED);
    return layer.texture;
  }
  if (upload_.width == 0) upload_ = Surface(sum_.width, sum_.height, GL_RGBA16F);
  glBindTexture(GL_TEXTURE_2D, upload_.texture.get());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, sum_.width, sum_.height, GL_RGBA, GL_HALF_FLOAT, layer.pixels);
  return upload_.texture.get();
}

void* Compositor::add_layers(std::span<const Layer> layers, int width, int height) {
  if (width != sum_.width || height != sum_.height) resize(width, height);
  glBindVertexArray(vertex_array_.get());
  glUseProgram(add_.get());
  glDisable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  bool dark = true;
  for (const Layer& layer : layers) {
    if (layer.texture == 0 && layer.pixels == nullptr) continue;
    draw(sum_, texture_of(layer));
    glEnable(GL_BLEND);
    dark = false;
  }
  if (dark) {
    sum_.bind();
    glClearBufferfv(GL_COLOR, 0, std::array<float, 4>().data());
  }
  glDisable(GL_BLEND);
  // A worker's texture is freed only once no context has it bound.
  glBindTexture(GL_TEXTURE_2D, 0);
  consumed_ = place_fence();
  check_gl("adding layers");
  return consumed_.get();
}

std::vector<float> Compositor::read_sum() const {
  std::vector<float> light(4 * static_cast<std::size_t>(sum_.width) * static_cast<std::size_t>(sum_.height));
  sum_.bind();
  glReadPixels(0, 0, sum_.width, sum_.height, GL_RGBA, GL_FLOAT, light.data());
  check_gl("reading the light");
  return light;
}

void Compositor::replace_sum(std::span<const float> light) const {
  glBindTexture(GL_TEXTURE_2D, sum_.texture.get());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, sum_.width, sum_.height, GL_RGBA, GL_FLOAT, light.data());
}

void Compositor::meter() {
  const auto level = std::find_if(bloom_.begin(), bloom_.end(),
                                  [](const Surface& surface) { return surface.height <= meter_size; });
  glUseProgram(meter_.get());
  draw(brightness_, level->texture.get());
  glBindTexture(GL_TEXTURE_2D, brightness_.texture.get());
  glGenerateMipmap(GL_TEXTURE_2D);
}

void Compositor::develop(float stops) {
  if (sum_.width == 0) return;
  glBindVertexArray(vertex_array_.get());
  glUseProgram(halve_.get());
  const Surface* finer = &sum_;
  for (const Surface& level : bloom_) {
    draw(level, finer->texture.get());
    finer = &level;
  }
  meter();

  // Each level becomes a mix of itself and the blurred levels below, so bloom adds no light.
  glUseProgram(spread_.get());
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  for (std::size_t level = bloom_.size() - 1; level > 0; --level)
    draw(bloom_[level - 1], bloom_[level].texture.get());
  glDisable(GL_BLEND);

  glUseProgram(tone_map_.get());
  glUniform1f(uniform(tone_map_, "gain"), std::exp2(stops));
  bind_texture(tone_map_, "bloom", 1, bloom_.front());
  bind_texture(tone_map_, "brightness", 2, brightness_);
  draw(picture_, sum_.texture.get());
  check_gl("developing the picture");
}

std::vector<std::uint8_t> read_pixels(const Surface& surface) {
  const auto row = std::ptrdiff_t{3} * surface.width;
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(row * surface.height));
  surface.bind();
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, surface.width, surface.height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  check_gl("reading the picture");
  for (int top = 0; top < surface.height / 2; ++top) {
    std::swap_ranges(pixels.begin() + top * row, pixels.begin() + (top + 1) * row,
                     pixels.end() - (top + 1) * row);
  }
  return pixels;
}

}  // namespace polyglow
