// What a system is made of, as far as its particles show.
#pragma once

#include "compute/settings/survey/components.hpp"

namespace polyglow {

/// The components of a system, found from the types, groups, masses, positions and velocities of all
/// particles. The snapshot outlives it, and any thread may read it. Making it is collective, and
/// all ranks find the same components.
class Survey {
 public:
  /// What to take a small system for, if nothing shows what its particles are.
  enum class Unknown : std::uint8_t { point_masses, samples };

  Survey(const Snapshot& system, double gravitational_constant, Unknown unknown = Unknown::point_masses);

  [[nodiscard]] const Snapshot& system() const { return system_; }
  [[nodiscard]] const DividedTree& tree() const { return tree_; }
  /// Every component has at least one particle.
  [[nodiscard]] const std::vector<FoundComponent>& components() const { return components_.list; }
  /// Returns the component of the particle in that row of this rank's slice.
  [[nodiscard]] const FoundComponent& component_of(std::size_t row) const {
    return components_.list[components_.of_particle[row]];
  }

 private:
  void classify_by_masses();
  void classify_by_binaries();
  void classify_by_central_bodies();
  void classify_by_count();
  void split_off(std::span<const std::uint32_t> members, Nature nature);

  const Snapshot& system_;
  double gravitational_constant_;
  DividedTree tree_;
  Components components_;
};

}  // namespace polyglow
