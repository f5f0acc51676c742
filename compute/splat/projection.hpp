#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "compute/device/opencl.hpp"

namespace polyglow {

/// A camera's position, axes and lens, in device units.
struct Projection {
  glm::vec3 eye{0};
  glm::vec3 right{0};
  glm::vec3 up{0};
  glm::vec3 forward{0};
  float distance = 1;         ///< The distance to the point looked at.
  float focal_length = 1;     ///< It is measured in image heights.
  bool orthographic = false;  ///< Everything is then drawn as if at that distance.
  /// The side of a periodic box, and the depth of the slab that is drawn. Either may be 0.
  cl_float2 bounds{};

  /// The arguments of kernels/splat/projection.h, for an image of that many pixels.
  [[nodiscard]] std::array<cl_float4, 4> packed(glm::vec2 size) const {
    const auto pack = [](glm::vec3 vector, float scalar) {
      return cl_float4{{vector.x, vector.y, vector.z, scalar}};
    };
    return {pack(eye, distance), pack(right, size.x / 2), pack(up, size.y / 2),
            pack(forward, (orthographic ? -focal_length : focal_length) * size.y)};
  }
};

}  // namespace polyglow
