#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "compute/particles/shard.hpp"
#include "compute/splat/splat_parameters.hpp"

namespace polyglow {

/// In the order of the TAG_ constants.
enum class TagTest : std::uint8_t { box, distance, x, y, z, speed, mass, density, field };

/// Which of the particles that are drawn to tag. Its values are in the input's units.
struct TagQuery {
  TagTest test = TagTest::box;
  /// A box has its least and its most pixel, counted from the bottom left. Any other test has the ends of its
  /// range first.
  glm::dvec4 limits{0};
  glm::dvec3 centre{0};  ///< Distances are measured from here.
  std::shared_ptr<const FieldValues> field{};
  bool dark_matter = true;  ///< Particles of the type halo may be tagged too.
};

/// What decides which particles are drawn, and where.
struct Visibility {
  Projection projection;
  glm::vec2 size;
  const Look& look;
  MarkArguments marks;
};

/// Returns a bit for each input index of the whole system, which is set for the shard's particles that pass.
/// `lengths` are the smoothing lengths of a picture.
std::vector<std::uint32_t> find_tagged(const Device& device, const Shard& state, const cl::Buffer& lengths,
                                       const Palette& palette, const Units& units,
                                       const Visibility& visibility, const TagQuery& query);

}  // namespace polyglow
