#include "compute/model/snapshot.hpp"

#include "compute/model/parallel.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

/// Replaces each list that has an entry for each particle by `change(list, entries for one particle)`.
template <typename Change>
void change_lists(Snapshot& snapshot, const Slice& slice, const Change& change) {
  const std::size_t rows = snapshot.particles.size();
  const auto apply = [&](auto& list) {
    const std::size_t width = list.size() / rows;
    if (width > 0) list = change(std::move(list), width);
  };
  apply(snapshot.particles);
  apply(snapshot.softenings);
  apply(snapshot.potentials);
  apply(snapshot.accelerations);
  snapshot.division = slice.divided() ? std::optional(slice) : std::nullopt;
  if (!snapshot.restart) return;
  Restart restart = *snapshot.restart;
  for (std::vector<std::byte>& column : restart.columns) apply(column);
  apply(restart.strides);
  if (SharedList& chosen = restart.parameters.chosen_softenings; !chosen.empty())
    chosen = SharedList(change(std::vector(chosen.values().begin(), chosen.values().end()), 1), slice);
  snapshot.restart = std::make_shared<const Restart>(std::move(restart));
}

}  // namespace

Snapshot divided_among(Snapshot whole, Communicator& ranks) {
  const Slice slice(whole.particles.size(), ranks);
  if (!slice.divided()) return whole;
  change_lists(whole, slice, [share = slice.own()](auto list, std::size_t width) {
    const auto own = std::span(list).subspan(share.first * width, share.count * width);
    return decltype(list)(own.begin(), own.end());
  });
  return whole;
}

Snapshot gathered(Snapshot snapshot) {
  const Slice slice = snapshot.slice();
  if (!slice.divided()) return snapshot;
  change_lists(snapshot, Slice(slice.count()), [&](auto list, std::size_t width) {
    return move_rows(slice.ranks(), std::move(list), slice.own(), {0, slice.count()}, width);
  });
  return snapshot;
}

Snapshot rows_of(Snapshot whole, std::span<const std::size_t> rows) {
  whole.restart.reset();
  whole.lineage.clear();
  whole.file_fields.reset();
  change_lists(whole, Slice(rows.size()), [&](const auto& list, std::size_t /*width*/) {
    std::remove_cvref_t<decltype(list)> picked;
    for (const std::size_t row : rows) picked.push_back(list[row]);
    return picked;
  });
  return whole;
}

std::size_t count_massive(const Snapshot& snapshot) {
  return snapshot.ranks().total(count_massive(snapshot.particles));
}

double total_mass(const Snapshot& snapshot) {
  return snapshot.ranks().in_turn(0.0, [&](double& mass) {
    for (const Particle& particle : snapshot.particles) mass += particle.mass;
  });
}

double largest_mass(const Snapshot& snapshot) {
  return snapshot.ranks().most(reduce_rows(snapshot.particles.size(), 0.0, std::ranges::max,
                                           [&](std::size_t row) { return snapshot.particles[row].mass; }));
}

Particles pick_particles(const Snapshot& snapshot, std::span<const std::size_t> indices) {
  return snapshot.slice().pick(indices, [&](std::size_t row) { return snapshot.particles[row]; });
}

}  // namespace polyglow
