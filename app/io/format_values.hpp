// The values that a snapshot must be given, so that the readers of a format take it for the same physical
// system.
#pragma once

#include <filesystem>

#include "compute/model/unit_conversion.hpp"

namespace polyglow {

/// Each converts a snapshot that is to be written to that path. It throws InputError, with only the reason,
/// if no values would be read rightly.
void convert_for_table(Snapshot& snapshot, const std::filesystem::path& path);
void convert_for_hdf5(Snapshot& snapshot, const std::filesystem::path& path);
void convert_for_gadget(Snapshot& snapshot, const std::filesystem::path& path);

/// Throws in that way unless any cosmology has its parameters.
void require_known_cosmology(const Snapshot& snapshot);

}  // namespace polyglow
