#include "app/io/formats/hdf5/input_order.hpp"

#include "app/io/formats/sliced_reading.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

bool is_index_permutation(const Slice& slice, std::span<const std::uint64_t> indices) {
  const Share own = slice.own();
  const std::size_t count = slice.count();
  const auto too_large = [&](std::size_t row) { return indices[row] >= count; };
  if (!slice.ranks().all(indices.size() == own.count && count_rows_where(indices.size(), too_large) == 0))
    return false;
  std::vector<bool> taken(own.count);
  scatter_values(
      slice, indices.size(), [&](std::size_t row) { return indices[row]; },
      [&](std::uint64_t index) { return slice.owner(index); },
      [&](std::uint64_t index) { taken[index - own.first] = true; });
  return slice.ranks().all(std::ranges::find(taken, false) == taken.end());
}

/// Needs memory for a second copy of this rank's particles.
void order_across_ranks(Snapshot& snapshot, std::span<const std::uint64_t> indices) {
  struct Row {
    Particle particle;
    double softening;
    std::uint64_t index;
  };
  const Slice slice = snapshot.slice();
  const std::size_t first = slice.own().first;
  const bool softened = !snapshot.softenings.empty();
  Particles particles;
  std::vector<double> softenings;
  read_together(slice.ranks(), [&] {
    reserve_particles(particles, indices.size());
    particles.resize(indices.size());
    softenings.resize(snapshot.softenings.size());
  });
  scatter_values(
      slice, indices.size(),
      [&](std::size_t row) {
        return Row{snapshot.particles[row], softened ? snapshot.softenings[row] : 0, indices[row]};
      },
      [&](const Row& row) { return slice.owner(row.index); },
      [&](const Row& row) {
        particles[row.index - first] = row.particle;
        if (softened) softenings[row.index - first] = row.softening;
      });
  snapshot.particles = std::move(particles);
  snapshot.softenings = std::move(softenings);
}

/// Particles that were sorted by type mostly follow each other as they did before, so whole runs are swapped.
void order_in_place(Snapshot& snapshot, std::span<std::uint64_t> indices) {
  for (std::size_t first = 0; first < indices.size(); ++first) {
    while (indices[first] != first) {
      const std::size_t place = indices[first];
      std::size_t length = 1;
      while (first + length < place && indices[first + length] == place + length) ++length;
      for_each_row(length, [&](std::size_t k) {
        std::swap(snapshot.particles[first + k], snapshot.particles[place + k]);
        if (!snapshot.softenings.empty())
          std::swap(snapshot.softenings[first + k], snapshot.softenings[place + k]);
        std::swap(indices[first + k], indices[place + k]);
      });
    }
  }
}

}  // namespace

bool restore_input_order(Loaded& loaded, std::vector<std::uint64_t> indices) {
  Snapshot& snapshot = loaded.snapshot;
  if (snapshot.ranks().all(indices.empty())) return true;
  if (!is_index_permutation(snapshot.slice(), indices)) return false;
  if (snapshot.division) {
    order_across_ranks(snapshot, indices);
  } else {
    loaded.other_fields.reorder(indices);
    order_in_place(snapshot, indices);
  }
  return true;
}

}  // namespace polyglow
