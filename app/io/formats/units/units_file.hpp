// NAME.units is pynbody's way to give one snapshot its units. Polyglow adds G, the box and the cosmology.
#pragma once

#include "app/io/formats/units/parameter_file.hpp"

namespace polyglow {

std::filesystem::path units_file_path(const std::filesystem::path& snapshot);
/// Returns the text of the file. The snapshot must be in Gadget's conventions or Tipsy's.
std::string units_file_text(const Snapshot& snapshot);

/// Sets the units that the file has in pynbody's lines, with their powers of a and h if there is a cosmology.
/// Throws InputError for one that is not known.
void add_pynbody_units(const ParameterFile& file, Description& description);

}  // namespace polyglow
