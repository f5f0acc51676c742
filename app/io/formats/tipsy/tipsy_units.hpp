// A Tipsy file has G = 1, and no word on its units or cosmology. Those are in a parameter file in its folder,
// which pynbody and yt apply to every Tipsy file there.
#pragma once

#include "app/io/files/output_file.hpp"
#include "app/io/formats/units/description.hpp"

namespace polyglow {

/// The parameter file that goes with that output, if its folder has no other.
std::filesystem::path tipsy_parameters_path(const std::filesystem::path& path);

/// The files that tell the meaning of a snapshot, with their text. `converted` is whether it has passed
/// convert_for_tipsy().
Sidecars tipsy_sidecars(const Snapshot& snapshot, const std::filesystem::path& path, bool converted);

}  // namespace polyglow
