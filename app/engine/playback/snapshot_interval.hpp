#pragma once

#include "compute/particles/host_state.hpp"
#include "compute/splat/palette.hpp"

namespace polyglow {

/// A snapshot, ready to be drawn.
struct PreparedSnapshot {
  /// `number` stands in for the time of one that has none.
  PreparedSnapshot(Snapshot taken, const Units& units, std::size_t number);

  Snapshot snapshot;
  HostState state;  ///< With smoothing lengths.
  Palette palette;
  bool timed;
};

/// The way from one snapshot to the next. It has the first's particles, and one that the next lacks coasts.
struct SnapshotInterval {
  SnapshotInterval(std::shared_ptr<const PreparedSnapshot> start, const PreparedSnapshot& next);

  std::shared_ptr<const PreparedSnapshot> from;
  HostState to;
  double time_span = 0;
  /// For which the velocities hold, in device units; 0 if they say nothing of the way.
  double duration = 0;
};

}  // namespace polyglow
