#include "compute/model/physics/field_potentials.hpp"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

#include "compute/model/input_error.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {
namespace {

/// The mass and the scale length of the Milky Way's disk, in solar masses and kpc.
constexpr double milky_way_disk_mass = 6.8e10;
constexpr double milky_way_disk_length = 3;

/// Returns the force of a spherical field or a disk, at an offset from its centre, with G M = 1.
Force unit_force(const ExternalField& field, glm::dvec3 offset) {
  const double r = glm::length(offset);
  const glm::dvec3 inward = r > 0 ? -offset / r : glm::dvec3(0);
  if (field.model == FieldModel::hernquist)
    return {inward / std::pow(r + field.radius, 2), -1 / (r + field.radius)};
  if (field.model == FieldModel::nfw || field.model == FieldModel::triaxial_nfw) {
    if (r == 0) return {glm::dvec3(0), -1 / field.radius};
    const double x = r / field.radius;
    return {inward * (std::log1p(x) - x / (1 + x)) / (r * r), -std::log1p(x) / r};
  }
  const bool disk = field.model == FieldModel::miyamoto_nagai;
  const double thickness = std::hypot(offset.z, disk ? field.height : field.radius);
  const double vertical = thickness + (disk ? field.radius : 0);
  const double distance = std::hypot(offset.x, offset.y, vertical);
  if (distance == 0) return {};
  if (disk) offset.z *= vertical / thickness;
  return {-offset / std::pow(distance, 3), -1 / distance};
}

/// Returns the force of the softened needle of Long and Murali (1992, ApJ 397, 44) along x, with G M = 1.
Force needle_force(const ExternalField& bar, glm::dvec3 offset) {
  const double half = bar.radius;
  const double thickness = std::hypot(offset.z, bar.height);
  const double lift = bar.width + thickness;
  const double across = offset.y * offset.y + lift * lift;
  const double along = std::abs(offset.x);
  const double to_far_end = std::sqrt(across + std::pow(along + half, 2));
  const double to_near_end = std::sqrt(across + std::pow(along - half, 2));
  // It is the sum of those two distances less the needle's length, in a form that does not cancel.
  const double excess = across / (to_far_end + along + half) +
                        (along < half ? across / (to_near_end + half - along) : to_near_end + along - half);
  const double inverses = 1 / to_far_end + 1 / to_near_end;
  const glm::dvec3 gradient(
      std::copysign((along + half) / to_far_end + (along - half) / to_near_end, offset.x),
      offset.y * inverses, offset.z * lift / thickness * inverses);
  return {gradient * (-2 / (excess * (excess + 4 * half))), -std::log1p(4 * half / excess) / (2 * half)};
}

Force logarithmic_force(const ExternalField& halo, glm::dvec3 offset) {
  const double squared = glm::dot(offset, offset);
  const double core = halo.radius * halo.radius;
  return {-offset / (core + squared), std::log1p(squared / core) / 2};
}

Force force_of(const ExternalField& field, glm::dvec3 position, double gravitational_constant, double time) {
  if (field.model == FieldModel::uniform)
    return {field.acceleration, -glm::dot(field.acceleration, position)};
  if (field.model == FieldModel::milky_way)
    return field_force(elementary_fields({field}), position, gravitational_constant);
  if (field.grid) return field.grid->at(position - field.position);
  const double angle = field.radians_at(time);
  const glm::dmat3 turn(std::cos(angle), std::sin(angle), 0, -std::sin(angle), std::cos(angle), 0, 0, 0, 1);
  const glm::dvec3 offset = (position - field.position) * turn / field.axes;
  const bool logarithmic = field.model == FieldModel::logarithmic;
  const Force own = logarithmic                      ? logarithmic_force(field, offset)
                    : field.model == FieldModel::bar ? needle_force(field, offset)
                                                     : unit_force(field, offset);
  const double strength = logarithmic ? field.speed * field.speed : gravitational_constant * field.mass;
  return {strength * (turn * (own.acceleration / field.axes)), strength * own.potential};
}

}  // namespace

std::vector<ExternalField> elementary_fields(const std::vector<ExternalField>& fields) {
  std::vector<ExternalField> all;
  for (const ExternalField& field : fields) {
    if (field.model != FieldModel::milky_way) {
      all.push_back(field);
      continue;
    }
    // These are the values of the first MilkyWayPotential of gala (Price-Whelan 2017), whose disk is that of
    // Bovy (2015, ApJS 216, 29).
    const auto add = [&](FieldModel model, double suns, double kpc, double height_kpc = 0) {
      const double length = field.radius / milky_way_disk_length;
      all.push_back({.model = model,
                     .position = field.position,
                     .mass = suns * field.mass / milky_way_disk_mass,
                     .radius = kpc * length,
                     .height = height_kpc * length});
    };
    add(FieldModel::miyamoto_nagai, milky_way_disk_mass, milky_way_disk_length, 0.28);
    add(FieldModel::hernquist, 5e9, 1);
    add(FieldModel::hernquist, 1.71e9, 0.07);
    add(FieldModel::nfw, 5.4e11, 15.62);
  }
  return all;
}

void size_milky_way(std::vector<ExternalField>& fields, const std::optional<PhysicalUnits>& units) {
  for (ExternalField& field : fields) {
    if (field.model != FieldModel::milky_way || (field.mass > 0 && field.radius > 0)) continue;
    if (!units)
      throw InputError(
          "a milky-way field takes its size from the input's units, and this input has none; give it units, "
          "or give the field the mass and the radius of its disk");
    if (field.mass == 0) field.mass = milky_way_disk_mass * solar_mass / units->mass;
    if (field.radius == 0) field.radius = milky_way_disk_length * 1e3 * parsec / units->length;
  }
}

ExternalField field_of_size(FieldModel model, double size, double mass, double gravitational_constant,
                            bool has_units) {
  const double speed = std::sqrt(gravitational_constant * mass / size);
  switch (model) {
    case FieldModel::uniform:
      return {.acceleration = {0, 0, -round_to_two_digits(speed * speed / (4 * size))}};
    case FieldModel::point_mass:
      return {.model = model, .mass = mass, .radius = size / 10};
    case FieldModel::miyamoto_nagai:
      return {.model = model, .mass = mass, .radius = size, .height = size / 10};
    case FieldModel::logarithmic:
      return {.model = model, .radius = size, .speed = round_to_two_digits(speed)};
    case FieldModel::triaxial_nfw:
      return {.model = model, .mass = mass, .radius = size, .axes = {1, 0.9, 0.8}};
    case FieldModel::bar:
      return {.model = model,
              .mass = mass / 10,
              .radius = size,
              .height = size / 8,
              .width = size / 8,
              .pattern_speed = round_to_two_digits(speed / size)};
    case FieldModel::milky_way:
      if (has_units) return {.model = model};
      [[fallthrough]];
    default:
      return {.model = model, .mass = mass, .radius = size};
  }
}

Force field_force(const std::vector<ExternalField>& fields, glm::dvec3 position,
                  double gravitational_constant, double time) {
  Force sum;
  for (const ExternalField& field : fields) {
    const Force own = force_of(field, position, gravitational_constant, time);
    sum = {sum.acceleration + own.acceleration, sum.potential + own.potential};
  }
  return sum;
}

}  // namespace polyglow
