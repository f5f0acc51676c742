#pragma once

#include "compute/settings/survey/found_component.hpp"
#include "compute/settings/survey/tree/divided_tree.hpp"

namespace polyglow {

struct Components {
  std::vector<FoundComponent> list;  ///< All ranks have the same.
  /// The place in `list` of the component of each particle of this rank's slice.
  std::vector<std::uint32_t> of_particle;
};

/// Divides each species into components, and measures them. Their nature is only told apart as tracers, a few
/// bodies or samples.
Components find_components(const Snapshot& system, const DividedTree& tree, double gravitational_constant);

}  // namespace polyglow
