#pragma once

#include "compute/particles/shard.hpp"
#include "compute/splat/splat_parameters.hpp"

namespace polyglow {

/// Draws a shard's particles into an image of linear light, through the image pyramid of
/// kernels/splat/splat.cl. The device outlives it.
class Splatter {
 public:
  Splatter(const Device& device, Precision precision);

  /// Sets the image's size in pixels. Call it before the first splat().
  void resize(std::size_t width, std::size_t height);

  /// Enqueues adding the particles' light to the pyramid. If `lengths` is given, it replaces the shard's
  /// smoothing lengths.
  void splat(const Shard& state, const Palette& palette, const Projection& projection,
             const SplatParameters& parameters = {}, const cl::Buffer* lengths = nullptr,
             const MarkArguments& marks = {});
  /// Enqueues writing all that light to `image`, as RGBA halves from the bottom row up, and clearing it.
  void flatten(const cl::Buffer& image);

 private:
  const Device& device_;
  cl::Kernel splat_;
  cl::Program flattening_;
  cl::Kernel flatten_level_;
  cl::Kernel blur_level_;
  cl::Kernel flatten_image_;
  cl::Buffer palette_;
  cl::Buffer parameters_;
  cl::Buffer level_table_;
  cl::Buffer pyramid_;
  cl::Buffer sharp_;
  cl::Buffer blurred_;
  std::vector<cl_uint4> levels_;
  glm::vec2 size_{0};
  float light_scale_ = 0;
  bool wide_ = false;
};

}  // namespace polyglow
