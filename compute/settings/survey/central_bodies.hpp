#pragma once

#include "compute/settings/survey/found_component.hpp"
#include "compute/settings/survey/tree/divided_tree.hpp"

namespace polyglow {

/// A single body that others may orbit.
struct CentralBody {
  MassPoint point;
  /// The radius within which the other particles weigh as much as it does, to a factor of 1.2.
  double influence_radius = 0;

  /// Returns whether a particle is far lighter, within the sphere of influence, and of a component whose
  /// `spacing` is too wide to hold together against the tide.
  [[nodiscard]] bool holds(const Particle& particle, double spacing) const;
};

/// Returns up to 64 of the system's single bodies, the heaviest first.
std::vector<CentralBody> find_central_bodies(const Snapshot& system, const DividedTree& tree,
                                             std::span<const FoundComponent> components);

}  // namespace polyglow
