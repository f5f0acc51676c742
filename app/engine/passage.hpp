#pragma once

#include "compute/gravity/state.hpp"
#include "compute/splat/palette.hpp"

namespace polyglow {

/// A snapshot, ready to be drawn.
struct Still {
  /// `number` stands in for the time of one that has none.
  Still(Snapshot taken, const Units& units, std::size_t number);

  Snapshot snapshot;
  State state;  ///< With smoothing lengths.
  Palette palette;
  bool timed;
};

/// The way from one snapshot to the next. It has the first's particles, and one that the next lacks coasts.
struct Passage {
  Passage(std::shared_ptr<const Still> start, const Still& next);

  std::shared_ptr<const Still> from;
  State to;
  double time_span = 0;
  /// For which the velocities hold, in device units; 0 if they say nothing of the way.
  double duration = 0;
};

}  // namespace polyglow
