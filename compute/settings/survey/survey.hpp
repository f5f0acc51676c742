// What a system is made of, as far as its particles show.
#pragma once

#include "compute/model/snapshot.hpp"
#include "compute/settings/survey/mass_tree.hpp"

namespace polyglow {

/// A species with up to this many particles is always taken for individual bodies.
inline constexpr std::size_t few_in_species = 32;

/// What a component's particles stand for. All but the first two are point masses, and name the evidence for
/// that.
enum class Nature : std::uint8_t { samples, tracers, few, stellar_masses, mass_function, binaries, orbiting };

/// One object of one species, such as a galaxy's halo, a star cluster or a belt of asteroids.
struct FoundComponent {
  Component label{};
  Nature nature = Nature::samples;
  /// Its type or its masses say that its particles are samples, even if they need not be softened.
  bool marked_as_samples = false;
  std::size_t count = 0;
  double mass = 0;
  double size = 0;     ///< The median distance of its particles from their median point.
  double speed = 0;    ///< The median distance of their velocities from the median velocity.
  double spacing = 0;  ///< The median of the number density to the power -1/3.
  /// The softening that suits it. Point masses have none, unless they are about to collapse.
  double softening = 0;
  std::uint32_t central_body = 0;  ///< The input index of the body that its particles orbit, if they do.
  /// The input indices of the particles by which it is measured: all of a small component, and otherwise an
  /// even sample.
  std::vector<std::uint32_t> probes{};

  [[nodiscard]] bool point_masses() const { return nature > Nature::tracers; }
  /// Returns whether its own gravity far outweighs its motion, so that it will collapse.
  [[nodiscard]] bool collapses(double gravitational_constant) const;
};

/// The components of a system, found from the types, groups, masses, positions and velocities of all
/// particles. The snapshot outlives it, and any thread may read it.
class Survey {
 public:
  /// What to take a small system for, if nothing shows what its particles are.
  enum class Unknown : std::uint8_t { point_masses, samples };

  Survey(const Snapshot& system, double gravitational_constant, Unknown unknown = Unknown::point_masses);

  [[nodiscard]] const Snapshot& system() const { return system_; }
  [[nodiscard]] const Particles& particles() const { return system_.particles; }
  [[nodiscard]] const MassTree& tree() const { return tree_; }
  /// Every component has at least one particle.
  [[nodiscard]] const std::vector<FoundComponent>& components() const { return components_; }
  [[nodiscard]] const FoundComponent& component_of(std::size_t index) const {
    return components_[component_indices_[index]];
  }

 private:
  void find_components();
  void refine_small_clumps(std::span<const MassTree::Point* const> species, std::size_t first);
  void classify_by_masses();
  void classify_by_binaries();
  void classify_by_central_bodies();
  void classify_by_count();
  void split_off(std::span<const std::uint32_t> members, Nature nature);
  void measure(FoundComponent& component) const;

  const Snapshot& system_;
  double gravitational_constant_;
  MassTree tree_;
  std::vector<FoundComponent> components_;
  std::vector<std::uint32_t> component_indices_;  ///< The index of each particle's component.
};

/// Describes a component's particles for the user, as in "point masses with binaries among them".
std::string_view describe_nature(Nature nature);

}  // namespace polyglow
