#include "compute/settings/survey/binaries.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <mutex>

#include "compute/model/ranks/collectives.hpp"

namespace polyglow {
namespace {

/// In a system up to this size, every particle's partner is searched for. In a larger one, pairs are looked
/// for only within the tree's leaves, which misses about one binary in a hundred.
constexpr std::size_t searched_in_full = DividedTree::most_on_one_rank;
/// A pair is compared with this many of its first member's neighbours.
constexpr std::size_t neighbours_of_pair = 9;

using IndexPair = std::array<std::size_t, 2>;

struct Binary {
  IndexPair members;  ///< Their input indices, in ascending order.
  double speed;
};

/// Returns the kinetic energy of the relative motion over the potential energy. It is below 1 for a bound
/// pair.
double energy_ratio(const Particle& a, const Particle& b, double gravitational_constant) {
  const glm::dvec3 motion = b.velocity - a.velocity;
  return glm::dot(motion, motion) * glm::distance(a.position, b.position) /
         (2 * gravitational_constant * (a.mass + b.mass));
}

/// Estimates how many pairs this close in position and in velocity a smooth system would have by chance.
double chance_pairs(const Particle& a, const Particle& b, std::span<const Particle> around,
                    std::size_t count) {
  const double reach = glm::distance(a.position, around.back().position);
  const auto neighbours = static_cast<double>(around.size());
  double dispersion = 0;
  glm::dmat3 spread(0);
  for (const Particle& other : around) {
    const glm::dvec3 motion = other.velocity - (a.velocity + b.velocity) / 2.0;
    const glm::dvec3 offset = (other.position - a.position) / reach;
    dispersion += glm::dot(motion, motion) / neighbours;
    spread += glm::outerProduct(offset, offset) / neighbours;
  }
  const double relative_distance = glm::distance(a.position, b.position) / reach;
  double relative_speed = std::min(glm::distance(a.velocity, b.velocity) / std::sqrt(dispersion), 1.0);
  // In a smooth flow, near particles have near velocities anyway.
  if (relative_speed < 4 * relative_distance) relative_speed = 1;
  const double dimensions = glm::determinant(spread) < 1e-4 ? 2 : 3;
  return static_cast<double>(count) * neighbours / 2 *
         std::pow(relative_distance * relative_speed, dimensions);
}

/// Pairs each point that has mass with its partner.
std::vector<IndexPair> pairs_of_partners(std::span<const std::span<const MassPoint>> leaves,
                                         const DividedTree& tree) {
  std::vector<PartnerSearch> searches;
  for (const std::span<const MassPoint> leaf : leaves) {
    for (const MassPoint& point : leaf) {
      if (point.mass > 0) searches.push_back({point});
    }
  }
  tree.search(searches);
  std::vector<IndexPair> pairs;
  for (const PartnerSearch& search : searches) {
    if (search.partner) pairs.push_back({search.from.index, *search.partner});
  }
  return pairs;
}

std::vector<IndexPair> close_pairs_in(std::span<const std::span<const MassPoint>> leaves) {
  std::vector<IndexPair> pairs;
  std::mutex mutex;
  for_each_index(leaves.size(), 256, [&](std::size_t place) {
    const std::span<const MassPoint> leaf = leaves[place];
    // A binary is far smaller than the leaf that it is in, unless it has the leaf to itself.
    double close = 0;
    for (const MassPoint& point : leaf)
      close = std::max(close, glm::distance(point.position, leaf.front().position) / 16);
    if (leaf.size() == 2) close = HUGE_VAL;
    for (std::size_t i = 0; i < leaf.size(); ++i) {
      if (leaf[i].mass == 0) continue;
      for (const MassPoint& other : leaf.first(i)) {
        const glm::dvec3 offset = other.position - leaf[i].position;
        if (glm::dot(offset, offset) < close * close && other.mass > 0) {
          const std::scoped_lock lock(mutex);
          pairs.push_back({leaf[i].index, other.index});
        }
      }
    }
  });
  return pairs;
}

/// Appends those of the pairs that are binaries.
void test_pairs(std::span<const IndexPair> pairs, const Snapshot& system, const DividedTree& tree,
                double gravitational_constant, std::vector<Binary>& binaries) {
  const auto particle_in = [&](std::size_t row) { return system.particles[row]; };
  std::vector<std::size_t> indices;
  for (const IndexPair& pair : pairs) indices.insert(indices.end(), pair.begin(), pair.end());
  const Particles members = fetch_rows(system.slice(), indices, particle_in);
  std::vector<std::size_t> bound;
  std::vector<NearestSearch> searches;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const Particle& first = members[2 * k];
    // Neighbours at rest are bound too, and have no orbit.
    const double ratio = energy_ratio(first, members[2 * k + 1], gravitational_constant);
    const bool orbits = ratio > 0.01 && ratio < 1;
    if (!orbits) continue;
    bound.push_back(k);
    searches.push_back({{first.position, first.mass, pairs[k][0]}, neighbours_of_pair});
  }
  tree.search(searches);
  indices.clear();
  for (const NearestSearch& search : searches) {
    for (const NearestSearch::Neighbour& other : search.found()) indices.push_back(other.index);
  }
  const Particles neighbours = fetch_rows(system.slice(), indices, particle_in);
  std::span<const Particle> rest = neighbours;
  for (std::size_t k = 0; k < bound.size(); ++k) {
    const Particle& a = members[2 * bound[k]];
    const Particle& b = members[2 * bound[k] + 1];
    const auto [lower, higher] = std::minmax(pairs[bound[k]][0], pairs[bound[k]][1]);
    if (chance_pairs(a, b, rest.first(searches[k].count), system.count()) < 1e-3)
      binaries.push_back({{lower, higher}, glm::distance(a.velocity, b.velocity)});
    rest = rest.subspan(searches[k].count);
  }
}

}  // namespace

