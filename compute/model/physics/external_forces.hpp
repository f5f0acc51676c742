// What acts on the particles besides their own gravity. Everything is in the input's units and frame.
#pragma once

#include <algorithm>
#include <glm/trigonometric.hpp>
#include <memory>
#include <span>
#include <string>

#include "compute/model/physics/potential_grid.hpp"

namespace polyglow {

enum class FieldModel : std::uint8_t {
  uniform,
  point_mass,
  hernquist,
  nfw,
  miyamoto_nagai,
  sampled,
  logarithmic,
  triaxial_nfw,
  bar,
  milky_way
};
inline constexpr std::array<std::string_view, 10> field_model_names{
    "uniform", "point-mass",  "hernquist",    "nfw", "miyamoto-nagai",
    "sampled", "logarithmic", "triaxial-nfw", "bar", "milky-way"};
/// A few numbers give each of these models, so options and panels can make them.
inline constexpr std::array<std::string_view, 9> analytic_field_names{
    "uniform",     "point-mass",   "hernquist", "nfw",      "miyamoto-nagai",
    "logarithmic", "triaxial-nfw", "bar",       "milky-way"};

constexpr FieldModel field_model_named(std::string_view name) {
  return static_cast<FieldModel>(std::ranges::find(field_model_names, name) - field_model_names.begin());
}

constexpr std::string_view name_of(FieldModel model) {
  return field_model_names.at(static_cast<std::size_t>(model));
}

/// A potential that the particles do not change. docs/physics.md has the formulae.
struct ExternalField {
  FieldModel model = FieldModel::uniform;
  glm::dvec3 acceleration{0};  ///< Only a uniform field has this.
  glm::dvec3 position{0};
  double mass = 0;    ///< For NFW, it is 4 pi times the scale density times the radius cubed.
  double radius = 0;  ///< It is the scale length, or a point mass's Plummer softening.
  double height = 0;  ///< It is the scale height of a disk, which lies in the xy plane.
  std::shared_ptr<const PotentialGrid> grid{};  ///< Only a sampled field has this.

  double speed = 0;          ///< It is the circular speed far out in a logarithmic halo.
  glm::dvec3 axes{1};        ///< A halo's potential is stretched by these factors.
  double width = 0;          ///< It is a bar's scale length across its long axis.
  double angle = 0;          ///< A halo or a bar is turned about z by this many degrees, at time 0.
  double pattern_speed = 0;  ///< A bar turns by this many radians in a unit of time.
  std::string name{};        ///< It is only a label.

  [[nodiscard]] double radians_at(double time) const { return glm::radians(angle) + pattern_speed * time; }
  /// Grids are compared by their contents, and names are not compared.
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

/// Whether the name can be that of a force's parameter, which becomes a member of a struct in OpenCL C.
bool is_force_parameter_name(std::string_view name);
/// Makes a parameter whose slider goes from 0 to twice the value.
ForceParameter make_force_parameter(std::string name, double value);

/// Throws InputError for the first value that is out of range.
void check_external_forces(const ExternalForces& external_forces);

/// Throws InputError if their effect cannot be undone by running backwards.
void check_reversible(const ExternalForces& external_forces);

}  // namespace polyglow
