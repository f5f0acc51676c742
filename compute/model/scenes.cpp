#include "compute/model/scenes.hpp"

#include <algorithm>
#include <array>
#include <glm/gtc/quaternion.hpp>

#include "compute/model/generators.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {
namespace {

double galaxy_softening(std::size_t count) {
  return round_to_two_digits(std::min(0.08 * std::cbrt(20000 / static_cast<double>(count)), 0.2));
}

Snapshot plummer(std::size_t count, Random& random) {
  return {.particles = make_plummer(count, random)};
}

Snapshot galaxy(std::size_t count, Random& random) {
  const double softening = galaxy_softening(count);
  return {.particles = make_galaxy(count, softening, random), .softening = softening};
}

/// Two like galaxies on a parabolic orbit. Both spin with the orbit, which draws out long tails.
Snapshot collision(std::size_t count, Random& random) {
  constexpr double separation = 20;
  constexpr double pericentre = 3;
  const double speed = std::sqrt(4 * galaxy_mass / separation);
  const double across = speed * std::sqrt(pericentre / separation);
  const glm::dvec3 approach{-std::sqrt(speed * speed - across * across), across, 0};
  const std::array tilts{glm::angleAxis(glm::radians(15.0), glm::dvec3(1, 0, 0)),
                         glm::angleAxis(glm::radians(40.0), glm::dvec3(0.6, 0.8, 0))};

  const double softening = galaxy_softening((count + 1) / 2);
  Snapshot snapshot{.particles = {}, .softening = softening};
  snapshot.particles.reserve(count);
  for (std::uint8_t group = 0; group < 2; ++group) {
    const double side = group == 0 ? -0.5 : 0.5;
    for (Particle particle : make_galaxy((count + 1 - group) / 2, softening, random)) {
      particle.position = tilts.at(group) * particle.position + side * glm::dvec3(separation, 0, 0);
      particle.velocity = tilts.at(group) * particle.velocity + side * approach;
      particle.component.group = group;
      snapshot.particles.push_back(particle);
    }
  }
  return snapshot;
}

constexpr std::array scenes{Scene{"collision", collision}, Scene{"galaxy", galaxy},
                            Scene{"plummer", plummer}};

}  // namespace

std::span<const Scene> built_in_scenes() {
  return scenes;
}

std::optional<Snapshot> make_scene(std::string_view name, std::size_t count, std::uint64_t seed) {
  for (const Scene& scene : scenes) {
    if (scene.name != name) continue;
    Random random(seed);
    Snapshot snapshot = scene.build(count, random);
    std::int64_t id = 0;
    for (Particle& particle : snapshot.particles) particle.id = id++;
    return snapshot;
  }
  return std::nullopt;
}

}  // namespace polyglow
