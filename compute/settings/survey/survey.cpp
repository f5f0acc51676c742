#include "compute/settings/survey/survey.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compute/model/ranks/collectives.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/survey/binaries.hpp"
#include "compute/settings/survey/central_bodies.hpp"

namespace polyglow {
namespace {

std::vector<double> masses_of(const FoundComponent& component, const Snapshot& system) {
  return system.slice().pick(component.probes, [&](std::size_t row) { return system.particles[row].mass; });
}

bool has_coincident_probes(const FoundComponent& component, const Snapshot& system, const DividedTree& tree) {
  const Share own = system.slice().own();
  std::vector<NearestSearch> searches;
  for (const std::size_t index : component.probes) {
    if (own.holds(index)) searches.push_back({point_of(system, index - own.first), 1});
  }
  tree.search(searches);
  return system.ranks().any(std::ranges::any_of(
      searches, [](const NearestSearch& search) { return search.found().front().distance_squared == 0; }));
}

}  // namespace

Survey::Survey(const Snapshot& system, double gravitational_constant, Unknown unknown)
    : system_(system),
      gravitational_constant_(gravitational_constant),
      tree_(system),
      components_(find_components(system, tree_, gravitational_constant)) {
  classify_by_masses();
  classify_by_binaries();
  classify_by_central_bodies();
  if (unknown == Unknown::point_masses) classify_by_count();
  for (FoundComponent& component : components_.list) {
    // Neighbours that start at rest fall together almost head on, closer than any precision can follow. So
    // they get a softening of a hundredth of the impact parameter for a 90-degree deflection.
    const bool falls = component.collapses(gravitational_constant) && component.nature != Nature::binaries;
    const double least = falls ? 0.01 * component.size / static_cast<double>(component.count) : 0;
    component.softening =
        round_softening(std::max(component.nature == Nature::samples ? component.softening : 0, least));
  }
}

/// Takes a component for point masses if its masses are those of stars, or are spread like a stellar mass
/// function.
void Survey::classify_by_masses() {
  std::set<ParticleType> types;
  for (const FoundComponent& component : components_.list) {
    if (component.nature != Nature::tracers) types.insert(component.label.type);
  }
  const double sun = system_.units ? solar_mass / system_.units->mass : 0;
  for (FoundComponent& component : components_.list) {
    if (component.nature != Nature::samples) continue;
    const std::vector<double> masses = masses_of(component, system_);
    const double typical = quantile(masses, 0.5);
    // A file that has one type may use it for anything.
    component.marked_as_samples = (types.size() > 1 && component.label.type < ParticleType::star) ||
                                  (system_.units && typical > 300 * sun);
    if (component.marked_as_samples) continue;
    if (typical > 0.01 * sun && typical < 5 * sun) {
      component.nature = Nature::stellar_masses;
    } else if (quantile(masses, 0.99) > 4 * quantile(masses, 0.75) && quantile(masses, 0.75) > typical) {
      component.nature = Nature::mass_function;
    }
  }
}

/// Takes a component for point masses if it has enough hard binaries. Otherwise only their members are.
void Survey::classify_by_binaries() {
  if (std::ranges::count(components_.list, Nature::samples, &FoundComponent::nature) == 0) return;
  const std::vector<BinaryMember> binaries = find_binaries(system_, tree_, gravitational_constant_);
  // Slower pairs form by themselves among softened samples, and do not last in a real cluster.
  const auto is_hard = [](const BinaryMember& member, const FoundComponent& among) {
    return member.speed > 0.4 * among.speed;
  };
  for (FoundComponent& component : components_.list) {
    if (component.nature != Nature::samples || component.marked_as_samples) continue;
    const double typical = quantile(masses_of(component, system_), 0.5);
    const auto alike = std::ranges::count_if(binaries, [&](const BinaryMember& member) {
      return member.first && is_hard(member, component) &&
             std::abs(std::log2(system_.particles[member.row].mass / typical)) < 3;
    });
    // One pair says little about a million other particles.
    if (system_.ranks().total(static_cast<std::size_t>(alike)) > component.count / 65536)
      component.nature = Nature::binaries;
  }
  std::vector<std::uint32_t> members;
  for (const BinaryMember& member : binaries) {
    const FoundComponent& component = component_of(member.row);
    if (is_hard(member, component) && !component.marked_as_samples) members.push_back(member.row);
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  split_off(members, Nature::binaries);
}

/// Decides by the particle count when nothing else does: a thousand particles relax within a few crossing
/// times, as no galaxy does.
void Survey::classify_by_count() {
  constexpr std::size_t surely_points = 1024;
  constexpr std::size_t surely_samples = 8192;
  const std::size_t massive = count_massive(system_);
  if (massive >= surely_samples) return;
  for (FoundComponent& component : components_.list) {
    const bool generated = (system_.sampled_groups >> component.label.group & 1U) != 0;
    // A cold collapse is studied for its smooth result, and no two stars are at one place.
    if (component.nature != Nature::samples || component.marked_as_samples || generated ||
        component.collapses(gravitational_constant_) || has_coincident_probes(component, system_, tree_))
      continue;
    component.softening *= fade_in(massive, surely_points, surely_samples);
    if (massive <= surely_points) component.nature = Nature::few;
  }
}

/// Takes particles for point masses if they orbit a far heavier body, within its sphere of influence.
void Survey::classify_by_central_bodies() {
  if (std::ranges::count(components_.list, Nature::samples, &FoundComponent::nature) == 0) return;
  const std::vector<CentralBody> bodies = find_central_bodies(system_, tree_, components_.list);
  if (bodies.empty()) return;
  // Each particle has the place of the heaviest body that it orbits, or else the number of bodies.
  std::vector<std::uint8_t> orbited(system_.particles.size(), static_cast<std::uint8_t>(bodies.size()));
  for_each_index(orbited.size(), 16384, [&](std::size_t row) {
    const FoundComponent& component = component_of(row);
    if (component.nature != Nature::samples) return;
    const auto body = std::ranges::find_if(
        bodies, [&](const CentralBody& own) { return own.holds(system_.particles[row], component.spacing); });
    orbited[row] = static_cast<std::uint8_t>(body - bodies.begin());
  });
  std::vector<std::uint32_t> members;
  std::vector<std::size_t> counts(components_.list.size());
  std::vector<std::uint8_t> heaviest(counts.size(), UINT8_MAX);
  for (std::uint32_t row = 0; row < orbited.size(); ++row) {
    if (orbited[row] == bodies.size()) continue;
    members.push_back(row);
    const std::uint32_t place = components_.of_particle[row];
    ++counts[place];
    heaviest[place] = std::min(heaviest[place], orbited[row]);
  }
  counts = reduce_each(system_.ranks(), counts, std::plus());
  heaviest = reduce_each(system_.ranks(), heaviest, std::ranges::min);
  for (std::size_t place = 0; place < counts.size(); ++place) {
    FoundComponent& component = components_.list[place];
    if (counts[place] > 0) component.central_body = bodies[heaviest[place]].point.index;
    if (2 * counts[place] > component.count) component.nature = Nature::orbiting;
  }
  split_off(members, Nature::orbiting);
}

/// Moves those `members` that are still samples into new components, one for each old one. `members` holds
/// rows of this rank's slice in ascending order.
void Survey::split_off(std::span<const std::uint32_t> members, Nature nature) {
  Communicator& ranks = system_.ranks();
  std::vector<std::vector<std::uint32_t>> leaving(components_.list.size());
  for (const std::uint32_t row : members) leaving[components_.of_particle[row]].push_back(row);
  for (std::size_t place = 0; place < leaving.size(); ++place) {
    FoundComponent& old = components_.list[place];
    if (old.nature != Nature::samples) continue;
    const std::vector<std::uint32_t>& rows = leaving[place];
    const PartOfList part = part_of_list(ranks, rows.size());
    if (part.total == 0) continue;
    std::vector<std::size_t> staying = system_.slice().pick(old.probes, [&](std::size_t row) {
      return std::ranges::binary_search(rows, row) ? SIZE_MAX : system_.first() + row;
    });
    std::erase(staying, SIZE_MAX);
    if (staying.empty()) {
      old.nature = nature;
      continue;
    }
    FoundComponent added{old.label, nature, old.marked_as_samples, part.total};
    added.central_body = old.central_body;
    added.mass = ranks.in_turn(0.0, [&](double& mass) {
      for (const std::uint32_t row : rows) mass += system_.particles[row].mass;
    });
    for (const std::uint32_t row : rows)
      components_.of_particle[row] = static_cast<std::uint32_t>(components_.list.size());
    for (const std::size_t k : spread_indices(part.total, usual_probes)) {
      if (part.own.holds(k)) added.probes.push_back(system_.first() + rows[k - part.own.first]);
    }
    added.probes = ranks.gather(added.probes);
    added.measure(system_);
    old.count -= added.count;
    old.mass -= added.mass;
    old.probes = std::move(staying);
    components_.list.push_back(std::move(added));
  }
}

}  // namespace polyglow
