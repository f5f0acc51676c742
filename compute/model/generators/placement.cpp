#include "compute/model/generators/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <optional>
#include <utility>

#include "compute/model/generators/file_body.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/physics/field_potentials.hpp"

namespace polyglow {
namespace {

/// The gravity between the parts as rigid spheres, and that of the fields at their centres.
class RigidGravity {
 public:
  RigidGravity(const Scene& scene, std::span<const PartPlacement> parts)
      : fields_(scene.preferences.external_forces.fields),
        constant_(scene.setting.gravitational_constant),
        mutual_(scene.preferences.self_gravity != false) {
    size_milky_way(fields_, scene.setting.units);
    for (const PartPlacement& part : parts) {
      const bool loaded = part.full.model == Model::file;
      const RadialProfile within =
          loaded ? measured_mass_profile(scene.parts[bodies_.size()].file) : mass_profile(part.full);
      double half = loaded ? 1e-30 : 1e-4 * *part.full.radius;
      while (within(half) < 0.5) half *= 1.02;
      bodies_.push_back({part.full.is_source() ? *part.full.mass : 0, within(0) >= 0.5 ? 0 : half, within});
    }
  }

  [[nodiscard]] double mass(std::size_t part) const { return bodies_[part].mass; }
  [[nodiscard]] glm::dvec3 centre_of_fields() const {
    const auto central = std::ranges::find_if(
        fields_, [](const ExternalField& field) { return field.model != FieldModel::uniform; });
    return central == fields_.end() ? glm::dvec3(0) : central->position;
  }
  [[nodiscard]] Force of_fields(glm::dvec3 position, double time = 0) const {
    return field_force(fields_, position, constant_, time);
  }

  /// Returns the attraction between two parts at that distance, for each unit of their masses. It is exact if
  /// one is a point, and otherwise that of the larger one, widened by the smaller.
  [[nodiscard]] double attraction(std::size_t a, std::size_t b, double distance) const {
    if (!mutual_ || distance == 0) return 0;
    const Body& larger = bodies_[bodies_[a].half_radius > bodies_[b].half_radius ? a : b];
    const double both = std::hypot(bodies_[a].half_radius, bodies_[b].half_radius);
    return constant_ * (both > 0 ? larger.within(distance * larger.half_radius / both) : 1) /
           (distance * distance);
  }

  [[nodiscard]] glm::dvec3 acceleration(std::size_t part, std::span<const glm::dvec3> positions,
                                        double time = 0) const {
    glm::dvec3 sum = of_fields(positions[part], time).acceleration;
    for (std::size_t other = 0; other < bodies_.size(); ++other) {
      const glm::dvec3 offset = positions[other] - positions[part];
      const double distance = glm::length(offset);
      if (distance > 0) sum += offset * (mass(other) * attraction(part, other, distance) / distance);
    }
    return sum;
  }

  /// Returns the potential of the relative motion of two parts, which is 0 when they are far apart.
  [[nodiscard]] double potential(std::size_t a, std::size_t b, double distance) const {
    // The integral of the attraction is taken over the inverse of the distance, in which that of points is
    // constant.
    constexpr int points = 4000;
    double sum = 0;
    for (int point = 0; point < points; ++point) {
      const double beyond = distance * points / (point + 0.5);
      sum += attraction(a, b, beyond) * beyond * beyond;
    }
    return -(mass(a) + mass(b)) * sum / (points * distance);
  }

 private:
  struct Body {
    double mass;
    double half_radius;
    RadialProfile within;
  };

