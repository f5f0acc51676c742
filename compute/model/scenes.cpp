#include "compute/model/scenes.hpp"

#include <algorithm>

#include "compute/model/generators.hpp"

namespace polyglow {
namespace {

/// The least that any part asks for.
std::optional<double> suggested_softening(const Scene& scene, const std::vector<std::size_t>& counts) {
  std::vector<double> asked;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ScenePart& part = scene.parts[i];
    if (const auto own = stated_softening(part.file)) asked.push_back(*own);
    if (part.model != Model::galaxy || counts[i] == 0) continue;
    asked.push_back(round_to_two_digits(
        part.radius.value_or(1) * std::min(0.08 * std::cbrt(20000 / static_cast<double>(counts[i])), 0.2)));
  }
  return asked.empty() ? std::nullopt : std::optional(*std::min_element(asked.begin(), asked.end()));
}

Particles generate(const ScenePart& part, std::size_t count, const Snapshot& setting, Random& random) {
  if (part.model == Model::point) return {{.mass = part.mass.value_or(1)}};
  const double own_mass = part.model == Model::galaxy ? galaxy_mass : 1;
  const double own_radius = part.model == Model::plummer ? plummer_radius : 1;
  const double mass = part.mass.value_or(own_mass) / own_mass;
  const double length = part.radius.value_or(own_radius) / own_radius;
  const double speed = std::sqrt(setting.gravitational_constant * mass / length);
  Particles particles = part.model == Model::plummer ? make_plummer(count, random)
                        : part.model == Model::sphere
                            ? make_sphere(count, part.virial_ratio, random)
                            : make_galaxy(count, setting.softening.value_or(0) / length, random);
  for (Particle& particle : particles) {
    particle.mass *= mass;
    particle.position *= length;
    particle.velocity *= speed;
  }
  return particles;
}

std::uint64_t first_free_id(const Scene& scene) {
  std::uint64_t free = 0;
  for (const ScenePart& part : scene.parts) {
    for (const Particle& particle : part.file.particles) {
      if (particle.id >= 0) free = std::max(free, static_cast<std::uint64_t>(particle.id) + 1);
    }
  }
  return free;
}

}  // namespace

std::vector<std::size_t> Scene::part_counts() const {
  double shares = 0;
  for (const ScenePart& part : parts) shares += part.shares() ? part.share : 0;
  std::vector<std::size_t> counts;
  double shared = 0;
  std::size_t dealt = 0;
  for (const ScenePart& part : parts) {
    if (part.shares()) {
      shared += part.share;
      const auto end = static_cast<std::size_t>(std::round(shared / shares * static_cast<double>(count)));
      counts.push_back(end - dealt);
      dealt = end;
    } else {
      counts.push_back(part.model == Model::file ? part.file.particles.size() : part.count.value_or(1));
    }
  }
  return counts;
}

std::size_t Scene::total_count() const {
  std::size_t total = 0;
  for (const std::size_t own : part_counts()) total += own;
  return total;
}

Snapshot build_scene(Scene scene) {
  const std::vector<std::size_t> counts = scene.part_counts();
  const std::size_t total = scene.total_count();
  Snapshot whole = scene.setting;
  if (!whole.softening) whole.softening = suggested_softening(scene, counts);
  Random random(scene.seed);
  std::uint64_t id = first_free_id(scene);
  for (std::size_t group = 0; group < counts.size(); ++group) {
    ScenePart& part = scene.parts[group];
    const bool loaded = part.model == Model::file;
    Particles particles =
        loaded ? std::move(part.file.particles) : generate(part, counts[group], whole, random);
    for (Particle& particle : particles) {
      if (!loaded) particle.id = static_cast<std::int64_t>(id++);
      particle.position = part.rotation * particle.position + part.position;
      particle.velocity = part.rotation * particle.velocity + part.velocity;
      particle.component = {part.type.value_or(particle.component.type), static_cast<std::uint8_t>(group)};
    }
    whole.unsigned_ids = whole.unsigned_ids || part.file.unsigned_ids;
    if (!part.file.softenings.empty()) {
      whole.softenings.resize(whole.particles.size());
      whole.softenings.insert(whole.softenings.end(), part.file.softenings.begin(),
                              part.file.softenings.end());
    }
    if (particles.size() == total) {
      whole.particles = std::move(particles);
    } else {
      whole.particles.reserve(total);
      whole.particles.insert(whole.particles.end(), particles.begin(), particles.end());
    }
  }
  if (!whole.softenings.empty()) whole.softenings.resize(total);
  return whole;
}

}  // namespace polyglow
