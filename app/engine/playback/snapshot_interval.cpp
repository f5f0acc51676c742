#include "app/engine/playback/snapshot_interval.hpp"

#include <cstring>
#include <glm/common.hpp>

#include "app/engine/frames/first_view.hpp"
#include "compute/model/neighbours.hpp"
#include "compute/splat/splat_parameters.hpp"
#include "kernels/common/constants.h"

namespace polyglow {
namespace {

Snapshot without_restart(Snapshot snapshot) {
  snapshot.restart.reset();
  snapshot.lineage.clear();
  return snapshot;
}

/// A snapshot with another box than the first of its series is not wrapped into that.
Units units_for(const Snapshot& snapshot, Units units) {
  const Box box = extent_of_box(snapshot);
  units.periodic = units.periodic && std::abs(box.side / (units.length * BOX_SIDE) - 1) < 1e-5 &&
                   glm::distance(box.centre(), units.origin) < 1e-4 * box.side;
  return units;
}

}  // namespace

PreparedSnapshot::PreparedSnapshot(Snapshot taken, const Units& units, std::size_t number)
    : snapshot(without_restart(std::move(taken))),
      state(snapshot.particles, units_for(snapshot, units), {}),
      palette(make_palette(snapshot, first_spacings(snapshot), units)),
      timed(number == 0 || snapshot.time != 0) {
  if (!timed) snapshot.time = static_cast<double>(number);
  const std::vector<float> lengths = local_spacings(snapshot.particles, units.length / lengths_per_spacing);
  std::memcpy(state.row(Column::smoothing, 0), lengths.data(), std::span(lengths).size_bytes());
}

SnapshotInterval::SnapshotInterval(std::shared_ptr<const PreparedSnapshot> start,
                                   const PreparedSnapshot& next)
    : from(std::move(start)), to(from->state), time_span(next.snapshot.time - from->snapshot.time) {
  const Snapshot& first = from->snapshot;
  // A cosmological clock is not the time of its velocities.
  const double elapsed = first.cosmology || !next.timed ? 0 : std::max(time_span, 0.0);
  duration = elapsed / to.units().time;
  const std::vector<std::size_t> matches = match_by_id(first.particles, next.snapshot.particles);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Particle& particle = first.particles[i];
    glm::dvec3 displacement = particle.velocity * elapsed;
    if (matches[i] < next.snapshot.particles.size()) {
      for (const Column column : {Column::velocity, Column::smoothing})
        std::memcpy(to.row(column, i), next.state.row(column, matches[i]),
                    row_bytes(column, Precision::fp32));
      displacement = next.snapshot.particles[matches[i]].position - particle.position;
      // It leaves a periodic box, and does not cross it.
      if (first.box_size > 0) displacement -= first.box_size * glm::round(displacement / first.box_size);
    }
    const glm::vec3 goal = to.units().to_device(particle.position + displacement);
    std::memcpy(to.row(Column::position, i), &goal, sizeof goal);
  }
}

}  // namespace polyglow
