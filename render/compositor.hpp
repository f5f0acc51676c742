#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <optional>
#include <span>
#include <vector>

#include "render/gl_objects.hpp"
#include "render/layer.hpp"

namespace polyglow {

/// How the sum of the layers becomes a picture.
struct ToneMapping {
  enum class Kind : std::uint8_t { light, quantity, density };

  Kind kind = Kind::light;
  float stops = 0;
  bool metered = true;  ///< The exposure adapts to the picture's brightness.
  float bloom = 1;
  std::vector<glm::vec3> colour_map{};  ///< The colours, in sRGB. Every kind but `light` has some.
  glm::vec3 weights{0};   ///< A pixel's density is the dot product of its three sums with these.
  glm::vec2 range{0, 1};  ///< The base-2 logarithms of the densities at the ends of the colour map.
};

/// A point of a line, in pixels from the bottom left, with its colour in sRGB.
struct StrokePoint {
  glm::vec2 pixel;
  glm::vec3 ink;
};

/// A sphere or a plane, as shaders/obstacles.frag reads it.
struct ObstacleShape {
  glm::vec4 place;
  glm::vec4 side;
  glm::vec4 row;
};

/// Adds the workers' layers, and then applies exposure, bloom and the tone map once. All of it stays on the
/// GPU, and the picture depends on the sum alone. It is made, used and destroyed on one thread, with the
/// compositor's GL context current.
class Compositor {
 public:
  Compositor();

  /// Replaces the sum with that of these layers. Returns a GLsync, valid until the next call, after which the
  /// layers may be reused.
  void* add_layers(std::span<const Layer> layers, int width, int height);
  /// Returns the sum as RGBA floats, so that the sums of other processes can be added to it.
  [[nodiscard]] std::vector<float> read_sum() const;
  void replace_sum(std::span<const float> light) const;
  /// Makes the picture from the sum.
  void tone_map(const ToneMapping& mapping);
  /// Draws a line `width` pixels wide on the picture, wherever the line is the brighter of the two.
  void stroke(std::span<const StrokePoint> points, float width);
  /// Draws up to 16 obstacles behind the light of the picture.
  void draw_obstacles(std::span<const ObstacleShape> solids, float focal_length);

  /// The picture is in sRGB. Its width is 0 before the first layers.
  [[nodiscard]] const Surface& picture() const { return picture_; }

 private:
  void resize(int width, int height);
  GLuint texture_of(const Layer& layer);
  void meter();
  void make_bloom();
  const GlName& use_final_pass(ToneMapping::Kind kind);

  GlName vertex_array_;
  GlName add_;
  GlName bloom_first_;
  GlName bloom_down_;
  GlName bloom_up_;
  GlName meter_;
  /// There is a program for each kind. They and the next two are made when first used.
  std::array<GlName, 3> final_passes_;
  GlName stroke_;
  GlName solids_;
  Surface sum_;
  Surface upload_;
  std::vector<Surface> bloom_;
  Surface brightness_;
  Surface colour_map_;
  Surface picture_;
  Fence consumed_;
};

/// Returns the surface's pixels as RGB bytes, top row first.
std::vector<std::uint8_t> read_pixels(const Surface& surface);

}  // namespace polyglow
