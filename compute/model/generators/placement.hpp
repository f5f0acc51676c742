// Where a scene's parts start, and where they are heading.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compute/model/generators/scenes.hpp"

namespace polyglow {

/// One part of a scene, taken as a rigid body.
struct PartPlacement {
  ScenePart full;  ///< The part with its defaults, and without the particles of a file.
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  /// Why its orbit cannot pass through the position that it was given, or nothing. `position` is then the
  /// nearest that it can.
  std::string fault{};
  /// A file's centre of mass and its mean velocity, relative to `position` and `velocity`.
  glm::dvec3 offset{0};
  glm::dvec3 drift{0};

  [[nodiscard]] glm::dvec3 centre() const { return position + offset; }
};

/// Collective. Turns the parts' orbits into positions and velocities, and gives each ring the mass that it
/// circles. It does not recentre them.
std::vector<PartPlacement> place_parts(const Scene& scene);

/// Returns the path of each part's centre from now on, for about one passage or orbit. The parts keep their
/// shapes, so there is no dynamical friction.
std::vector<std::vector<glm::dvec3>> predict_paths(const Scene& scene, std::span<const PartPlacement> parts);

}  // namespace polyglow
