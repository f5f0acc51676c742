// The units in which pictures and panels label a system's values.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// What a system's numbers stand for.
struct InputUnits {
  std::optional<PhysicalUnits> physical{};
  std::optional<Cosmology> cosmology{};  ///< With one, times are scale factors.
};

InputUnits units_of(const Snapshot& snapshot);

/// A named unit near the input's own. With no physical units, it is the input's, and has no name.
struct DisplayUnit {
  std::string name;
  double factor = 1;  ///< From the input's unit to it.
};

/// Comoving lengths stay so, as "ckpc", and quantities per h too. Velocities are peculiar.
DisplayUnit display_unit(const InputUnits& units, Dimension dimension);
/// Of the quantity on a colour map.
DisplayUnit display_unit(const InputUnits& units, Colouring colouring);

/// "z = 3.00, a = 0.250"
std::string epoch_words(double scale_factor);

}  // namespace polyglow
