#include "compute/model/generators/scenes.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "compute/model/cosmology/box.hpp"
#include "compute/model/file_fields.hpp"
#include "compute/model/generators/perturbed_lattice.hpp"
#include "compute/model/generators/placement.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/physics/field_potentials.hpp"

namespace polyglow {
namespace {

/// Returns a part's softening. There is none if it is left to the run's choice, or if the part's file has a
/// list.
std::optional<double> part_softening(const Scene& scene, const ScenePart& part, std::size_t count) {
  if (part.softening) return part.softening;
  if (scene.setting.softening) return scene.setting.softening;
  const bool has_disk = part.model == Model::galaxy || (part.model == Model::disk && !part.tracers);
  if (!has_disk || count == 0) return part.file.softening;
  return round_to_two_digits(part.radius.value_or(1) *
                             std::min(0.08 * std::cbrt(20000 / static_cast<double>(count)), 0.2));
}

/// Returns the entries `wanted` of one of a file's lists, from whichever ranks have read them.
template <typename Value>
std::vector<Value> rows_of_file(std::vector<Value> list, const Slice& slice, Share wanted) {
  return move_rows(slice.ranks(), std::move(list), slice.own(), wanted);
}

/// Returns each part's particles that are in this rank's slice, counted from the start of the part.
std::vector<Share> own_shares(const std::vector<std::size_t>& counts, const Slice& slice) {
  std::vector<Share> shares;
  Share part;
  for (const std::size_t count : counts) {
    part = {part.end(), count};
    const Share own = part.common_with(slice.own());
    shares.push_back({own.first - part.first, own.count});
  }
  return shares;
}

void generate(const ScenePart& part, const Scene& scene, Random& random, const Portion& portion) {
  if (part.model == Model::point) {
    std::ranges::fill(portion.particles, Particle{.mass = part.mass.value_or(1)});
    return;
  }
  if (part.model == Model::box)
    return draw_perturbed_lattice(scene.setting, *scene.setting.linear_spectrum,
                                  lattice_side(portion.whole_count), scene.seed, portion.first,
                                  portion.particles, *portion.ranks);
  draw_part(part, scene.setting, scene.preferences.external_forces.fields,
            part_softening(scene, part, portion.whole_count).value_or(0), random, portion);
}

LinearSpectrum spectrum_of(const SpectrumRequest& request, const Cosmology& cosmology) {
  if (request.table) return request.sigma_8 ? request.table->with_sigma_8(*request.sigma_8) : *request.table;
  SpectrumShape shape{.spectral_index = request.spectral_index};
  if (request.omega_baryon) shape.baryon_fraction = *request.omega_baryon / cosmology.omega_matter;
  if (shape.baryon_fraction > 0.5)
    throw InputError("the built-in transfer function needs an omega_baryon of at most half of omega_matter");
  shape.sigma_8 = request.sigma_8.value_or(shape.sigma_8);
  return built_in_spectrum(cosmology, shape);
}

void set_linear_spectrum(Scene& scene) {
  Snapshot& setting = scene.setting;
  const Cosmology& cosmology = setting.cosmology.value();
  if (!cosmology.reaches(std::max(setting.time, 1.0)))
    throw InputError(
        fmt::format("no universe with omega_matter {} and omega_lambda {} expands from a big bang to today",
                    cosmology.omega_matter, cosmology.omega_lambda));
  setting.linear_spectrum =
      std::make_shared<const LinearSpectrum>(spectrum_of(scene.parts.front().spectrum, cosmology));
}

/// Gives the system one softening if its parts agree, and otherwise a list. A scene's softening replaces
/// those of its files, but their lists are kept in case the user turns them on later.
void add_softenings(const Scene& scene, const std::vector<std::size_t>& counts, std::span<const Share> own,
                    Snapshot& system) {
  const bool files_first =
      !scene.setting.softening || scene.preferences.own_softenings == true || !scene.has_own_softenings();
  const auto has_list = [&](const ScenePart& part) {
    return files_first && !part.softening && !part.file.softenings.empty();
  };
  std::set<std::optional<double>> lengths;
  for (std::size_t i = 0; i < counts.size(); ++i)
    lengths.insert(part_softening(scene, scene.parts[i], counts[i]));
  if (lengths.size() == 1 && std::ranges::none_of(scene.parts, has_list) &&
      (!scene.setting.softening || *lengths.begin() == scene.setting.softening)) {
    system.softening = *lengths.begin();
    return;
  }
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ScenePart& part = scene.parts[i];
    const bool listed = has_list(part);
    const auto length =
        listed && part.file.softening ? part.file.softening : part_softening(scene, part, counts[i]);
    std::vector<double> given(own[i].count);
    if (listed && !part.file.softening) given = rows_of_file(part.file.softenings, part.file.slice(), own[i]);
    for (const double value : given) system.softenings.push_back(value > 0 ? value : length.value_or(0));
  }
  if (scene.has_own_softenings()) system.softening.reset();
}

/// Returns the other fields of all the parts' files together, or null if they have none.
std::shared_ptr<const FileFields> joined_fields(const Scene& scene, const std::vector<std::size_t>& counts) {
  std::vector<std::pair<std::shared_ptr<const FileFields>, std::size_t>> files;
  std::size_t total = 0;
  for (std::size_t i = 0; i < counts.size(); total += counts[i++]) {
    if (const auto& own = scene.parts[i].file.file_fields) files.emplace_back(own, total);
  }
  if (files.empty()) return nullptr;
  return std::make_shared<const FileFields>([files, total] {
    OtherFields all;
    for (const auto& [own, first] : files) all.append(own->all(), first);
    all.complete(total);
    return all;
  });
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
  if (is_lattice()) {
    const std::size_t side = lattice_side(parts.front().count.value_or(count));
    return {side * side * side};
  }
  double shares = 0;
  for (const ScenePart& part : parts) shares += part.shares() ? part.share : 0;
  std::vector<std::size_t> counts;
  double shared = 0;
  std::size_t assigned = 0;
  for (const ScenePart& part : parts) {
    if (part.shares()) {
      shared += part.share;
      const auto end = static_cast<std::size_t>(std::round(shared / shares * static_cast<double>(count)));
      counts.push_back(end - assigned);
      assigned = end;
    } else {
      counts.push_back(part.model == Model::file ? part.file.count() : part.count.value_or(1));
    }
  }
  return counts;
}

Snapshot Scene::boxed_setting() const {
  constexpr BoxRequest usual{.side = {}, .omega_matter = 0.31, .hubble = 0.68, .redshift = 49};
  Snapshot boxed = setting;
  apply_box_request(is_lattice() ? box.over(usual) : box, gadget_conventions, boxed);
  return boxed;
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
    if (parts[i].is_source())
      total += parts[i].model == Model::file ? count_massive(parts[i].file) : counts[i];
  }
  return total;
}

