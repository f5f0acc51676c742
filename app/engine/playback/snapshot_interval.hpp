#pragma once

#include "compute/particles/host_state.hpp"
#include "compute/splat/palette.hpp"

namespace polyglow {

/// A snapshot, ready to be drawn.
struct PreparedSnapshot {
  /// `number` stands in for the time of a snapshot that has none.
  PreparedSnapshot(Snapshot taken, const Units& units, std::size_t number);

  Snapshot snapshot;
  HostState state;  ///< It has smoothing lengths.
  Palette palette;
  bool timed;
};

/// The motion from one snapshot to the next. It has the first snapshot's particles, and one that the next
/// lacks moves on at its own velocity.
struct SnapshotInterval {
  SnapshotInterval(std::shared_ptr<const PreparedSnapshot> start, const PreparedSnapshot& next);

  std::shared_ptr<const PreparedSnapshot> from;
  HostState to;
  double time_span = 0;
  /// The time for which the velocities hold, in device units. It is 0 if they say nothing of the path.
  double duration = 0;
};

}  // namespace polyglow
