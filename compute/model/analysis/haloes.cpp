#include "compute/model/analysis/haloes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "compute/model/analysis/friends_of_friends.hpp"
#include "compute/model/ranks/collectives.hpp"

namespace polyglow {
namespace {

bool is_dark(const Particle& particle) {
  return particle.mass > 0 && particle.component.type == ParticleType::halo;
}

/// Returns a fifth of the spacing at which particles of the linked ones' mean mass would fill the box, or 0
/// if none are linked. In a zoom, the coarse dark matter of other types fills most of it.
double linking_length_of(const Snapshot& snapshot, std::span<const std::size_t> linked) {
  const auto count = static_cast<double>(snapshot.ranks().total(linked.size()));
  const auto [own, filling] =
      snapshot.ranks().in_turn(std::array{0.0, 0.0}, [&](std::array<double, 2>& masses) {
        for (const std::size_t row : linked) masses[0] += snapshot.particles[row].mass;
        for (const Particle& particle : snapshot.particles) {
          const ParticleType type = particle.component.type;
          masses[1] += type == ParticleType::gas || type == ParticleType::star ? 0 : particle.mass;
        }
      });
  return count == 0
             ? 0
             : snapshot.box_size * std::max(0.2 * std::cbrt(own / count / std::max(filling, own)), 1e-6);
}

/// Sends each list to its rank, and returns those that arrive, end to end.
template <typename Value>
std::vector<Value> exchanged(Communicator& ranks, std::vector<std::vector<Value>> by_rank) {
  by_rank = ranks.all_to_all(std::move(by_rank));
  std::vector<Value> all = std::move(by_rank.front());
  for (const auto& part : std::span(by_rank).subspan(1)) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// The particles of one rank's slab of the box, and those within a linking length beyond its upper face. They
/// are in input order.
struct Slab {
  struct Entry {
    std::size_t index = 0;
    bool own = false;     ///< It lies in the slab itself.
    bool shared = false;  ///< Another rank has it too.
  };
  std::vector<glm::dvec3> positions;
  std::vector<Entry> entries;
};

/// Sends the linked particles to the ranks, so that one of those has both of any two friends.
Slab own_slab(const Snapshot& snapshot, std::span<const std::size_t> linked, double length) {
  const auto count = static_cast<std::int64_t>(snapshot.ranks().place().size);
  const auto slab_at = [&](double x) {
    return static_cast<std::int64_t>(std::floor(x / snapshot.box_size * static_cast<double>(count)));
  };
  std::vector<std::vector<glm::dvec3>> positions(snapshot.ranks().place().size);
  std::vector<std::vector<Slab::Entry>> entries(positions.size());
  const std::size_t first = snapshot.first();
  for (const std::size_t row : linked) {
    const glm::dvec3 position = snapshot.particles[row].position;
    const std::int64_t home = slab_at(position.x);
    const std::int64_t lowest = std::max(slab_at(position.x - 1.001 * length), home - count + 1);
    for (std::int64_t slab = lowest; slab <= home; ++slab) {
      const auto rank = static_cast<std::size_t>((slab % count + count) % count);
      positions[rank].push_back(position);
      entries[rank].push_back({first + row, slab == home, lowest < home});
    }
  }
  return {exchanged(snapshot.ranks(), std::move(positions)), exchanged(snapshot.ranks(), std::move(entries))};
}

/// A particle and its group. Both are input indices: a group is known by its first particle.
struct Member {
  std::size_t group = 0;
  std::size_t index = 0;
};

/// Joins the groups of different slabs that have a particle in common. Returns the whole group of each such
/// part.
std::map<std::size_t, std::size_t> join_groups(std::span<const Member> shared) {
  std::map<std::size_t, std::size_t> parents;
  const auto root_of = [&](std::size_t index) {
    for (parents.try_emplace(index, index); parents[index] != index;)
      index = parents[index] = parents[parents[index]];
    return index;
  };
  for (const auto& [group, index] : shared) {
    const auto [low, high] = std::minmax({root_of(group), root_of(index)});
    parents[high] = low;
  }
  for (auto& [index, parent] : parents) parent = root_of(index);
  return parents;
}

/// Returns the members of the groups that may be haloes, in order. Each such group is whole on one rank.
std::vector<Member> find_members(const Slab& slab, const Box& box, double length, Communicator& ranks) {
  const std::vector<std::size_t> firsts = link_friends(slab.positions, box, length);
  std::vector<std::size_t> sizes(firsts.size());
  std::vector<Member> shared;
  for (std::size_t k = 0; k < firsts.size(); ++k) {
    // A group that goes on in another slab may be large enough.
    sizes[firsts[k]] += slab.entries[k].shared ? fewest_in_halo : 1;
    if (slab.entries[k].shared) shared.push_back({slab.entries[firsts[k]].index, slab.entries[k].index});
  }
  const std::map<std::size_t, std::size_t> wholes = join_groups(ranks.gather(shared));
  std::vector<std::vector<Member>> by_rank(ranks.place().size);
  for (std::size_t k = 0; k < firsts.size(); ++k) {
    if (!slab.entries[k].own || sizes[firsts[k]] < fewest_in_halo) continue;
    const std::size_t part = slab.entries[firsts[k]].index;
    const std::size_t group = wholes.contains(part) ? wholes.at(part) : part;
    by_rank[group % by_rank.size()].push_back({group, slab.entries[k].index});
  }
  std::vector<Member> members = exchanged(ranks, std::move(by_rank));
  std::ranges::sort(members, {}, [](const Member& own) { return std::pair(own.group, own.index); });
  return members;
}

Halo halo_of(std::span<const Particle> particles, const Box& box) {
  Halo halo{particles.size()};
  const glm::dvec3 from = particles.front().position;
  double inertia = 0;
  for (const Particle& particle : particles) {
    const glm::dvec3 offset = box.shortest(particle.position - from);
    halo.mass += particle.mass;
    halo.centre += particle.mass * offset;
    halo.velocity += particle.mass * particle.velocity;
    inertia += particle.mass * glm::dot(offset, offset);
  }
  halo.centre /= halo.mass;
  halo.velocity /= halo.mass;
  halo.radius = std::sqrt(std::max(inertia / halo.mass - glm::dot(halo.centre, halo.centre), 0.0));
  halo.centre = box.wrapped(from + halo.centre);
  return halo;
}

}  // namespace

HaloCatalogue find_haloes(const Snapshot& snapshot) {
  const Particles& particles = snapshot.particles;
  const bool has_dark = any_particle(snapshot, is_dark);
  std::vector<std::size_t> linked;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    if (has_dark ? is_dark(particles[row]) : particles[row].mass > 0) linked.push_back(row);
  }
  const double length = linking_length_of(snapshot, linked);
  if (length == 0) return {};
  const Box box = extent_of_box(snapshot);
  const std::vector<Member> members =
      find_members(own_slab(snapshot, linked, length), box, length, snapshot.ranks());

  std::vector<std::size_t> indices(members.size());
  std::ranges::transform(members, indices.begin(), &Member::index);
  const Particles fetched =
      fetch_rows(snapshot.slice(), indices, [&](std::size_t row) { return particles[row]; });
  std::vector<Halo> haloes;
  for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
    while (end < members.size() && members[end].group == members[first].group) ++end;
    if (end - first >= fewest_in_halo)
      haloes.push_back(halo_of(std::span(fetched).subspan(first, end - first), box));
  }
  haloes = snapshot.ranks().gather(haloes);
  std::ranges::sort(haloes, std::greater(), [](const Halo& own) {
    return std::tuple(own.mass, own.centre.x, own.centre.y, own.centre.z);
  });
  return {length, std::move(haloes)};
}

}  // namespace polyglow
