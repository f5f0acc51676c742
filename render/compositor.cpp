#include "render/compositor.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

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
      add_(make_program("full_screen.vert", "add.frag")),
      bloom_first_(make_program("full_screen.vert", "bloom_first.frag")),
      bloom_down_(make_program("full_screen.vert", "bloom_down.frag")),
      bloom_up_(make_program("full_screen.vert", "bloom_up.frag")),
      meter_(make_program("full_screen.vert", "meter.frag")),
      brightness_(meter_size, meter_size, GL_RGBA32F) {
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
}

void Compositor::resize(int width, int height) {
  sum_ = Surface(width, height, GL_RGBA32F);
  picture_ = Surface(width, height, GL_RGBA8);
  upload_ = {};
  bloom_.clear();
  for (int cell = 4; bloom_.size() < 2 || bloom_.back().height > 12; cell *= 2)
    bloom_.emplace_back((width + cell - 1) / cell, (height + cell - 1) / cell, GL_RGBA32F);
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

/// Finds the picture's mean brightness, for the automatic exposure.
void Compositor::meter() {
  const auto level = std::find_if(bloom_.begin(), bloom_.end(),
                                  [](const Surface& surface) { return surface.height <= meter_size; });
  glUseProgram(meter_.get());
  draw(brightness_, level->texture.get());
  glBindTexture(GL_TEXTURE_2D, brightness_.texture.get());
  glGenerateMipmap(GL_TEXTURE_2D);
}

void Compositor::make_bloom() {
  glUseProgram(bloom_first_.get());
  const Surface* finer = &sum_;
  for (const Surface& level : bloom_) {
    draw(level, finer->texture.get());
    finer = &level;
    glUseProgram(bloom_down_.get());
  }
  meter();

  // Each level becomes a mix of itself and the blurred coarser levels, so bloom adds no light. The finest
  // level, which would show its square cells, takes no part. Nor do the extra fine levels of a large picture,
  // so that it looks like a small one.
  glUseProgram(bloom_up_.get());
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  for (std::size_t level = bloom_.size() - 1; level > 0; --level) {
    const float fineness = std::log2(static_cast<float>(bloom_[level - 1].height) / 135);
    glUniform1f(uniform(bloom_up_, "coarse_part"),
                std::lerp(0.62F, 1.0F, level == 1 ? 1 : std::clamp(fineness, 0.0F, 1.0F)));
    draw(bloom_[level - 1], bloom_[level].texture.get());
  }
  glDisable(GL_BLEND);
}

const GlName& Compositor::use_final_pass(ToneMapping::Kind kind) {
  constexpr std::array files{"tone_map.frag", "quantity.frag", "density.frag"};
  GlName& program = final_passes_.at(static_cast<std::size_t>(kind));
  if (program.get() == 0) program = make_program("tone_map.vert", files.at(static_cast<std::size_t>(kind)));
  glUseProgram(program.get());
  return program;
}

void Compositor::tone_map(const ToneMapping& mapping) {
  if (sum_.width == 0) return;
  glBindVertexArray(vertex_array_.get());
  if (mapping.kind != ToneMapping::Kind::density) make_bloom();
  const GlName& program = use_final_pass(mapping.kind);
  if (const auto colours = static_cast<int>(mapping.colour_map.size()); colours > 0) {
    if (colour_map_.width != colours) colour_map_ = Surface(colours, 1, GL_RGBA32F);
    glBindTexture(GL_TEXTURE_2D, colour_map_.texture.get());
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, colours, 1, GL_RGB, GL_FLOAT, mapping.colour_map.data());
    bind_texture(program, "colour_map", 3, colour_map_);
  }
  glUniform1f(uniform(program, "gain"), std::exp2(mapping.stops));
  glUniform1i(uniform(program, "metered"), mapping.metered ? 1 : 0);
  glUniform1f(uniform(program, "bloom_part"), 0.15F * mapping.bloom);
  glUniform3f(uniform(program, "weights"), mapping.weights.x, mapping.weights.y, mapping.weights.z);
  glUniform2f(uniform(program, "range"), mapping.range.x, mapping.range.y);
  bind_texture(program, "bloom", 1, bloom_.front());
  bind_texture(program, "brightness", 2, brightness_);
  draw(picture_, sum_.texture.get());
  check_gl("developing the picture");
}

void Compositor::draw_obstacles(std::span<const ObstacleShape> solids, float focal_length) {
  if (solids_.get() == 0) solids_ = make_program("full_screen.vert", "obstacles.frag");
  glBindVertexArray(vertex_array_.get());
  glUseProgram(solids_.get());
  const auto count = static_cast<GLsizei>(solids.size());
  glUniform2f(uniform(solids_, "size"), static_cast<float>(picture_.width),
              static_cast<float>(picture_.height));
  glUniform1f(uniform(solids_, "focal_length"), focal_length);
  glUniform1i(uniform(solids_, "count"), count);
  glUniform4fv(uniform(solids_, "solids"), 3 * count, &solids.front().place.x);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE_MINUS_DST_COLOR, GL_ONE);
  draw(picture_, 0);
  glDisable(GL_BLEND);
  check_gl("drawing the obstacles");
}

void Compositor::stroke(std::span<const StrokePoint> points, float width) {
  std::vector<glm::vec3> strip;
  const glm::vec2 size(picture_.width, picture_.height);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const glm::vec2 along =
        points[std::min(i + 1, points.size() - 1)].pixel - points[i > 0 ? i - 1 : 0].pixel;
    if (!(glm::length(along) > 0)) continue;
    const glm::vec2 across = glm::normalize(glm::vec2(-along.y, along.x)) * (width / 2);
    for (const float side : {-1.0F, 1.0F})
      strip.insert(strip.end(),
                   {{(points[i].pixel + side * across) / size * 2.0F - 1.0F, side}, points[i].ink});
  }
  if (strip.empty()) return;
  if (stroke_.get() == 0) stroke_ = make_program("stroke.vert", "stroke.frag");
  const GlName array = make_vertex_array();
  const GlName buffer = make_buffer(std::span(strip).size_bytes(), GL_STREAM_DRAW);
  glBindVertexArray(array.get());
  glBindBuffer(GL_ARRAY_BUFFER, buffer.get());
  glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(std::span(strip).size_bytes()), strip.data());
  for (const GLuint attribute : {0U, 1U}) {
    glEnableVertexAttribArray(attribute);
    glVertexAttribPointer(attribute, 3, GL_FLOAT, GL_FALSE, 2 * sizeof(glm::vec3),
                          reinterpret_cast<const void*>(attribute * sizeof(glm::vec3)));
  }
  glUseProgram(stroke_.get());
  picture_.bind();
  glEnable(GL_BLEND);
  glBlendEquation(GL_MAX);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, static_cast<GLsizei>(strip.size() / 2));
  glBlendEquation(GL_FUNC_ADD);
  glDisable(GL_BLEND);
  glBindBuffer(GL_ARRAY_BUFFER, 0);
  check_gl("drawing a trail");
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
