#pragma once

#include <filesystem>

#include "compute/model/view/density_map.hpp"

namespace polyglow {

/// Throws InputError unless the name ends in .npy or .csv.
void check_density_name(const std::filesystem::path& path);

/// Writes a .npy array with the top row first, or a CSV with a row `x,y,density` for each pixel, where x and
/// y are measured from the centre.
void write_density(const std::filesystem::path& path, const DensityMap& map);

}  // namespace polyglow
