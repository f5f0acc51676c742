#pragma once

#include "compute/model/look.hpp"
#include "compute/model/physical_units.hpp"

namespace polyglow {

/// A named unit near the input's own. With no physical units, it is the input's, and has no name.
struct DisplayUnit {
  std::string name;
  double factor = 1;  ///< From the input's unit to it.
};

DisplayUnit display_unit(const std::optional<PhysicalUnits>& units, Dimension dimension);
/// Of the quantity on a colour map.
DisplayUnit display_unit(const std::optional<PhysicalUnits>& units, Colouring colouring);

}  // namespace polyglow
