#pragma once

#include "compute/particles/shard.hpp"
#include "compute/splat/projection.hpp"

namespace polyglow {

/// The nearer of two is the lesser.
struct Hit {
  float pixels = 0;
  std::uint32_t input_index = 0;

  auto operator<=>(const Hit&) const = default;
};

/// The particle nearest to a pixel, counted from the bottom left, if one is within a small part of the image.
/// `handicaps` count against each component, as a part of that reach.
std::optional<Hit> point_at(const Device& device, const Shard& state, const Projection& projection,
                            glm::vec2 size, glm::vec2 pixel, std::vector<float> handicaps);

}  // namespace polyglow
