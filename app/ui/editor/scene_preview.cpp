#include "app/ui/editor/scene_preview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/io/formats/snapshot_file.hpp"
#include "compute/model/generators/file_body.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr std::size_t most_preview_particles = 3000;

double luminous_radius(const Particles& sample) {
  std::vector<glm::dvec3> all;
  std::vector<glm::dvec3> luminous;
  for (const Particle& particle : sample) {
    all.push_back(particle.position);
    if (particle.component.type != ParticleType::halo) luminous.push_back(particle.position);
  }
  return enclosing_radius(luminous.empty() ? all : luminous, median(all), 0.5);
}

/// A scene that is recentred has its paths drawn in the frame of its centre of mass.
void remove_drift(std::vector<PartPlacement>& parts) {
  double mass = 0;
  glm::dvec3 momentum(0);
  for (const PartPlacement& part : parts) {
    const double own = part.full.is_source() ? *part.full.mass : 0;
    mass += own;
    momentum += own * (part.velocity + part.drift);
  }
  for (PartPlacement& part : parts) part.velocity -= mass > 0 ? momentum / mass : momentum;
}

}  // namespace

std::vector<glm::dvec3> ScenePreview::outline() const {
  std::vector<glm::dvec3> points;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const PreviewPart& part = parts[k];
    const glm::dvec3 middle =
        part.placement.position +
        (scene.parts[k].model == Model::file
             ? scene.parts[k].rotation * median(sample({*part.sample}, &Particle::position, 256))
             : glm::dvec3(0));
    points.insert(points.end(), {middle - 2 * part.size, middle + 2 * part.size});
    // A path that leaves for good would make everything else tiny.
    points.insert(points.end(), part.path.begin(), part.path.begin() + std::ssize(part.path) / 2);
  }
  for (const ExternalField& field : scene.preferences.external_forces.fields)
    points.push_back(field.position);
  for (const Obstacle& obstacle : scene.preferences.external_forces.obstacles)
    points.push_back(obstacle.position);
  return points;
}

double ScenePreview::size() const {
  double reach = 0;
  for (const PreviewPart& part : parts)
    reach = std::max(reach, glm::length(part.placement.position) + part.size);
  return reach > 0 ? round_to_two_digits(reach) : 1;
}

Loaded PreviewMaker::read_sample(const std::filesystem::path& path, const ReadOptions& options) {
  const std::pair key(path, options.columns);
  if (const auto known = files_.find(key); known != files_.end()) return known->second;
  Loaded loaded = read_snapshot(path, options);
  const Particle whole = as_one_body(loaded.snapshot);
  const std::vector<std::size_t> rows = spread_indices(loaded.snapshot.count(), most_preview_particles);
  loaded.snapshot = rows_of(std::move(loaded.snapshot), rows);
  // Orbits depend on the mass, the centre and the velocity of the whole.
  const Particle part = as_one_body(loaded.snapshot);
  for (Particle& particle : loaded.snapshot.particles) {
    particle.mass =
        whole.mass * (part.mass > 0 ? particle.mass / part.mass : 1 / static_cast<double>(rows.size()));
    particle.position += whole.position - part.position;
    particle.velocity += whole.velocity - part.velocity;
  }
  return files_[key] = std::move(loaded);
}

std::shared_ptr<const Particles> PreviewMaker::sample_of(const ScenePart& full, std::size_t count) {
  ScenePart shape = full;
  shape.mass_function = MassFunction::equal;
  shape.binary_fraction = 0;
  shape.tracers = false;
  Particles particles(std::min(count, most_preview_particles));
  std::string key = fmt::format("{} {}", static_cast<int>(shape.model), particles.size());
  for (const PartKey& own : part_keys()) key += fmt::format(" {}", (shape.*own.member).value_or(0));
  if (samples_.size() > 4 * group_count) samples_.clear();
  std::shared_ptr<const Particles>& known = samples_[key];
  if (known) return known;
  Random random(1);
  if (shape.generated()) draw_part(shape, {}, {}, 0, random, {particles});
  return known = std::make_shared<const Particles>(std::move(particles));
}

ScenePreview PreviewMaker::make(const SceneText& source) {
  LoadedScene loaded = parse_scene(source, std::bind_front(&PreviewMaker::read_sample, this));
  ScenePreview preview{std::move(loaded.scene)};
  Scene& scene = preview.scene;
  if (scene.is_lattice()) return preview;
  if (loaded.inputs.size() == 1 && !std::filesystem::is_directory(loaded.inputs.front())) {
    // A snapshot that the scene takes as it is looks like a component.
    const Snapshot file = read_sample(loaded.inputs.front(), {.columns = loaded.columns}).snapshot;
    scene.setting.units = file.units;
    scene.setting.gravitational_constant = file.gravitational_constant;
    scene.parts.push_back({.model = Model::file, .file = file});
  }
  check_external_forces(scene.preferences.external_forces);
  const std::vector<PartPlacement> placements = place_parts(scene);
  std::vector<PartPlacement> moving = placements;
  if (scene.recentred) remove_drift(moving);
  std::vector<std::vector<glm::dvec3>> paths = predict_paths(scene, moving);
  const std::vector<std::size_t> counts = scene.part_counts();
  for (std::size_t k = 0; k < placements.size(); ++k) {
    const ScenePart& part = scene.parts[k];
    const auto particles = part.model == Model::file ? std::make_shared<const Particles>(part.file.particles)
                                                     : sample_of(placements[k].full, counts[k]);
    preview.parts.push_back({placements[k], particles, particles->empty() ? 0 : luminous_radius(*particles),
                             std::move(paths[k])});
  }
  return preview;
}

}  // namespace polyglow
