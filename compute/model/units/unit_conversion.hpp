// Giving one physical system other numbers. G, the softenings, the box and the forces follow the particles.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// What lengths, masses and velocities are multiplied by.
struct UnitFactors {
  double length = 1;
  double mass = 1;
  double velocity = 1;

  bool operator==(const UnitFactors&) const = default;
};

/// Multiplies the values, and divides the units, if it has any.
void rescale(Snapshot& snapshot, UnitFactors factors);
/// It must have units.
void convert_units(Snapshot& snapshot, const PhysicalUnits& to);

/// Changes the values of a cosmological snapshot, and keeps its units. Any other is left alone.
void convert_conventions(Snapshot& snapshot, const Conventions& to);
/// Likewise, but keeps the values and changes the units and G.
void relabel_conventions(Snapshot& snapshot, const Conventions& to);

/// Drops the box. A cosmological snapshot gets physical lengths and masses, peculiar velocities and the time
/// 0, and a halo that lies across the faces of its box is put together.
void make_isolated(Snapshot& snapshot);

}  // namespace polyglow
