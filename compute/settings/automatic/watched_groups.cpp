#include "compute/settings/automatic/watched_groups.hpp"

#include <cmath>
#include <map>

#include "compute/model/parallel.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/species.hpp"

namespace polyglow {
namespace {

/// A large group has at least this many watched particles, and fewer than twice as many.
constexpr std::size_t watched_in_group = 64;
constexpr std::size_t fewest_in_group = 16;
constexpr std::size_t most_groups = 256;

/// A particle's species, and in the low 12 bits the exponent of its softening, or 0 if it has none.
using GroupKey = std::uint32_t;

/// The particles that one rank has of a group.
struct GroupPart {
  GroupKey key;
  std::size_t rank;
  std::size_t count;
};

/// Returns this rank's parts. `labels` holds each particle's species, and afterwards the place of its part.
std::vector<GroupPart> find_group_parts(const Snapshot& system, const Parameters& parameters,
                                        std::span<std::uint32_t> labels) {
  for_each_row(labels.size(), [&](std::size_t row) {
    const double softening = softening_of(system.particles, row, system.softenings, parameters);
    labels[row] =
        labels[row] << 12U | static_cast<GroupKey>(softening > 0 ? std::ilogb(softening) + 2048 : 0);
  });
  std::vector<GroupPart> parts;
  std::map<GroupKey, std::uint32_t> places;
  auto last = places.end();
  for (std::uint32_t& label : labels) {
    const GroupKey key = label;
    if (last == places.end() || last->first != key)
      last = places.try_emplace(key, static_cast<std::uint32_t>(parts.size())).first;
    if (last->second == parts.size()) parts.push_back({key, system.ranks().place().rank, 0});
    label = last->second;
    ++parts[last->second].count;
  }
  return parts;
}

/// Every particle of a group whose number in it is a multiple of `stride` is watched.
struct GroupSampling {
  std::size_t total = 0;
  std::size_t next = 0;    ///< The number in the group of this rank's next particle.
  std::size_t stride = 0;  ///< It is a power of two, or 0 if the group is not watched.
  std::size_t place = 0;   ///< The group's place among those that are watched.
};

}  // namespace

std::vector<std::vector<std::size_t>> choose_watched_groups(const Snapshot& system,
                                                            const Parameters& parameters) {
  Communicator& ranks = system.ranks();
  std::vector<std::uint32_t> labels = find_species(system).of_particle;
  const std::vector<GroupPart> parts = find_group_parts(system, parameters, labels);
  std::map<GroupKey, GroupSampling> groups;
  for (const GroupPart& part : ranks.gather(parts)) {
    GroupSampling& group = groups[part.key];
    group.total += part.count;
    if (part.rank < ranks.place().rank) group.next += part.count;
  }
  std::vector<std::vector<std::size_t>> chosen;
  for (auto& [key, group] : groups) {
    if (group.total < fewest_in_group || chosen.size() == most_groups) continue;
    group.stride = 1;
    while (group.total > (2 * watched_in_group - 1) * group.stride) group.stride *= 2;
    group.place = chosen.size();
    chosen.emplace_back();
  }
  std::vector<GroupSampling> of_part;
  of_part.reserve(parts.size());
  for (const GroupPart& part : parts) of_part.push_back(groups[part.key]);
  std::vector<std::array<std::size_t, 2>> watched;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    GroupSampling& group = of_part[labels[row]];
    if (group.stride > 0 && (group.next++ & (group.stride - 1)) == 0)
      watched.push_back({group.place, system.first() + row});
  }
  for (const auto& [place, index] : ranks.gather(watched)) chosen[place].push_back(index);
  return chosen;
}

}  // namespace polyglow
