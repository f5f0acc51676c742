// A scene describes a system that is put together from parts.
#pragma once

#include <glm/mat3x3.hpp>

#include "compute/model/cosmology/box_request.hpp"
#include "compute/model/generators/scene_part.hpp"
#include "compute/model/parameters.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

inline constexpr std::size_t default_scene_count = 32768;

struct Scene {
  std::vector<ScenePart> parts;  ///< There are at most group_count, since each becomes a group.
  std::size_t count = default_scene_count;
  std::uint64_t seed = 1;
  Preferences preferences{};
  Snapshot setting{};      ///< It holds everything but the particles.
  bool recentred = false;  ///< The centre of mass is brought to rest at the origin.
  BoxRequest box{};

  /// Whether it is of the model `box`, which is then its only part.
  [[nodiscard]] bool is_lattice() const { return !parts.empty() && parts.front().model == Model::box; }
  [[nodiscard]] std::vector<std::size_t> part_counts() const;
  /// Returns the setting with the box and the cosmology. Throws InputError if they are not complete.
  [[nodiscard]] Snapshot boxed_setting() const;
  /// Counts all particles, including those of parts that have counts of their own.
  [[nodiscard]] std::size_t total_count() const;
  [[nodiscard]] std::size_t massive_count() const;
  /// Returns whether the run is to use per-particle softenings, if the particles get any.
  [[nodiscard]] bool has_own_softenings() const;
};

/// Makes the scene's particles. Those from files keep their ids, and the others are numbered after the
/// largest of those. Each of the ranks makes only its slice.
Snapshot build_scene(Scene scene, Communicator& ranks = one_rank());

}  // namespace polyglow
