// A Tipsy file has G = 1, and says nothing of its units or cosmology. Those are in a parameter file in its
// folder, which pynbody and yt apply to every Tipsy file there.
#pragma once

#include "app/io/formats/units/parameter_file.hpp"

namespace polyglow {

/// The unit of dKpcUnit, in centimetres.
inline constexpr double tipsy_kiloparsec = 1e3 * parsec;

/// Returns the other files in the folder of `path`, leaving out hidden ones.
std::vector<std::filesystem::path> visible_neighbours(const std::filesystem::path& path);

/// These return the .param files in the snapshot's folder, and in the folder above it. `with_pkdgrav` adds
/// PKDGRAV's .par files.
std::vector<ParameterFile> tipsy_parameters_beside(const std::filesystem::path& path, bool with_pkdgrav);
std::vector<ParameterFile> tipsy_parameters_above(const std::filesystem::path& path, bool with_pkdgrav);

/// Returns the parameter file that applies to a snapshot. That is the one that names it most fully, or else
/// the only one there that another program wrote, or else one in the folder above that names it.
std::optional<ParameterFile> tipsy_parameters_for(const std::filesystem::path& path);

bool is_written_by_polyglow(const ParameterFile& file);

/// Returns the units, box and cosmology of a run. `time` is the snapshot's, which in a comoving run is the
/// scale factor.
Description describe_tipsy_run(const ParameterFile& file, double time);

/// Returns the text of a parameter file for a snapshot that has passed convert_for_tipsy().
std::string tipsy_parameters_text(const Snapshot& snapshot);

}  // namespace polyglow
