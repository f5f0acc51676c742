// Expresses one physical system in other units. G, the softenings, the box and the forces are converted with
// the particles.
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

/// Multiplies the snapshot's values by the factors, and divides its units, if it has any, by them.
void rescale(Snapshot& snapshot, UnitFactors factors);
/// Converts the snapshot to other units. It must already have units.
void convert_units(Snapshot& snapshot, const PhysicalUnits& to);

/// Converts a cosmological snapshot to other conventions by changing its values, and keeps its units. Any
/// other snapshot is left alone.
void convert_conventions(Snapshot& snapshot, const Conventions& to);
/// Converts a cosmological snapshot to other conventions by changing its units and G, and keeps its values.
void relabel_conventions(Snapshot& snapshot, const Conventions& to);

/// Collective. Drops the box. A cosmological snapshot gets physical lengths and masses, peculiar velocities
/// and the time 0, and a halo that lies across the faces of its box is put together.
void make_isolated(Snapshot& snapshot);

}  // namespace polyglow
