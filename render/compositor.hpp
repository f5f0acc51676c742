#pragma once

#include <span>
#include <vector>

#include "render/gl_objects.hpp"
#include "render/layer.hpp"

namespace polyglow {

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
  void develop(float stops = 0);

  /// In sRGB. Its width is 0 before the first layers.
  [[nodiscard]] const Surface& picture() const { return picture_; }

 private:
  void resize(int width, int height);
  GLuint texture_of(const Layer& layer);
  void meter();

  GlName vertex_array_;
  GlName add_;
  GlName halve_;
  GlName spread_;
  GlName meter_;
  GlName tone_map_;
  Surface sum_;
  Surface upload_;
  std::vector<Surface> bloom_;
  Surface brightness_;
  Surface picture_;
  Fence consumed_;
};

/// RGB bytes, top row first.
std::vector<std::uint8_t> read_pixels(const Surface& surface);

}  // namespace polyglow
