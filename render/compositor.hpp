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

/// How a sum becomes a picture.
struct Grade {
  enum class Kind : std::uint8_t { light, quantity, density };

  Kind kind = Kind::light;
  float stops = 0;
  bool metered = true;  ///< Otherwise the exposure does not depend on the picture.
  float bloom = 1;
  std::vector<glm::vec3> colour_map{};  ///< In sRGB. All kinds but light have one.
  glm::vec3 weights{0};                 ///< A density is a pixel's three sums times these.
  glm::vec2 range{0, 1};                ///< Of its logarithm to base 2.
};

/// A point of a line, in pixels from the bottom left, with its colour in sRGB.
struct StrokePoint {
  glm::vec2 pixel;
  glm::vec3 ink;
};

/// A sphere or a plane, as shaders/obstacles.frag reads it.
struct Solid {
  glm::vec4 place;
  glm::vec4 side;
  glm::vec4 row;
};

/// Adds layers, then applies exposure, bloom and the tone map once. All of it stays on the GPU, and the
/// picture depends on the sum alone. Lives in the compositor's context.
class Compositor {
 public:
  Compositor();

  /// Replaces the sum. Returns the GLsync, valid until the next call, after which the layers may be reused.
  void* add_layers(std::span<const Layer> layers, int width, int height);
  /// The sum as RGBA floats, so that other compositors' can be added to it.
  [[nodiscard]] std::vector<float> read_sum() const;
  void replace_sum(std::span<const float> light) const;
  /// Makes the picture from the sum, `stops` brighter than the automatic exposure.
  void develop(float stops = 0) { develop(Grade{.stops = stops}); }
  void develop(const Grade& grade);
  /// Draws a line of that many pixels' width on the picture, wherever it is the brighter.
  void stroke(std::span<const StrokePoint> points, float width);
  /// Draws up to 16 of them behind the light of the picture.
  void show_solids(std::span<const Solid> solids, float focal_length);

  /// In sRGB. Its width is 0 before the first layers.
  [[nodiscard]] const Surface& picture() const { return picture_; }

 private:
  void resize(int width, int height);
  GLuint texture_of(const Layer& layer);
  void meter();
  void make_bloom();
  const GlName& use(Grade::Kind kind);

  GlName vertex_array_;
  GlName add_;
  GlName quarter_;
  GlName soften_;
  GlName spread_;
  GlName meter_;
  std::array<GlName, 3> finishes_;  ///< By kind. These and the next two are made when first used.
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

/// RGB bytes, top row first.
std::vector<std::uint8_t> read_pixels(const Surface& surface);

}  // namespace polyglow