double closest_approach(const Particle& a, const Particle& b, double gravitational_constant) {
  const glm::dvec3 offset = b.position - a.position;
  const double distance = glm::length(offset);
  const double ratio = energy_ratio(a, b, gravitational_constant);
  if (!(ratio < 1)) return distance;
  const glm::dvec3 spin = glm::cross(offset, b.velocity - a.velocity);
  const double semi_latus_rectum = glm::dot(spin, spin) / (gravitational_constant * (a.mass + b.mass));
  const double semi_major_axis = distance / (2 - 2 * ratio);
  return semi_latus_rectum / (1 + std::sqrt(std::max(1 - semi_latus_rectum / semi_major_axis, 0.0)));
}

double radian_time(const Particle& a, const Particle& b, double gravitational_constant) {
  const double ratio = energy_ratio(a, b, gravitational_constant);
  if (!(ratio < 1)) return HUGE_VAL;
  const double semi_major_axis = glm::distance(a.position, b.position) / (2 - 2 * ratio);
  return semi_major_axis * std::sqrt(semi_major_axis / (gravitational_constant * (a.mass + b.mass)));
}

std::vector<BinaryMember> find_binaries(const Snapshot& system, const DividedTree& tree,
                                        double gravitational_constant) {
  const Slice slice = system.slice();
  const std::vector<std::span<const MassPoint>> leaves = tree.leaves();
  std::vector<Binary> binaries;
  const auto search_leaves = [&](Share batch) {
    const auto own = std::span(leaves).subspan(batch.first, batch.count);
    const std::vector<IndexPair> pairs =
        slice.count() <= searched_in_full ? pairs_of_partners(own, tree) : close_pairs_in(own);
    const auto test = [&](Share part) {
      test_pairs(std::span(pairs).subspan(part.first, part.count), system, tree, gravitational_constant,
                 binaries);
    };
    in_batches(slice, pairs.size(), test, 2);
  };
  in_batches(slice, leaves.size(), search_leaves, points_in_leaf / 2);
  // The full search, whose leaves are all on one rank, may have found a pair from both sides.
  std::ranges::sort(binaries, {}, &Binary::members);
  const auto same_pair = [](const Binary& a, const Binary& b) { return a.members == b.members; };
  binaries.erase(std::unique(binaries.begin(), binaries.end(), same_pair), binaries.end());

  std::vector<BinaryMember> members;
  in_batches(slice, binaries.size(), [&](Share batch) {
    std::vector<Addressed<BinaryMember>> sent;
    for (const Binary& binary : std::span(binaries).subspan(batch.first, batch.count)) {
      for (const std::size_t index : binary.members)
        sent.push_back({index, {.first = index == binary.members[0], .speed = binary.speed}});
    }
    send_to_rows(slice, sent, [&](std::size_t row, const BinaryMember& member) {
      members.push_back({static_cast<std::uint32_t>(row), member.first, member.speed});
    });
  });
  return members;
}

}  // namespace polyglow
