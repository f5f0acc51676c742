#include "compute/model/physics/external_forces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <tuple>

#include "compute/model/input_error.hpp"
#include "compute/model/physics/field_potentials.hpp"

namespace polyglow {
namespace {

using Range = Property::Range;

std::span<double> numbers_of(double& value) {
  return {&value, 1};
}

std::span<double> numbers_of(glm::dvec3& vector) {
  return {glm::value_ptr(vector), 3};
}

void check_properties(auto object, std::string_view name) {
  for (const Property& property : properties_of(object)) {
    if (const char* wanted = property.fault())
      throw InputError(fmt::format("the {} of {} must be {}", property.key, name, wanted));
  }
}

}  // namespace

const char* Property::fault() const {
  if (!std::ranges::all_of(values, [](double own) { return std::isfinite(own); })) return "finite";
  const double value = values.front();
  switch (range) {
    case Range::positive:
      return std::ranges::min(values) > 0 ? nullptr : "above 0";
    case Range::not_negative:
      return value >= 0 ? nullptr : "0 or more";
    case Range::fraction:
      return value >= 0 && value <= 1 ? nullptr : "from 0 to 1";
    case Range::direction:
      return std::isnormal(glm::length(glm::make_vec3(values.data()))) ? nullptr : "a direction";
    default:
      return nullptr;
  }
}

std::vector<Property> properties_of(ExternalField& field) {
  if (field.model == FieldModel::uniform)
    return {{"acceleration", numbers_of(field.acceleration), Range::any, true,
             "The acceleration, which is the same everywhere"}};
  const Property centre{"position", numbers_of(field.position), Range::any, false,
                        "The position of its centre"};
  if (field.model == FieldModel::sampled) return {centre};
  if (field.model == FieldModel::milky_way)
    return {{"mass", numbers_of(field.mass), Range::not_negative, false,
             "The mass of its disk, with which the rest is scaled. 0 takes the real one"},
            {"radius", numbers_of(field.radius), Range::not_negative, false,
             "The scale length of its disk, with which the rest is scaled. 0 takes the real one"},
            centre};
  const bool point = field.model == FieldModel::point_mass;
  const bool bar = field.model == FieldModel::bar;
  const bool logarithmic = field.model == FieldModel::logarithmic;
  const bool triaxial = field.model == FieldModel::triaxial_nfw;
  std::vector<Property> properties{
      logarithmic ? Property{"speed", numbers_of(field.speed), Range::positive, true,
                             "The circular speed far outside the core"}
                  : Property{"mass", numbers_of(field.mass), Range::positive, true,
                             field.model == FieldModel::nfw || triaxial
                                 ? "4 pi times the scale density and the cube of the radius"
                                 : "The total mass"},
      {"radius", numbers_of(field.radius), point ? Range::not_negative : Range::positive, !point,
       point         ? "Its Plummer softening"
       : bar         ? "Half of its length"
       : logarithmic ? "The radius of its core"
                     : "Its scale length"}};
  if (bar)
    properties.push_back({"width", numbers_of(field.width), Range::not_negative, false,
                          "Its scale length across its long axis"});
  if (bar || field.model == FieldModel::miyamoto_nagai)
    properties.push_back(
        {"height", numbers_of(field.height), Range::positive, true, "Its scale height, along z"});
  if (logarithmic || triaxial)
    properties.push_back({"axes", numbers_of(field.axes), Range::positive, triaxial,
                          "The factors by which its potential is stretched along x, y and z"});
  if (logarithmic || triaxial || bar)
    properties.push_back({"angle", numbers_of(field.angle), Range::any, false,
                          "The degrees by which it is turned about z, at time 0"});
  if (bar)
    properties.push_back({"pattern_speed", numbers_of(field.pattern_speed), Range::any, false,
                          "The radians by which it turns about z in a unit of time"});
  properties.push_back(centre);
  return properties;
}

std::vector<Property> properties_of(Obstacle& obstacle) {
  const bool sphere = obstacle.shape == Shape::sphere;
  return {{"position", numbers_of(obstacle.position), Range::any, false,
           sphere ? "The position of its centre" : "Any point on the plane"},
          sphere ? Property{"radius", numbers_of(obstacle.radius), Range::positive, true,
                            "Particles stay outside this radius"}
                 : Property{"normal", numbers_of(obstacle.normal), Range::direction, false,
                            "Particles stay on this side"},
          {"restitution", numbers_of(obstacle.restitution), Range::fraction, false,
           "The fraction of the normal speed that a bounce keeps"}};
}

std::vector<Property> properties_of(Nozzle& nozzle) {
  return {
      {"position", numbers_of(nozzle.position), Range::any, false, "Where particles come out"},
      {"velocity", numbers_of(nozzle.velocity), Range::any, false, "The velocity with which they come out"},
      {"spread", numbers_of(nozzle.spread), Range::not_negative, false,
       "The largest random speed that is added"},
      {"period", numbers_of(nozzle.period), Range::positive, true,
       "The time between two emissions of a particle"}};
}

bool ExternalForces::conservative() const {
  return !nozzle && !force &&
         std::ranges::all_of(fields, [](const ExternalField& field) { return field.pattern_speed == 0; }) &&
         std::ranges::all_of(obstacles, [](const Obstacle& obstacle) { return obstacle.restitution == 1; });
}

bool is_force_parameter_name(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !name.empty() && name.size() <= 40 && is_letter(name.front()) &&
         std::ranges::all_of(name,
                             [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); });
}

ForceParameter make_force_parameter(std::string name, double value) {
  return {std::move(name), value, std::min(2 * value, 0.0), value == 0 ? 1 : std::max(2 * value, 0.0)};
}

void check_external_forces(const ExternalForces& external_forces) {
  const auto& [fields, obstacles, nozzle, force] = external_forces;
  if (elementary_fields(fields).size() > most_fields || obstacles.size() > most_obstacles ||
      (force && force->parameters.size() > most_force_parameters))
    throw InputError(
        fmt::format("there can be up to {} fields, of which a Milky Way is four, {} obstacles and {} "
                    "parameters; use fewer",
                    most_fields, most_obstacles, most_force_parameters));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    check_properties(fields[i], fmt::format("field {}", i + 1));
    if ((fields[i].model == FieldModel::sampled) != (fields[i].grid != nullptr))
      throw InputError(
          fmt::format("field {} must have samples if, and only if, it is sampled. They come from Python, "
                      "from the library, or from an HDF5 input that a run with them wrote",
                      i + 1));
  }
  for (std::size_t i = 0; i < obstacles.size(); ++i)
    check_properties(obstacles[i], fmt::format("obstacle {}", i + 1));
  if (nozzle) check_properties(*nozzle, "the nozzle");
  if (force && !std::ranges::all_of(force->parameters, is_force_parameter_name, &ForceParameter::name))
    throw InputError("a parameter's name must be a letter, and then letters, digits or _");
}

bool ExternalField::operator==(const ExternalField& other) const {
  const auto values = [](const ExternalField& own) {
    return std::tuple(own.model, own.mass, own.radius, own.height, own.position, own.acceleration,
                      own.grid ? own.grid->digest() : 0, own.speed, own.axes, own.width, own.angle,
                      own.pattern_speed);
  };
  return values(*this) == values(other);
}

void check_reversible(const ExternalForces& external_forces) {
  if (!ExternalForces{.obstacles = external_forces.obstacles, .nozzle = external_forces.nozzle}
           .conservative())
    throw InputError(
        "a run cannot go backwards through a nozzle or an inelastic bounce, which forget where particles "
        "came "
        "from; remove those, or give a later time");
}

}  // namespace polyglow
