#include "compute/settings/survey/survey.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <set>

#include "compute/model/parameters.hpp"
#include "compute/model/species.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/survey/binaries.hpp"
#include "compute/settings/survey/clumps.hpp"

namespace polyglow {
namespace {

/// A large species has about this many probes, and at least one for each `widest_stride` particles.
constexpr std::size_t usual_probes = 8192;
constexpr std::size_t widest_stride = 64;
/// This many of the heaviest single bodies are tried as centres of orbits.
constexpr std::size_t most_central_bodies = 64;
/// If a species has more clumps than this, those with the same rounded softening become one component.
constexpr std::size_t most_clumps = 8;

/// Rises smoothly from 0 to 1 between two counts.
double fade_in(std::size_t count, double from, double to) {
  return std::pow(std::clamp(std::log(static_cast<double>(count) / from) / std::log(to / from), 0.0, 1.0), 2);
}

/// Rounds to the nearest of 1, 1.5, 2, 3, 5 and 7 times a power of ten. Similar components then share one
/// softening, with which the tree is fastest.
double round_softening(double length) {
  if (!std::isnormal(length)) return 0;
  const double decade = std::pow(10, std::floor(std::log10(length)));
  constexpr std::array steps{1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0};
  return round_to_two_digits(decade * std::ranges::min(steps, {}, [&](double step) {
                               return std::abs(std::log(step * decade / length));
                             }));
}

/// A small component would get too few of its species' probes to be measured by, so all of its particles are
/// probes.
bool is_small(const FoundComponent& component) {
  return component.count < usual_probes / 2;
}

std::vector<double> masses_of(const FoundComponent& component, const Particles& particles) {
  std::vector<double> masses;
  masses.reserve(component.probes.size());
  for (const std::uint32_t index : component.probes) masses.push_back(particles[index].mass);
  return masses;
}

/// Appends a component for each clump of a species, and returns the index of each probe's component.
std::vector<std::uint32_t> add_clumps(const Probes& probes, double gravitational_constant,
                                      std::vector<FoundComponent>& components) {
  const Particle& first = probes.particles[probes.indices.front()];
  if (first.mass == 0) {
    components.push_back({.label = first.component, .nature = Nature::tracers});
    return std::vector(probes.indices.size(), static_cast<std::uint32_t>(components.size() - 1));
  }
  Clumps clumps = find_clumps(probes, gravitational_constant);
  std::vector<std::vector<double>> spacings(clumps.count);
  for (std::size_t probe = 0; probe < probes.indices.size(); ++probe)
    spacings[clumps.of_probe[probe]].push_back(clumps.spacings[probe]);
  std::vector<std::uint32_t> places;
  std::map<double, std::uint32_t> by_softening;
  for (const std::vector<double>& own : spacings) {
    const double softening = softening_for(own);
    const auto next = static_cast<std::uint32_t>(components.size());
    places.push_back(clumps.count > most_clumps
                         ? by_softening.try_emplace(round_softening(softening), next).first->second
                         : next);
    if (places.back() == next)
      components.push_back({.label = first.component, .spacing = quantile(own, 0.5), .softening = softening});
  }
  for (std::uint32_t& clump : clumps.of_probe) clump = places[clump];
  return clumps.of_probe;
}

/// Returns the radius about a body within which the other particles weigh as much as it does, to a factor of
/// 1.2.
double influence_radius(const MassTree& tree, const MassTree::Point& body) {
  const auto nearest = tree.partner(body);
  if (!nearest) return 0;
  if (tree.mass() < 3 * body.mass) return HUGE_VAL;
  for (double radius = nearest->distance;; radius *= 1.2) {
    double within = -body.mass;
    tree.visit_within(body.position, radius, [&](const MassTree::Point& point) { within += point.mass; });
    if (within >= body.mass || std::isinf(radius)) return radius;
  }
}

}  // namespace

bool FoundComponent::collapses(double gravitational_constant) const {
  // In equilibrium, the left side is 0.4 times the product on the right.
  return count > few_in_species / 2 && speed * speed * size < 0.15 * gravitational_constant * mass;
}

std::string_view describe_nature(Nature nature) {
  constexpr std::array<std::string_view, 7> descriptions{"samples of a smooth system",
                                                         "tracers",
                                                         "point masses, too few to stand for a smooth system",
                                                         "point masses with the masses of stars",
                                                         "point masses with a stellar mass function",
                                                         "point masses with binaries among them",
                                                         "point masses that orbit a far heavier body"};
  return descriptions.at(static_cast<std::size_t>(nature));
}

Survey::Survey(const Snapshot& system, double gravitational_constant, Unknown unknown)
    : system_(system), gravitational_constant_(gravitational_constant), tree_(system.particles) {
  find_components();
  classify_by_masses();
  classify_by_binaries();
  classify_by_central_bodies();
  if (unknown == Unknown::point_masses) classify_by_count();
  for (FoundComponent& component : components_) {
    // Neighbours that start at rest fall together almost head on, closer than any precision can follow. So
    // they get a softening of a hundredth of the impact parameter for a 90-degree deflection.
    const bool falls = component.collapses(gravitational_constant) && component.nature != Nature::binaries;
    const double least = falls ? 0.01 * component.size / static_cast<double>(component.count) : 0;
    component.softening =
        round_softening(std::max(component.nature == Nature::samples ? component.softening : 0, least));
  }
}

void Survey::measure(FoundComponent& component) const {
  std::vector<glm::dvec3> positions;
  std::vector<glm::dvec3> velocities;
  for (const std::uint32_t index : component.probes) {
    positions.push_back(particles()[index].position);
    velocities.push_back(particles()[index].velocity);
  }
  component.size = enclosing_radius(positions, median(positions), 0.5);
  component.speed = enclosing_radius(velocities, median(velocities), 0.5);
}

/// Divides each species into components. A large species is divided by its probes. They are evenly spaced in
/// the tree's order, so no clump falls between them, and each other particle goes with the nearer of the
/// probes before and after it.
void Survey::find_components() {
  Species species = find_species(particles());
  component_indices_ = std::move(species.of_particle);
  std::vector<std::vector<MassTree::Point const*>> members(species.counts.size());
  for (std::size_t kind = 0; kind < members.size(); ++kind) members[kind].reserve(species.counts[kind]);
  for (const MassTree::Point& point : tree_.points())
    members[component_indices_[point.index]].push_back(&point);

  for (const auto& own : members) {
    const std::size_t stride = std::clamp<std::size_t>(own.size() / usual_probes, 1, widest_stride);
    std::vector<std::uint32_t> probes;
    for (std::size_t k = 0; k < own.size(); k += stride) probes.push_back(own[k]->index);
    const std::size_t first = components_.size();
    const std::vector<std::uint32_t> places =
        add_clumps({particles(), probes, static_cast<double>(stride)}, gravitational_constant_, components_);
    for (std::size_t k = 0; k < own.size(); ++k) {
      std::size_t probe = k / stride;
      if (probe + 1 < probes.size() && places[probe + 1] != places[probe] &&
          glm::distance(own[k]->position, own[(probe + 1) * stride]->position) <
              glm::distance(own[k]->position, own[probe * stride]->position))
        ++probe;
      ++components_[component_indices_[own[k]->index] = places[probe]].count;
    }
    if (components_.size() > first + 1) refine_small_clumps(own, first);
    for (std::size_t k = 0; k < own.size(); ++k) {
      FoundComponent& component = components_[component_indices_[own[k]->index]];
      component.mass += own[k]->mass;
      if (k % stride == 0 || is_small(component)) component.probes.push_back(own[k]->index);
    }
    for (FoundComponent& component : std::span(components_).subspan(first)) {
      measure(component);
      // A component of some hundreds would swell under a softening as large as its spacing.
      component.softening = std::min(component.softening, 0.1 * component.size) *
                            fade_in(own.size(), few_in_species, 4 * few_in_species);
      if (component.nature == Nature::samples && own.size() <= few_in_species) component.nature = Nature::few;
    }
  }
}

/// Measures each small clump's spacing on all of its particles. A dense one has also been given particles of
/// the thin outskirts, which go back to the species' largest component.
void Survey::refine_small_clumps(std::span<const MassTree::Point* const> species, std::size_t first) {
  FoundComponent& host =
      *std::ranges::max_element(std::span(components_).subspan(first), {}, &FoundComponent::count);
  std::map<std::uint32_t, std::vector<std::uint32_t>> members;
  for (const MassTree::Point* point : species) {
    const FoundComponent& component = components_[component_indices_[point->index]];
    if (is_small(component) && &component != &host)
      members[component_indices_[point->index]].push_back(point->index);
  }
  for (const auto& [place, indices] : members) {
    const std::vector<double> spacings = find_spacings({particles(), indices});
    const bool dense = 4 * quantile(spacings, 0.5) < host.spacing;
    std::vector<double> kept;
    for (std::size_t k = 0; k < indices.size(); ++k) {
      if (dense && spacings[k] > host.spacing) {
        component_indices_[indices[k]] = static_cast<std::uint32_t>(&host - components_.data());
        ++host.count;
      } else {
        kept.push_back(spacings[k]);
      }
    }
    FoundComponent& clump = components_[place];
    clump.count = kept.size();
    clump.spacing = quantile(kept, 0.5);
    clump.softening = softening_for(std::move(kept));
  }
}

/// Takes a component for point masses if its masses are those of stars, or are spread like a stellar mass
/// function.
void Survey::classify_by_masses() {
  std::set<ParticleType> types;
  for (const FoundComponent& component : components_) {
    if (component.nature != Nature::tracers) types.insert(component.label.type);
  }
  const double sun = system_.units ? solar_mass / system_.units->mass : 0;
  for (FoundComponent& component : components_) {
    if (component.nature != Nature::samples) continue;
    const std::vector<double> masses = masses_of(component, particles());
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
  if (std::ranges::count(components_, Nature::samples, &FoundComponent::nature) == 0) return;
  const std::vector<Binary> binaries = find_binaries(particles(), tree_, gravitational_constant_);
  // Slower pairs form by themselves among softened samples, and do not last in a real cluster.
  const auto is_hard = [](const Binary& binary, const FoundComponent& among) {
    return binary.speed > 0.4 * among.speed;
  };
  for (FoundComponent& component : components_) {
    if (component.nature != Nature::samples || component.marked_as_samples) continue;
    const double typical = quantile(masses_of(component, particles()), 0.5);
    const auto alike = std::ranges::count_if(binaries, [&](const Binary& binary) {
      return is_hard(binary, component) &&
             std::abs(std::log2(particles()[binary.members[0]].mass / typical)) < 3;
    });
    // One pair says little about a million other particles.
    if (static_cast<std::size_t>(alike) > component.count / 65536) component.nature = Nature::binaries;
  }
  std::set<std::uint32_t> members;
  for (const Binary& binary : binaries) {
    for (const std::uint32_t index : binary.members) {
      if (is_hard(binary, component_of(index)) && !component_of(index).marked_as_samples)
        members.insert(index);
    }
  }
  split_off(std::vector(members.begin(), members.end()), Nature::binaries);
}

/// Decides by the particle count when nothing else does: a thousand particles relax within a few crossing
/// times, as no galaxy does.
void Survey::classify_by_count() {
  constexpr std::size_t surely_points = 1024;
  constexpr std::size_t surely_samples = 8192;
  const std::size_t massive = count_massive(particles());
  if (massive >= surely_samples) return;
  const auto shares_its_place = [&](std::uint32_t index) {
    return tree_.nearest(point_of(particles(), index), 1).front().distance == 0;
  };
  for (FoundComponent& component : components_) {
    const bool generated = (system_.sampled_groups >> component.label.group & 1U) != 0;
    // A cold collapse is studied for its smooth result, and no two stars are at one place.
    if (component.nature != Nature::samples || component.marked_as_samples || generated ||
        component.collapses(gravitational_constant_) ||
        std::ranges::any_of(component.probes, shares_its_place))
      continue;
    component.softening *= fade_in(massive, surely_points, surely_samples);
    if (massive <= surely_points) component.nature = Nature::few;
  }
}

/// Takes particles for point masses if they orbit a far heavier body, within its sphere of influence.
void Survey::classify_by_central_bodies() {
  if (std::ranges::count(components_, Nature::samples, &FoundComponent::nature) == 0) return;
  std::vector<MassTree::Point> bodies;
  for (const FoundComponent& component : components_) {
    if (component.nature != Nature::few) continue;
    for (const std::uint32_t index : component.probes) bodies.push_back(point_of(particles(), index));
  }
  std::ranges::stable_sort(bodies, std::greater(), &MassTree::Point::mass);
  bodies.resize(std::min(bodies.size(), most_central_bodies));
  std::vector<bool> orbits(particles().size());
  // The heaviest comes last, and so is the central body of any component that it shares with another.
  std::ranges::reverse(bodies);
  for (const MassTree::Point& body : bodies) {
    tree_.visit_within(body.position, influence_radius(tree_, body), [&](const MassTree::Point& point) {
      FoundComponent& component = components_[component_indices_[point.index]];
      // A satellite that is denser than the Roche limit is held by its own gravity.
      const double spacings = glm::distance(point.position, body.position) / component.spacing;
      if (component.nature != Nature::samples || body.mass < 16 * point.mass ||
          point.mass * std::pow(spacings, 3) > 3 * body.mass)
        return;
      orbits[point.index] = true;
      component.central_body = body.index;
    });
  }
  std::vector<std::uint32_t> members;
  std::vector<std::size_t> counts(components_.size());
  for (std::uint32_t index = 0; index < orbits.size(); ++index) {
    if (!orbits[index]) continue;
    members.push_back(index);
    ++counts[component_indices_[index]];
  }
  for (std::size_t place = 0; place < counts.size(); ++place) {
    if (2 * counts[place] > components_[place].count) components_[place].nature = Nature::orbiting;
  }
  split_off(members, Nature::orbiting);
}

/// Moves those `members` that are still samples into new components, one for each old one. `members` holds
/// input indices in ascending order.
void Survey::split_off(std::span<const std::uint32_t> members, Nature nature) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> leaving;
  for (const std::uint32_t index : members) {
    if (component_of(index).nature == Nature::samples) leaving[component_indices_[index]].push_back(index);
  }
  for (const auto& [place, indices] : leaving) {
    FoundComponent& old = components_[place];
    if (std::ranges::all_of(old.probes, [&, &own = indices](std::uint32_t probe) {
          return std::ranges::binary_search(own, probe);
        })) {
      old.nature = nature;
      continue;
    }
    FoundComponent added{old.label, nature, old.marked_as_samples, indices.size()};
    added.central_body = old.central_body;
    for (const std::uint32_t index : indices) {
      added.mass += particles()[index].mass;
      component_indices_[index] = static_cast<std::uint32_t>(components_.size());
    }
    for (const std::size_t k : spread_indices(indices.size(), usual_probes))
      added.probes.push_back(indices[k]);
    measure(added);
    old.count -= added.count;
    old.mass -= added.mass;
    std::erase_if(old.probes,
                  [&, own = place](std::uint32_t probe) { return component_indices_[probe] != own; });
    components_.push_back(std::move(added));
  }
}

}  // namespace polyglow
