#include "compute/settings/survey/components.hpp"

#include <glm/geometric.hpp>
#include <map>

#include "compute/model/large_list.hpp"
#include "compute/model/ranks/collectives.hpp"
#include "compute/model/species.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/survey/clumps.hpp"

namespace polyglow {
namespace {

/// A species has at least one probe for this many particles, up to a number of probes that every rank can
/// hold.
constexpr std::size_t widest_stride = 64;
constexpr std::size_t most_probes = std::size_t{1} << 22U;
/// If a species has more clumps than this, those with the same rounded softening become one component.
constexpr std::size_t most_clumps = 8;

/// A small component would get too few of its species' probes to be measured by, so all of its particles are
/// probes.
bool is_small(const FoundComponent& component) {
  return component.count < usual_probes / 2;
}

/// Appends a component for each clump of a species, and returns the index of each probe's component.
std::vector<std::uint32_t> add_clumps(const Probes& probes, double gravitational_constant,
                                      std::vector<FoundComponent>& components) {
  const Particle& first = probes.particles.front();
  if (first.mass == 0) {
    components.push_back({.label = first.component, .nature = Nature::tracers});
    return std::vector(probes.particles.size(), static_cast<std::uint32_t>(components.size() - 1));
  }
  Clumps clumps = find_clumps(probes, gravitational_constant);
  std::vector<std::vector<double>> spacings(clumps.count);
  for (std::size_t probe = 0; probe < probes.particles.size(); ++probe)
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

/// This rank's points of one species.
struct SpeciesPoints {
  std::span<const std::uint32_t> rows;  ///< They are rows of DividedTree::points(), in ascending order.
  std::size_t earlier = 0;              ///< The number of the species' points on the ranks before.
  std::size_t total = 0;

  [[nodiscard]] std::size_t stride() const {
    return std::max(std::clamp<std::size_t>(total / usual_probes, 1, widest_stride), total / most_probes);
  }
  /// The place in `rows` of this rank's first probe.
  [[nodiscard]] std::size_t first_probe() const { return (stride() - earlier % stride()) % stride(); }
};

/// Labels this rank's points of the tree with their components, one species after another.
class ComponentSearch {
 public:
  ComponentSearch(const Snapshot& system, const DividedTree& tree, double gravitational_constant)
      : system_(system),
        ranks_(system.ranks()),
        points_(tree.points()),
        gravitational_constant_(gravitational_constant) {}

  Components run() && {
    for (const std::vector<std::uint32_t>& rows : rows_of_species()) {
      const PartOfList part = part_of_list(ranks_, rows.size());
      add_species({rows, part.own.first, part.total});
    }
    const auto masses =
        ranks_.list_in_turn(std::vector<double>(components_.size()), [&](std::span<double> sums) {
          for (std::size_t row = 0; row < points_.size(); ++row) sums[labels_[row]] += points_[row].mass;
        });
    for (std::size_t place = 0; place < masses.size(); ++place) components_[place].mass = masses[place];
    return {std::move(components_), labels_of_slice()};
  }

 private:
  std::vector<std::vector<std::uint32_t>> rows_of_species() {
    Species species = find_species(system_);
    reserve_large(labels_, points_.size());
    in_batches(system_.slice(), points_.size(), [&](Share batch) {
      std::vector<std::size_t> indices(batch.count);
      std::ranges::transform(points_.subspan(batch.first, batch.count), indices.begin(), &MassPoint::index);
      const std::vector<std::uint32_t> kinds =
          fetch_rows(system_.slice(), indices, [&](std::size_t row) { return species.of_particle[row]; });
      labels_.insert(labels_.end(), kinds.begin(), kinds.end());
    });
    species.of_particle = std::vector<std::uint32_t>();
    std::vector<std::size_t> counts(species.counts.size());
    for (const std::uint32_t kind : labels_) ++counts[kind];
    std::vector<std::vector<std::uint32_t>> rows(counts.size());
    for (std::size_t kind = 0; kind < rows.size(); ++kind) reserve_large(rows[kind], counts[kind]);
    for (std::uint32_t row = 0; row < labels_.size(); ++row) rows[labels_[row]].push_back(row);
    return rows;
  }

  [[nodiscard]] std::vector<std::uint32_t> labels_of_slice() const {
    std::vector<std::uint32_t> of_particle;
    resize_large(of_particle, system_.particles.size());
    in_batches(system_.slice(), points_.size(), [&](Share batch) {
      std::vector<Addressed<std::uint32_t>> sent(batch.count);
      for (std::size_t k = 0; k < batch.count; ++k)
        sent[k] = {points_[batch.first + k].index, labels_[batch.first + k]};
      send_to_rows(system_.slice(), sent,
                   [&](std::size_t row, std::uint32_t label) { of_particle[row] = label; });
    });
    return of_particle;
  }

  /// Returns the particles of the points that all ranks name.
  [[nodiscard]] Probes gather_probes(std::span<const std::uint32_t> rows, std::size_t weight) const {
    std::vector<std::size_t> indices;
    indices.reserve(rows.size());
    for (const std::uint32_t row : rows) indices.push_back(points_[row].index);
    const Particles own =
        fetch_rows(system_.slice(), indices, [&](std::size_t row) { return system_.particles[row]; });
    return {ranks_.gather(own), ranks_, static_cast<double>(weight)};
  }

  void add_species(const SpeciesPoints& species) {
    const std::size_t first = components_.size();
    divide_by_probes(species);
    if (components_.size() > first + 1) refine_small_clumps(species, first);
    const std::size_t stride = species.stride();
    std::vector<Addressed<std::size_t>> probes;
    std::size_t next_probe = species.first_probe();
    for (std::size_t k = 0; k < species.rows.size(); ++k) {
      const std::uint32_t row = species.rows[k];
      if (k == next_probe || is_small(components_[labels_[row]]))
        probes.push_back({labels_[row], points_[row].index});
      if (k == next_probe) next_probe += stride;
    }
    for (const auto& [place, index] : ranks_.gather(probes)) components_[place].probes.push_back(index);
    for (FoundComponent& component : std::span(components_).subspan(first)) {
      component.measure(system_);
      // A component of some hundreds would swell under a softening as large as its spacing.
      component.softening = std::min(component.softening, 0.1 * component.size) *
                            fade_in(species.total, few_in_species, 4 * few_in_species);
      if (component.nature == Nature::samples && species.total <= few_in_species)
        component.nature = Nature::few;
    }
  }

  /// The probes are evenly spaced in the tree's order, so no clump falls between them. Each other particle
  /// goes with the nearer of the probes before and after it.
  void divide_by_probes(const SpeciesPoints& species) {
    const std::size_t stride = species.stride();
    std::vector<std::uint32_t> rows;
    for (std::size_t k = species.first_probe(); k < species.rows.size(); k += stride)
      rows.push_back(species.rows[k]);
    const Probes probes = gather_probes(rows, stride);
    const std::size_t first = components_.size();
    const std::vector<std::uint32_t> places = add_clumps(probes, gravitational_constant_, components_);
    std::vector<std::size_t> counts(components_.size() - first);
    for (std::size_t k = 0; k < species.rows.size(); ++k) {
      const std::uint32_t row = species.rows[k];
      std::size_t probe = (species.earlier + k) / stride;
      if (probe + 1 < places.size() && places[probe + 1] != places[probe] &&
          glm::distance(points_[row].position, probes.particles[probe + 1].position) <
              glm::distance(points_[row].position, probes.particles[probe].position))
        ++probe;
      labels_[row] = places[probe];
      ++counts[places[probe] - first];
    }
    counts = reduce_each(ranks_, counts, std::plus());
    for (std::size_t k = 0; k < counts.size(); ++k) components_[first + k].count = counts[k];
  }

  /// Measures each small clump's spacing on all of its particles. A dense one has also been given particles
  /// of the thin outskirts, which go back to the species' largest component.
  void refine_small_clumps(const SpeciesPoints& species, std::size_t first) {
    FoundComponent& host =
        *std::ranges::max_element(std::span(components_).subspan(first), {}, &FoundComponent::count);
    std::vector<std::vector<std::uint32_t>> members(components_.size() - first);
    for (const std::uint32_t row : species.rows) {
      if (is_small(components_[labels_[row]])) members[labels_[row] - first].push_back(row);
    }
    for (std::size_t place = first; place < components_.size(); ++place) {
      FoundComponent& clump = components_[place];
      if (!is_small(clump) || &clump == &host) continue;
      const std::vector<std::uint32_t>& rows = members[place - first];
      const Share own = part_of_list(ranks_, rows.size()).own;
      const std::vector<double> spacings = find_spacings(gather_probes(rows, 1));
      const bool dense = 4 * quantile(spacings, 0.5) < host.spacing;
      std::vector<double> kept;
      for (std::size_t k = 0; k < spacings.size(); ++k) {
        if (dense && spacings[k] > host.spacing) {
          if (own.holds(k))
            labels_[rows[k - own.first]] = static_cast<std::uint32_t>(&host - components_.data());
          ++host.count;
        } else {
          kept.push_back(spacings[k]);
        }
      }
      clump.count = kept.size();
      clump.spacing = quantile(kept, 0.5);
      clump.softening = softening_for(std::move(kept));
    }
  }

  const Snapshot& system_;
  Communicator& ranks_;
  std::span<const MassPoint> points_;
  double gravitational_constant_;
  std::vector<FoundComponent> components_;
  /// Each point's place in `components_`, or its species until that has been divided.
  std::vector<std::uint32_t> labels_;
};

}  // namespace

Components find_components(const Snapshot& system, const DividedTree& tree, double gravitational_constant) {
  return ComponentSearch(system, tree, gravitational_constant).run();
}

}  // namespace polyglow
