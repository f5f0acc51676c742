// What acts on the particles besides their own gravity. Everything is in the input's units and frame.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "compute/model/physics/potential_grid.hpp"

namespace polyglow {

enum class FieldModel : std::uint8_t { uniform, point_mass, hernquist, nfw, miyamoto_nagai, sampled };
inline constexpr std::array<std::string_view, 6> field_model_names{"uniform", "point-mass",     "hernquist",
                                                                   "nfw",     "miyamoto-nagai", "sampled"};
/// A few numbers give each of these models, so options and panels can make them.
inline constexpr auto analytic_field_names = std::span(field_model_names).first<5>();

constexpr std::string_view name_of(FieldModel model) {
  return field_model_names.at(static_cast<std::size_t>(model));
}

/// A fixed potential.
struct ExternalField {
  FieldModel model = FieldModel::uniform;
  glm::dvec3 acceleration{0};  ///< Only a uniform field has this.
  glm::dvec3 position{0};
  double mass = 0;    ///< For NFW, it is 4 pi times the scale density times the radius cubed.
  double radius = 0;  ///< It is the scale length, or a point mass's Plummer softening.
  double height = 0;  ///< It is the scale height of a disk, which lies in the xy plane.
  std::shared_ptr<const PotentialGrid> grid{};  ///< Only a sampled field has this.

  /// Grids are compared by their contents.
  bool operator==(const ExternalField& other) const;
};

enum class Shape : std::uint8_t { sphere, plane };
inline constexpr std::array<std::string_view, 2> shape_names{"sphere", "plane"};

constexpr std::string_view name_of(Shape shape) {
  return shape_names.at(static_cast<std::size_t>(shape));
}

/// A fixed surface with no friction. Particles stay outside a sphere, and on the side of a plane's normal.
struct Obstacle {
  Shape shape = Shape::sphere;
  glm::dvec3 position{0};
  double radius = 1;
  glm::dvec3 normal{0, 0, 1};
  double restitution = 1;  ///< A bounce keeps this fraction of the normal speed.

  bool operator==(const Obstacle&) const = default;
};

/// Emits every particle again once in each period, in the order of the input.
struct Nozzle {
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  double spread = 0;  ///< A random velocity of up to this speed is added to each particle.
  double period = 1;

  bool operator==(const Nozzle&) const = default;
};

/// Refers to one number or vector of a field, an obstacle or a nozzle, which must outlive it. Scenes, options
/// and panels all read and write those objects through their properties.
struct Property {
  enum class Range : std::uint8_t { any, positive, not_negative, fraction, direction };

  std::string_view key;
  std::span<double> values;
  Range range;
  bool required;
  const char* help;

  /// Returns null if the value is in range, and otherwise words that complete "it must be ...".
  [[nodiscard]] const char* fault() const;
};
/// Returns the properties that the model or the shape uses.
std::vector<Property> properties_of(ExternalField& field);
std::vector<Property> properties_of(Obstacle& obstacle);
std::vector<Property> properties_of(Nozzle& nozzle);

/// A named parameter of a user's force, and the ends of its slider.
struct ForceParameter {
  std::string name;
  double value = 0;
  double low = 0;
  double high = 1;

  bool operator==(const ForceParameter&) const = default;
};

/// OpenCL C that defines acceleration(). docs/physics.md describes it.
struct UserForce {
  std::string file;  ///< The code came from this file. It is empty for code that a scene holds.
  std::string code;
  std::vector<ForceParameter> parameters{};

  bool operator==(const UserForce&) const = default;
};

inline constexpr std::size_t most_fields = 16;
inline constexpr std::size_t most_obstacles = 16;
inline constexpr std::size_t most_force_parameters = 32;
inline constexpr std::size_t longest_force_code = std::size_t{1} << 20U;

struct ExternalForces {
  std::vector<ExternalField> fields{};
  std::vector<Obstacle> obstacles{};
  std::optional<Nozzle> nozzle{};
  std::optional<UserForce> force{};

  [[nodiscard]] bool empty() const { return *this == ExternalForces(); }
  /// Whether the total energy should stay the same.
  [[nodiscard]] bool conservative() const;
  bool operator==(const ExternalForces&) const = default;
};

/// Returns the sum of the fields in double precision, which is the reference for the kernels. A uniform
/// field's potential is 0 at the origin, and a point mass with no softening exerts nothing at its own
/// position.
Force field_force(const std::vector<ExternalField>& fields, glm::dvec3 position,
                  double gravitational_constant);

/// Whether the name can be that of a force's parameter, which becomes a member of a struct in OpenCL C.
bool is_force_parameter_name(std::string_view name);
/// Makes a parameter whose slider goes from 0 to twice the value.
ForceParameter make_force_parameter(std::string name, double value);

/// Throws InputError for the first value that is out of range.
void check_external_forces(const ExternalForces& external_forces);

/// Throws InputError if their effect cannot be undone by running backwards.
void check_reversible(const ExternalForces& external_forces);

}  // namespace polyglow