  std::vector<ExternalField> fields_;
  double constant_;
  bool mutual_;
  std::vector<Body> bodies_;
};

/// Returns the direction in which an orbit crosses the line from its centre. With no inclination, it goes
/// anticlockwise about z.
glm::dvec3 direction_of_orbit(glm::dvec3 outward, double inclination) {
  const glm::dvec3 level = glm::cross(glm::dvec3(0, 0, 1), outward);
  const glm::dvec3 forward = glm::length(level) > 1e-9 ? glm::normalize(level) : glm::dvec3(0, 1, 0);
  return glm::angleAxis(glm::radians(inclination), outward) * forward;
}

double apocentre_of(const PassingOrbit& orbit) {
  return orbit.eccentricity < 1 ? *orbit.pericentre * (1 + orbit.eccentricity) / (1 - orbit.eccentricity)
                                : HUGE_VAL;
}

/// Returns the outward and the forward speed at a distance, on the way in. In the potential of a point, the
/// orbit is the conic of that eccentricity.
glm::dvec2 speeds_on(const PassingOrbit& orbit, double distance, const RadialProfile& potential) {
  const double nearest = *orbit.pericentre;
  const double farthest = std::max(apocentre_of(orbit), nearest * (1 + 1e-4));
  const double squared = orbit.eccentricity < 1 ? 2 * (potential(farthest) - potential(nearest)) /
                                                      (1 - std::pow(nearest / farthest, 2))
                                                : -(1 + orbit.eccentricity) * potential(nearest);
  const double forward = std::sqrt(squared) * nearest / distance;
  return {
      -std::sqrt(std::max(squared + 2 * (potential(nearest) - potential(distance)) - forward * forward, 0.0)),
      forward};
}

/// Moves a part to where its orbit can pass, if it is not there.
void bring_onto_orbit(const PassingOrbit& orbit, glm::dvec3 centre, std::size_t number, PartPlacement& part) {
  const double distance = glm::distance(part.centre(), centre);
  if (!orbit.pericentre && distance > 0) return;
  const double allowed =
      orbit.pericentre ? std::clamp(distance, *orbit.pericentre, apocentre_of(orbit)) : *part.full.radius;
  if (std::abs(distance - allowed) <= 1e-6 * allowed) return;
  part.fault = distance == 0
                   ? fmt::format("component {} is at the centre of its orbit; give it a position", number)
                   : fmt::format(
                         "component {} is {:.6g} from the centre of its orbit, whose {} is {:.6g}; move it, "
                         "or change the orbit",
                         number, distance, distance < allowed ? "pericentre" : "apocentre", allowed);
  part.position = centre - part.offset +
                  allowed * (distance > 0 ? (part.centre() - centre) / distance : glm::dvec3(1, 0, 0));
}

std::vector<glm::dvec3> positions_of(std::span<const PartPlacement> parts) {
  std::vector<glm::dvec3> positions;
  for (const PartPlacement& part : parts) positions.push_back(part.centre());
  return positions;
}

/// Returns the velocity of a part's passing orbit, relative to its centre.
glm::dvec3 passing_velocity(const ScenePart& part, std::size_t index, std::span<const glm::dvec3> positions,
                            const RigidGravity& gravity) {
  const glm::dvec3 centre = part.about ? positions[*part.about] : gravity.centre_of_fields();
  const double distance = glm::distance(positions[index], centre);
  const glm::dvec3 outward = (positions[index] - centre) / distance;
  glm::dvec2 speeds(0);
  if (part.passing->pericentre) {
    speeds = speeds_on(*part.passing, distance, [&](double radius) {
      return part.about ? gravity.potential(index, *part.about, radius)
                        : gravity.of_fields(centre + radius * outward).potential;
    });
  } else {
    const glm::dvec3 pull = gravity.acceleration(index, positions) -
                            (part.about ? gravity.acceleration(*part.about, positions) : glm::dvec3(0));
    speeds.y = std::sqrt(-distance * glm::dot(pull, outward));
  }
  if (!(speeds.y > 0))
    throw InputError(
        fmt::format("nothing holds component {} on such an orbit; give a mass to what it orbits{}", index + 1,
                    part.passing->eccentricity >= 1 && part.passing->pericentre && !part.about
                        ? ", or an eccentricity below 1"
                        : ""));
  return speeds.x * outward + speeds.y * direction_of_orbit(outward, part.passing->inclination);
}

/// Returns about the time in which a part's motion turns by a radian: the `quickest` such time of all that
/// pulls it, or else that of the strongest pull.
double time_to_turn(const RigidGravity& gravity, std::size_t part, std::span<const glm::dvec3> positions,
                    std::span<const glm::dvec3> velocities, bool quickest) {
  double shortest = HUGE_VAL;
  double strongest = 0;
  const auto consider = [&](double distance, double speed, double pull) {
    if (!(distance * pull > 0)) return;
    const double time = distance / std::hypot(speed, std::sqrt(pull * distance));
    if (quickest ? time < shortest : pull > strongest) shortest = time;
    strongest = std::max(strongest, pull);
  };
  consider(glm::distance(positions[part], gravity.centre_of_fields()), glm::length(velocities[part]),
           glm::length(gravity.of_fields(positions[part]).acceleration));
  for (std::size_t other = 0; other < positions.size(); ++other) {
    const double distance = glm::distance(positions[part], positions[other]);
    consider(distance, glm::distance(velocities[part], velocities[other]),
             gravity.mass(other) * gravity.attraction(part, other, distance));
  }
  return shortest;
}

}  // namespace

std::vector<PartPlacement> place_parts(const Scene& scene) {
  const std::vector<std::size_t> counts = scene.part_counts();
  std::vector<PartPlacement> all;
  for (const ScenePart& part : scene.parts) {
    const bool first = all.empty();
    PartPlacement own{with_defaults(part, counts[all.size()], scene.setting.units), part.position,
                      part.velocity};
    if (!first && part.model == Model::ring && !part.mass) own.full.mass = all.front().full.mass;
    if (part.model == Model::file) {
      const Particle body = as_one_body(part.file);
      own.offset = part.rotation * body.position;
      own.drift = part.rotation * body.velocity;
    }
    all.push_back(std::move(own));
  }
  const bool passing =
      std::ranges::any_of(scene.parts, [](const ScenePart& part) { return part.passing.has_value(); });
  const std::optional<RigidGravity> gravity =
      passing ? std::optional(RigidGravity(scene, all)) : std::nullopt;
  // A circular orbit depends on where all the parts are, so positions come first.
  std::vector<glm::dvec3> relative(all.size(), glm::dvec3(0));
  const auto follows = [&](std::size_t i) {
    return scene.parts[i].orbit || (i > 0 && scene.parts[i].model == Model::ring && !scene.parts[i].passing);
  };
  for (std::size_t i = 0; i < all.size(); ++i) {
    const ScenePart& part = scene.parts[i];
    if (part.passing)
      bring_onto_orbit(*part.passing, part.about ? all[*part.about].centre() : gravity->centre_of_fields(),
                       i + 1, all[i]);
    if (!follows(i)) continue;
    const PartPlacement& centre = all[part.about.value()];
    const double mass = *centre.full.mass + (part.is_source() ? *all[i].full.mass : 0);
    const Particle offset =
        part.orbit ? place_on(*part.orbit, scene.setting.gravitational_constant * mass) : Particle();
    all[i].position += centre.position + offset.position;
    relative[i] = offset.velocity;
  }
  const std::vector<glm::dvec3> positions = positions_of(all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const ScenePart& part = scene.parts[i];
    if (part.passing)
      relative[i] = passing_velocity(part, i, positions, *gravity) - all[i].drift +
                    (part.about ? all[*part.about].drift : glm::dvec3(0));
    if (part.passing || follows(i))
      all[i].velocity += (part.about ? all[*part.about].velocity : glm::dvec3(0)) + relative[i];
  }
  return all;
}

std::vector<std::vector<glm::dvec3>> predict_paths(const Scene& scene, std::span<const PartPlacement> parts) {
  const RigidGravity gravity(scene, parts);
  std::vector<glm::dvec3> positions = positions_of(parts);
  std::vector<glm::dvec3> velocities;
  std::vector<std::vector<glm::dvec3>> paths;
  for (const PartPlacement& part : parts) {
    velocities.push_back(part.velocity + part.drift);
    paths.push_back({part.centre()});
  }
  // A circular orbit takes 2 pi sqrt(2) of these times. Each path is drawn for as long as its own passage
  // takes.
  std::vector<double> durations;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double time = time_to_turn(gravity, i, positions, velocities, false);
    durations.push_back(std::isfinite(time) ? 9.5 * time : 0);
  }
  const auto kick = [&](double step, double time) {
    for (std::size_t i = 0; i < parts.size(); ++i)
      velocities[i] += step * gravity.acceleration(i, positions, time);
  };
  const std::size_t most_steps = std::min<std::size_t>(40'000, 3'000'000 / (parts.size() * parts.size() + 1));
  const double end = durations.empty() ? 0 : std::ranges::max(durations);
  double time = 0;
  for (std::size_t taken = 0; taken < most_steps && time < end; ++taken) {
    double step = end / 400;
    for (std::size_t i = 0; i < parts.size(); ++i)
      step = std::min(step, 0.1 * time_to_turn(gravity, i, positions, velocities, true));
    kick(step / 2, time);
    for (std::size_t i = 0; i < parts.size(); ++i) positions[i] += step * velocities[i];
    kick(step / 2, time += step);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (time <= durations[i]) paths[i].push_back(positions[i]);
    }
  }
  return paths;
}

}  // namespace polyglow
