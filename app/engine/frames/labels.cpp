#include "app/engine/frames/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

std::span<const ComponentSummary> summaries_of_group(const Palette& palette, std::size_t group) {
  return std::span(palette.summaries).subspan(group * type_count, type_count);
}

std::size_t count_in(std::span<const ComponentSummary> summaries) {
  std::size_t count = 0;
  for (const ComponentSummary& summary : summaries) count += summary.count;
  return count;
}

/// Collective. Returns the input indices of a few particles near the middle of a component.
std::vector<std::size_t> central_particles(const Snapshot& input, const ComponentAnalysis& component) {
  const std::vector<std::size_t> spread = spread_over(input, component, 512);
  const auto positions =
      input.slice().pick(spread, [&](std::size_t row) { return input.particles[row].position; });
  const glm::dvec3 middle = median(positions);
  const double reach = enclosing_radius(positions, middle, 0.1);
  std::vector<std::size_t> central;
  for (std::size_t k = 0; k < spread.size(); ++k) {
    if (glm::distance(positions[k], middle) <= reach * (1 + 1e-9)) central.push_back(spread[k]);
  }
  return central;
}

}  // namespace

std::string component_title(std::size_t component, const ViewSettings& view_settings,
                            const Palette& palette) {
  const std::size_t group = component / type_count;
  const std::string type(type_names.at(component % type_count));
  const std::size_t in_group = count_in(summaries_of_group(palette, group));
  if (const std::string& name = view_settings.names.at(group); !name.empty())
    return palette.summaries[component].count == in_group ? name : name + " " + type;
  return group == 0 && in_group == palette.particle_count ? type : fmt::format("{} {}", type, group + 1);
}

std::string particle_title(const Particle& particle, const ViewSettings& view_settings,
                           const Palette& palette) {
  const std::string& name = view_settings.names.at(particle.component.group);
  return !name.empty() && count_in(summaries_of_group(palette, particle.component.group)) == 1
             ? name
             : fmt::format("Particle {}", particle.id);
}

LabelAnchors::LabelAnchors(const Snapshot& input, const Palette& palette) {
  if (input.count() <= most_bodies) {
    indices_ = spread_indices(input.count(), most_bodies);
    for (const Particle& body : pick_particles(input, indices_))
      members_.emplace_back(particle_title(body, input.view_settings, palette), std::vector{members_.size()});
    return;
  }
  for (std::uint8_t group = 0; group < group_count; ++group) {
    // Dark matter stands for a group only if it has nothing else.
    const auto summaries = summaries_of_group(palette, group);
    const auto* halo = &summaries[static_cast<std::size_t>(ParticleType::halo)];
    const auto largest = std::ranges::max_element(summaries, {}, [&](const ComponentSummary& own) {
      return &own == halo ? std::min<std::size_t>(own.count, 1) : 2 * own.count;
    });
    if (largest->count == 0) continue;
    const std::string& name = input.view_settings.names.at(group);
    const bool has_disk = summaries[static_cast<std::size_t>(ParticleType::disk)].count > 0;
    const std::vector<std::size_t> central = central_particles(
        input, {{static_cast<ParticleType>(largest - summaries.begin()), group}, largest->count});
    members_.emplace_back(
        name.empty() ? fmt::format("{} {}", has_disk ? "Galaxy" : "Group", group + 1) : name, central);
    indices_.insert(indices_.end(), central.begin(), central.end());
  }
  std::ranges::sort(indices_);
}

std::vector<Label> LabelAnchors::labels(const Readings& readings) const {
  std::vector<Label> all;
  for (const auto& [name, members] : members_) {
    if (members.empty()) continue;
    std::vector<glm::dvec3> positions;
    std::vector<glm::dvec3> velocities;
    Reading middle;
    for (const std::size_t index : members) {
      middle = *std::ranges::lower_bound(readings, index, {}, &Reading::input_index);
      positions.push_back(middle.particle.position);
      velocities.push_back(middle.particle.velocity);
    }
    middle.particle.position = median(positions);
    middle.particle.velocity = median(velocities);
    all.push_back({name, middle});
  }
  return all;
}

}  // namespace polyglow
