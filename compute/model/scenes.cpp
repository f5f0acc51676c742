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
    if (part.softening) asked.push_back(*part.softening);
    if (part.model != Model::galaxy || counts[i] == 0) continue;
    asked.push_back(round_to_two_digits(
        part.radius.value_or(1) * std::min(0.08 * std::cbrt(20000 / static_cast<double>(counts[i])), 0.2)));
  }
  return asked.empty() ? std::nullopt : std::optional(*std::min_element(asked.begin(), asked.end()));
}

double mass_of(const ScenePart& part) {
  double mass = 0;
  for (const Particle& particle : part.file.particles) mass += particle.mass;
  return part.model == Model::file ? mass : part.mass.value_or(part.model == Model::galaxy ? galaxy_mass : 1);
}

Particles make_model(const ScenePart& part, std::size_t count, double softening, Random& random) {
  switch (part.model) {
    case Model::plummer:
      return make_plummer(count, random);
    case Model::sphere:
      return make_sphere(count, part.virial_ratio, random);
    case Model::hernquist:
      return make_hernquist(count, random);
    case Model::ring:
      return make_ring(count, part.inner_radius / part.radius.value_or(1), random);
    default:
      return make_galaxy(count, softening, random);
  }
}

Particles generate(const ScenePart& part, std::size_t count, const Snapshot& setting, Random& random) {
  if (part.model == Model::point) return {{.mass = part.mass.value_or(1)}};
  const double own_mass = part.model == Model::galaxy ? galaxy_mass : 1;
  const double own_radius = part.model == Model::plummer ? plummer_radius : 1;
  const double mass = part.mass.value_or(own_mass) / own_mass;
  const double length = part.radius.value_or(own_radius) / own_radius;
  const double speed = std::sqrt(setting.gravitational_constant * mass / length);
  Particles particles =
      make_model(part, count, part.softening.value_or(setting.softening.value_or(0)) / length, random);
  for (Particle& particle : particles) {
    particle.mass *= mass;
    particle.position *= length;
    particle.velocity *= speed;
  }
  return particles;
}

/// The parts' orbits become places and velocities, and each ring learns of the mass that it circles.
void place_parts(Scene& scene) {
  const ScenePart& first = scene.parts.front();
  const double central = mass_of(first);
  for (ScenePart& part : std::span(scene.parts).subspan(1)) {
    if (part.model == Model::ring && !part.mass) part.mass = central;
    if (!part.orbit && part.model != Model::ring) continue;
    const double mass = central + (part.pulls() ? mass_of(part) : 0);
    const Particle offset =
        part.orbit ? place_on(*part.orbit, scene.setting.gravitational_constant * mass) : Particle();
    part.position += first.position + offset.position;
    part.velocity += first.velocity + offset.velocity;
  }
}

/// For a part of `count` particles, which are the last so far. 0 stands for the common one.
void add_softenings(const ScenePart& part, std::size_t count, bool files_count, Snapshot& whole) {
  const Snapshot& file = part.file;
  const std::size_t first = whole.particles.size() - count;
  if (part.softening || (files_count && file.softening && !file.softenings.empty())) {
    whole.softenings.resize(first);
    whole.softenings.resize(first + count, part.softening ? *part.softening : *file.softening);
  } else if (files_count && !file.softenings.empty()) {
    whole.softenings.resize(first);
    whole.softenings.insert(whole.softenings.end(), file.softenings.begin(), file.softenings.end());
  }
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

std::size_t Scene::massive_count() const {
  const std::vector<std::size_t> counts = part_counts();
  std::size_t total = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].pulls())
      total += parts[i].model == Model::file ? count_massive(parts[i].file.particles) : counts[i];
  }
  return total;
}

bool Scene::has_own_softenings() const {
  return preferences.own_softenings.value_or(std::ranges::any_of(parts, [&](const ScenePart& part) {
    return part.softening || (!setting.softening && !part.file.softenings.empty());
  }));
}

Snapshot build_scene(Scene scene) {
  if (!scene.parts.empty()) place_parts(scene);
  const bool own = scene.has_own_softenings();
  // A scene's softening replaces those of its files.
  const bool files_count = !own || !scene.setting.softening || scene.preferences.own_softenings == true;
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
      if (!part.pulls()) particle.mass = 0;
      particle.position = part.rotation * particle.position + part.position;
      particle.velocity = part.rotation * particle.velocity + part.velocity;
      particle.component = {part.type.value_or(particle.component.type), static_cast<std::uint8_t>(group)};
    }
    whole.unsigned_ids = whole.unsigned_ids || part.file.unsigned_ids;
    if (particles.size() == total) {
      whole.particles = std::move(particles);
    } else {
      whole.particles.reserve(total);
      whole.particles.insert(whole.particles.end(), particles.begin(), particles.end());
    }
    add_softenings(part, counts[group], files_count, whole);
    if (!scene.setting.softening && part.file.kernel == SofteningKernel::spline)
      whole.kernel = part.file.kernel;
  }
  if (!whole.softenings.empty()) whole.softenings.resize(total);
  if (own && !whole.softenings.empty() && whole.softening > 0) {
    std::ranges::replace(whole.softenings, 0.0, *whole.softening);
    whole.softening.reset();
  }
  whole.kernel = scene.preferences.kernel.value_or(whole.kernel);
  if (scene.recentred) recentre(whole.particles);
  return whole;
}

}  // namespace polyglow
