#pragma once

#include <filesystem>

#include "compute/model/view/density_map.hpp"

namespace polyglow {

/// Throws InputError unless the name ends in .npy or .csv.
void check_density_name(const std::filesystem::path& path);

/// An array with the top row first; or a row `x,y,density` for each pixel, with x and y from the centre.
void write_density(const std::filesystem::path& path, const DensityMap& map);

}  // namespace polyglow
