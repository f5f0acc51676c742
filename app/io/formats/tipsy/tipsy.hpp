// Tipsy: a header, then gas, dark and star particles, each as a row of reals. Ids are in a file beside it.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

bool looks_like_tipsy(std::string_view start);
Loaded read_tipsy(const std::filesystem::path& path, const ReadOptions& options);

/// The type that a particle has when it is read back.
std::size_t tipsy_type(ParticleType type);
/// The file of ids, which is written unless they count from 0 and there is none to replace.
std::filesystem::path tipsy_ids_path(const std::filesystem::path& path);
/// `big_endian` holds unless the options say.
void write_tipsy(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options,
                 bool big_endian);

}  // namespace polyglow
