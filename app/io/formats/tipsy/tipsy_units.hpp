// A Tipsy file has G = 1, and no word on its units or cosmology. Those are in a parameter file in its folder,
// which pynbody and yt apply to every Tipsy file there.
#pragma once

#include "app/io/files/output_file.hpp"
#include "app/io/formats/description.hpp"

namespace polyglow {

/// Of a snapshot whose particles have been read.
Description describe_tipsy(const std::filesystem::path& path, Loaded& loaded);

/// Gives the snapshot G = 1, in the units that other programs will take for a file of this name. Throws
/// InputError, with only the reason, if no values would be read rightly there.
void convert_for_tipsy(Snapshot& snapshot, const std::filesystem::path& path);

/// The parameter file that goes with that output, if its folder has no other.
std::filesystem::path tipsy_parameters_path(const std::filesystem::path& path);

/// The files that tell the meaning of a snapshot, with their text. `converted` is whether it has passed
/// convert_for_tipsy().
Companions tipsy_companions(const Snapshot& snapshot, const std::filesystem::path& path, bool converted);

}  // namespace polyglow
