// One component of a scene, and the particles of its model.
#pragma once

#include <array>
#include <cstdint>
#include <glm/mat3x3.hpp>
#include <optional>
#include <span>
#include <string_view>

#include "compute/model/cosmology/linear_spectrum.hpp"
#include "compute/model/generators/orbit.hpp"
#include "compute/model/generators/stellar_population.hpp"
#include "compute/model/physics/external_forces.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

enum class Model : std::uint8_t {
  plummer,
  galaxy,
  sphere,
  point,
  hernquist,
  ring,
  box,
  king,
  nfw,
  disk,
  file
};
/// A part that is a file names no model.
inline constexpr std::array<std::string_view, 10> model_names{
    "plummer", "galaxy", "sphere", "point", "hernquist", "ring", "box", "king", "nfw", "disk"};

/// The spectrum of the model `box`, as a scene states it.
struct SpectrumRequest {
  std::optional<double> omega_baryon{};
  std::optional<double> sigma_8{};  ///< Without this, a table of powers keeps its own.
  double spectral_index = SpectrumShape().spectral_index;
  std::optional<LinearSpectrum> table{};  ///< Without one, the built-in transfer function is used.
};

/// An orbit that passes through a part's position, and so gives only its velocity.
struct PassingOrbit {
  std::optional<double> pericentre{};  ///< Without one, the orbit is circular.
  double eccentricity = 1;
  double inclination = 0;  ///< The degrees by which it is turned about the line from the centre.
};

/// One generated model, point mass or file within a scene. Its values are in the scene's units. part_keys()
/// describes the numbers that a model may have.
struct ScenePart {
  Model model = Model::plummer;
  std::optional<std::size_t> count{};  ///< If it is empty, the part gets a share of the scene's count.
  double share = 1;
  std::optional<double> mass{};
  std::optional<double> radius{};
  std::optional<double> virial_ratio{};
  std::optional<double> inner_radius{};
  std::optional<double> w0{};
  std::optional<double> concentration{};
  std::optional<double> disk_mass{};
  std::optional<double> bulge_mass{};
  std::optional<double> halo_mass{};
  std::optional<double> toomre_q{};
  MassFunction mass_function = MassFunction::equal;
  std::optional<double> least_mass{};
  std::optional<double> most_mass{};
  std::optional<double> binary_fraction{};
  std::optional<double> least_axis{};
  std::optional<double> most_axis{};
  Snapshot file{};
  glm::dmat3 rotation{1};
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  std::optional<ParticleType> type{};
  std::optional<double> softening{};
  bool tracers = false;  ///< Its particles move as those of the model would, and have no mass.
  /// It has at most one of these two orbits.
  std::optional<Orbit> orbit{};
  std::optional<PassingOrbit> passing{};
  std::optional<std::size_t> about =
      0;                       ///< The earlier part that it orbits. With none, it orbits in the fields.
  SpectrumRequest spectrum{};  ///< Only a box uses it.

  [[nodiscard]] bool generated() const { return model != Model::file && model != Model::point; }
  /// Returns whether its particles are sources of gravity.
  [[nodiscard]] bool is_source() const { return !tracers && model != Model::ring && mass != 0; }
  /// Returns whether it takes a share of the scene's count.
  [[nodiscard]] bool shares() const { return generated() && !count; }
  /// Returns whether its particles are single stars, and not samples of a smooth system.
  [[nodiscard]] bool has_stars() const { return mass_function != MassFunction::equal || binary_fraction > 0; }
  [[nodiscard]] bool has_galaxy_masses() const { return disk_mass || bulge_mass || halo_mass; }
};

/// One of the numbers that a part may have. Scenes are read, and the editor is drawn, from the table of
/// these.
struct PartKey {
  std::string_view key;
  std::optional<double> ScenePart::*member;
  const char* label;
  const char* help;
  double least;  ///< If it is negative, the number must be above 0.
  double most;
  bool (*applies)(const ScenePart&);
};

std::span<const PartKey> part_keys();

/// Whether a model may have one of those keys. The keys of a mass function and of binaries may stay while
/// those are turned off.
bool has_key(Model model, std::string_view key);

/// Collective. Returns the part with all the numbers that its model uses, given its count of particles. The
/// mass of stars that follow a mass function is the expected one.
ScenePart with_defaults(const ScenePart& part, std::size_t count, const std::optional<PhysicalUnits>& units);

/// Collective. Makes a generated part's particles, about the origin. `softening` is the one that a disk is
/// built for.
/// The model `disk` is in equilibrium with the fields.
void draw_part(const ScenePart& part, const Snapshot& setting, const std::vector<ExternalField>& fields,
               double softening, Random& random, const Portion& portion);

/// Returns the fraction of a part's mass that is within each radius. `part` must have its defaults. A file
/// counts as a point.
RadialProfile mass_profile(const ScenePart& part);

}  // namespace polyglow
