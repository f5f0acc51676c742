#pragma once

#include <glm/vec2.hpp>

#include "compute/gravity/device_state.hpp"
#include "compute/splat/palette.hpp"

namespace polyglow {

/// A perspective view, in device units.
struct Projection {
  glm::vec3 eye{0};
  glm::vec3 right{0};
  glm::vec3 up{0};
  glm::vec3 forward{0};
  float distance = 1;      ///< To the point looked at.
  float focal_length = 1;  ///< In image heights.
};

/// Turns a share's particles into an image of light, of one size. The device outlives it.
class Splatter {
 public:
  Splatter(const Device& device, Precision precision);

  void resize(std::size_t width, std::size_t height);

  /// Enqueues adding the particles' light to the pyramid.
  void splat(const DeviceState& state, const Palette& palette, const Projection& projection);
  /// Enqueues writing all that light to `image`, as RGBA halves from the bottom row up, and clearing it.
  void flatten(const cl::Buffer& image);

 private:
  const Device& device_;
  cl::Program program_;
  cl::Kernel splat_;
  cl::Kernel flatten_level_;
  cl::Kernel flatten_image_;
  cl::Buffer palette_;
  cl::Buffer level_table_;
  cl::Buffer pyramid_;
  cl::Buffer flattened_;
  std::vector<cl_uint4> levels_;
  glm::vec2 size_{0};
  float light_scale_ = 0;
};

}  // namespace polyglow
