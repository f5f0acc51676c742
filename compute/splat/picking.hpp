#pragma once

#include "compute/particles/shard.hpp"
#include "compute/splat/marks.hpp"
#include "compute/splat/projection.hpp"

namespace polyglow {

/// A particle near the pointer, and its distance in pixels. Of two hits, the nearer compares as less.
struct Hit {
  float pixels = 0;
  std::size_t input_index = 0;

  auto operator<=>(const Hit&) const = default;
};

/// The particle nearest to a pixel, counted from the bottom left, if one is within a 40th of the image's
/// height. `penalties` are added to the distances of each component's particles, as a fraction of that limit.
std::optional<Hit> point_at(const Device& device, const Shard& state, const Projection& projection,
                            glm::vec2 size, glm::vec2 pixel, std::vector<float> penalties,
                            const MarkArguments& marks = {});

}  // namespace polyglow
