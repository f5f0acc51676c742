// Works out the units and cosmology of a Tipsy snapshot that is being read.
#pragma once

#include "app/io/formats/units/description.hpp"

namespace polyglow {

/// Collective. Returns whether it looks like a cosmological run, which fills the cube of side 1 around the
/// origin and has Omega as its mass. Particles may have drifted a little way out.
bool fills_unit_box(const Snapshot& snapshot);

/// Collective. Uses NAME.units, the run's parameter file, or else the particles themselves, which must have
/// been read.
Description describe_tipsy(const std::filesystem::path& path, Loaded& loaded, Communicator& ranks);

}  // namespace polyglow
