#include "compute/model/analysis/orbital_elements.hpp"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

namespace polyglow {

Orbit orbit_of(glm::dvec3 position, glm::dvec3 velocity, double gravitational_parameter) {
  const double distance = glm::length(position);
  const glm::dvec3 spin = glm::cross(position, velocity);
  const glm::dvec3 to_periapsis = glm::cross(velocity, spin) / gravitational_parameter - position / distance;
  const double e = glm::length(to_periapsis);
  const double inclination = std::atan2(std::hypot(spin.x, spin.y), spin.z);
  // An orbit in the xy plane has its node on +x.
  const double node = spin.x == 0 && spin.y == 0 ? 0 : std::atan2(spin.x, -spin.y);
  const glm::dvec3 ascending(std::cos(node), std::sin(node), 0);
  const glm::dvec3 beyond(-std::cos(inclination) * ascending.y, std::cos(inclination) * ascending.x,
                          std::sin(inclination));
  const auto longitude_of = [&](glm::dvec3 way) {
    return node + std::atan2(glm::dot(way, beyond), glm::dot(way, ascending));
  };
  const double periapsis = longitude_of(to_periapsis);
  const double true_anomaly = longitude_of(position) - periapsis;
  const double anomaly =
      std::atan2(std::sqrt(1 - e * e) * std::sin(true_anomaly), e + std::cos(true_anomaly));
  const auto degrees = [](double angle) { return std::fmod(glm::degrees(angle) + 1080, 360); };
  return {1 / (2 / distance - glm::dot(velocity, velocity) / gravitational_parameter),
          e,
          glm::degrees(inclination),
          degrees(node),
          degrees(periapsis),
          degrees(periapsis + anomaly - e * std::sin(anomaly))};
}

std::vector<std::size_t> bodies_with_orbits(const Snapshot& input) {
  constexpr std::size_t most = 64;
  const std::size_t massive = count_massive(input);
  if (massive == 0 || massive > most) return {};
  std::vector<std::size_t> indices;
  const std::size_t first = input.first();
  const bool all = input.count() <= most;
  for (std::size_t row = 0; row < input.particles.size(); ++row) {
    if (all || input.particles[row].mass > 0) indices.push_back(first + row);
  }
  return input.ranks().gather(indices);
}

std::vector<BodyOrbit> find_orbits(std::span<const std::size_t> indices, const Particles& bodies,
                                   double gravitational_constant) {
  std::vector<BodyOrbit> orbits;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    const Particle& body = bodies[k];
    std::optional<std::size_t> primary;
    double strongest = 0;
    for (std::size_t j = 0; j < bodies.size(); ++j) {
      const double mass = bodies[j].mass;
      if (mass == 0 || mass < body.mass || (mass == body.mass && j >= k)) continue;
      const double tide = (mass + body.mass) / std::pow(glm::distance(bodies[j].position, body.position), 3);
      if (primary && tide <= strongest) continue;
      primary = j;
      strongest = tide;
    }
    if (!primary) continue;
    const Particle& other = bodies[*primary];
    const double parameter = gravitational_constant * (body.mass + other.mass);
    const Orbit elements =
        orbit_of(body.position - other.position, body.velocity - other.velocity, parameter);
    orbits.push_back({indices[k], indices[*primary], elements,
                      2 * std::numbers::pi * std::sqrt(std::pow(elements.semi_major_axis, 3) / parameter)});
  }
  return orbits;
}

}  // namespace polyglow
