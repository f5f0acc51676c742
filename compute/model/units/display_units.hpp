// The units in which pictures and panels label a system's values.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// What a system's numbers stand for.
struct InputUnits {
  std::optional<PhysicalUnits> physical{};
  std::optional<Cosmology> cosmology{};  ///< If there is one, times are scale factors.
  std::optional<Expansion> expansion{};  ///< That of a periodic box, in the input's unit of time.
};

/// Collective, for a periodic box with no physical units.
InputUnits units_of(const Snapshot& snapshot);

/// Returns the time at which particles have moved by their velocities times `lead`.
double time_after(const InputUnits& units, double time, double lead);

/// A named unit near the input's own. If the input has no physical units, it is the input's unit, with no
/// name.
struct DisplayUnit {
  std::string name;
  double factor = 1;  ///< It converts from the input's unit to this one.
};

/// Chooses a unit for that dimension. Comoving lengths stay comoving, as in "ckpc", and quantities per h stay
/// per h. Velocities are peculiar.
DisplayUnit display_unit(const InputUnits& units, Dimension dimension);
/// Chooses a unit for the quantity on a colour map.
DisplayUnit display_unit(const InputUnits& units, Colouring colouring);

/// Returns, for example, "z = 3.00, age 2.15 Gyr", or "z = 3.00, a = 0.250" if the age is not known.
std::string epoch_text(const Cosmology& cosmology, double scale_factor);

}  // namespace polyglow
