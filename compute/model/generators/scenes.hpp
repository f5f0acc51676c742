// A scene describes a system that is put together from parts.
#pragma once

#include <glm/mat3x3.hpp>

#include "compute/model/cosmology/box_request.hpp"
#include "compute/model/cosmology/linear_spectrum.hpp"
#include "compute/model/generators/orbit.hpp"
#include "compute/model/parameters.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

inline constexpr std::size_t default_scene_count = 32768;

enum class Model : std::uint8_t { plummer, galaxy, sphere, point, file, hernquist, ring, box };

/// The spectrum of the model `box`, as a scene states it.
struct SpectrumRequest {
  std::optional<double> omega_baryon{};
  std::optional<double> sigma_8{};  ///< Without this, a table of powers keeps its own.
  double spectral_index = SpectrumShape().spectral_index;
  std::optional<LinearSpectrum> table{};  ///< Without one, the built-in transfer function is used.
};

/// One generated model, point mass or file within a scene. Its values are in the scene's units.
struct ScenePart {
  Model model = Model::plummer;
  std::optional<std::size_t> count{};  ///< If it is empty, the part gets a share of the scene's count.
  double share = 1;
  std::optional<double> mass{};
  std::optional<double> radius{};
  double virial_ratio = 0;  ///< Only a uniform sphere uses it.
  Snapshot file{};
  glm::dmat3 rotation{1};
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  std::optional<ParticleType> type{};
  std::optional<double> softening{};
  bool tracers = false;          ///< Its particles move as those of the model would, and have no mass.
  double inner_radius = 0;       ///< Only a ring uses it.
  std::optional<Orbit> orbit{};  ///< Its orbit about the first part.
  SpectrumRequest spectrum{};    ///< Only a box uses it.

  [[nodiscard]] bool generated() const { return model != Model::file && model != Model::point; }
  /// Returns whether its particles are sources of gravity.
  [[nodiscard]] bool is_source() const { return !tracers && model != Model::ring && mass != 0; }
  /// Returns whether it takes a share of the scene's count.
  [[nodiscard]] bool shares() const { return generated() && !count; }
};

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
