#include "app/io/formats/sliced_reading.hpp"

namespace polyglow {

Share reserve_slice(Snapshot& snapshot, std::size_t count, const ReadOptions& options) {
  if (options.trial) {
    check_particle_count(count, options.trial->size);
    return {};
  }
  const Slice slice(count, *options.ranks);
  read_together(*options.ranks, [&] {
    check_particle_count(count, slice.ranks().place().size);
    reserve_particles(snapshot.particles, slice.own().count);
  });
  if (slice.divided()) snapshot.division = slice;
  return slice.own();
}

void agree_on_fields(Snapshot& snapshot) {
  Communicator& ranks = snapshot.ranks();
  snapshot.unsigned_ids = ranks.any(snapshot.unsigned_ids);
  if (ranks.any(!snapshot.softenings.empty()))
    read_together(ranks, [&] { snapshot.softenings.resize(snapshot.particles.size()); });
}

}  // namespace polyglow
