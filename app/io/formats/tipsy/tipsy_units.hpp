// Chooses the units of a Tipsy output, and the files that state them. A parameter file applies to every Tipsy
// file in its folder, so a new output must not change the meaning of the others.
#pragma once

#include "app/io/files/output_file.hpp"
#include "app/io/formats/units/description.hpp"

namespace polyglow {

/// Returns the name of the parameter file that is written with an output, if its folder has no other.
std::filesystem::path tipsy_parameters_path(const std::filesystem::path& path);

/// Collective. Returns, on the root, the .units and .param files that the output needs, with their text.
/// `converted` says whether the snapshot has passed convert_for_tipsy().
Sidecars tipsy_sidecars(const Snapshot& snapshot, const std::filesystem::path& path, bool converted);

}  // namespace polyglow
