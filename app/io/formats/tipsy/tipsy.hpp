// Tipsy: a header, then gas, dark and star particles, each as a row of reals. Ids are in a file beside it.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

bool is_tipsy(const std::filesystem::path& path, std::string_view start);
Loaded read_tipsy(const std::filesystem::path& path, const ReadOptions& options);

/// The standard form is big-endian and the native one little-endian, unless the options give a byte order.
/// The ids go into NAME.iord, which is left out if they count up from 0 and there is none to replace.
void write_standard_tipsy(const std::filesystem::path& path, const Snapshot& snapshot,
                          const WriteOptions& options);
void write_native_tipsy(const std::filesystem::path& path, const Snapshot& snapshot,
                        const WriteOptions& options);

/// Converts the snapshot to G = 1, in the units that other programs will assume for a file of this name.
/// Throws InputError, with only the reason, if they would misread any values there.
void convert_for_tipsy(Snapshot& snapshot, const std::filesystem::path& path);
/// Returns the type that a particle is read back with: gas, halo or star.
std::size_t tipsy_type(ParticleType type);
/// Returns whether writing would round a value to 32 bits.
bool tipsy_rounds(const Snapshot& snapshot, const WriteOptions& options);
/// Returns the names of the file of ids and of the parameter file.
std::vector<std::filesystem::path> tipsy_sidecar_paths(const std::filesystem::path& path);

}  // namespace polyglow
