// A system put together from parts.
#pragma once

#include <glm/mat3x3.hpp>

#include "compute/model/generators/orbit.hpp"
#include "compute/model/parameters.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

inline constexpr std::size_t default_scene_count = 32768;

enum class Model : std::uint8_t { plummer, galaxy, sphere, point, file, hernquist, ring };

/// In the scene's units.
struct ScenePart {
  Model model = Model::plummer;
  std::optional<std::size_t> count{};  ///< Without one, it has a share of the scene's count.
  double share = 1;
  std::optional<double> mass{};
  std::optional<double> radius{};
  double virial_ratio = 0;  ///< Of a sphere.
  Snapshot file{};
  glm::dmat3 rotation{1};
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  std::optional<ParticleType> type{};
  std::optional<double> softening{};
  bool tracers = false;          ///< Its particles move as those of the model would, and have no mass.
  double inner_radius = 0;       ///< Of a ring.
  std::optional<Orbit> orbit{};  ///< About the first part.

  [[nodiscard]] bool generated() const { return model != Model::file && model != Model::point; }
  [[nodiscard]] bool pulls() const { return !tracers && model != Model::ring && mass != 0; }
  [[nodiscard]] bool shares() const { return generated() && !count; }
};

struct Scene {
  std::vector<ScenePart> parts;  ///< At most group_count: each is a group.
  std::size_t count = default_scene_count;
  std::uint64_t seed = 1;
  Preferences preferences{};
  Snapshot setting{};                                  ///< All but the particles.
  std::optional<double> run_gravitational_constant{};  ///< For the run, once the particles are made.
  bool recentred = false;  ///< The centre of mass is brought to rest at the origin.

  [[nodiscard]] std::vector<std::size_t> part_counts() const;
  /// With the parts that have counts of their own.
  [[nodiscard]] std::size_t total_count() const;
  [[nodiscard]] std::size_t massive_count() const;
  /// Whether a list of softenings counts, if its particles get one.
  [[nodiscard]] bool has_own_softenings() const;
};

/// Particles from files keep their ids, and the others are numbered after the largest of those.
Snapshot build_scene(Scene scene);

}  // namespace polyglow