bool Scene::has_own_softenings() const {
  return preferences.own_softenings.value_or(
      !setting.softening ||
      std::ranges::any_of(parts, [](const ScenePart& part) { return part.softening.has_value(); }));
}

Snapshot build_scene(Scene scene, Communicator& ranks) {
  scene.setting = scene.boxed_setting();
  if (scene.is_lattice()) set_linear_spectrum(scene);
  size_milky_way(scene.preferences.external_forces.fields, scene.setting.units);
  const std::vector<PartPlacement> placements = place_parts(scene);
  for (std::size_t i = 0; i < placements.size(); ++i) {
    if (!placements[i].fault.empty()) throw InputError(placements[i].fault);
    ScenePart& part = scene.parts[i];
    part.position = placements[i].position;
    part.velocity = placements[i].velocity;
    if (part.model == Model::ring) part.mass = placements[i].full.mass;
  }
  const std::vector<std::size_t> counts = scene.part_counts();
  const Slice slice(scene.total_count(), ranks);
  const std::vector<Share> own = own_shares(counts, slice);
  Snapshot system = scene.setting;
  if (slice.divided()) system.division = slice;
  add_softenings(scene, counts, own, system);
  system.file_fields = joined_fields(scene, counts);

  Random random(scene.seed);
  std::uint64_t first_id = slice.ranks().most(first_free_id(scene));
  std::size_t filled = 0;
  for (std::size_t group = 0; group < counts.size(); ++group) {
    ScenePart& part = scene.parts[group];
    const bool loaded = part.model == Model::file;
    const Slice of_file = part.file.slice();
    const std::size_t start = std::exchange(filled, filled + own[group].count);
    Particles read = loaded ? rows_of_file(std::move(part.file.particles), of_file, own[group]) : Particles();
    // A file that fills the slice needs no second copy.
    if (loaded && read.size() == slice.own().count) system.particles = std::exchange(read, {});
    if (own[group].count > 0) resize_large(system.particles, slice.own().count);
    const std::span particles = std::span(system.particles).subspan(start, own[group].count);
    std::ranges::copy(read, particles.begin());
    if (!loaded) generate(part, scene, random, {particles, own[group].first, counts[group], &slice.ranks()});
    for_each_row(particles.size(), [&](std::size_t row) {
      Particle& particle = particles[row];
      if (!loaded) particle.id = static_cast<std::int64_t>(first_id + own[group].first + row);
      if (!part.is_source()) particle.mass = 0;
      particle.position = part.rotation * particle.position + part.position;
      particle.velocity = part.rotation * particle.velocity + part.velocity;
      particle.component = {part.type.value_or(particle.component.type), static_cast<std::uint8_t>(group)};
    });
    if (!loaded) first_id += counts[group];
    if (part.generated() && !part.has_stars()) system.sampled_groups |= 1U << group;
    system.unsigned_ids = system.unsigned_ids || part.file.unsigned_ids;
    if (!scene.setting.softening && part.file.kernel == SofteningKernel::spline)
      system.kernel = part.file.kernel;
  }
  system.kernel = scene.preferences.kernel.value_or(system.kernel);
  if (scene.recentred) recentre(system.particles, slice.ranks());
  if (system.periodic) make_periodic(system);
  return system;
}

}  // namespace polyglow
