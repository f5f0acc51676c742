// Gadget's binary formats: 1, with blocks in a fixed order, and 2, with a name before each.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

bool is_gadget(const std::filesystem::path& path, std::string_view start);
Loaded read_gadget(const std::filesystem::path& path, const ReadOptions& options);

void write_gadget1(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options);
void write_gadget2(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options);

/// Converts to Gadget's conventions and usual units. The binary formats have no place for units, and yt
/// assumes those.
void convert_for_gadget(Snapshot& snapshot, const std::filesystem::path& path);
/// Returns the type that a particle is read back with. The formats have only six.
std::size_t gadget_type(ParticleType type);
/// These return whether writing would round a value to 32 bits.
bool gadget1_rounds(const Snapshot& snapshot, const WriteOptions& options);
bool gadget2_rounds(const Snapshot& snapshot, const WriteOptions& options);
/// Returns a warning if the reals or the ids will have 64 bits, and else an empty string.
std::string gadget_unusual_widths(const Snapshot& snapshot, const WriteOptions& options);

}  // namespace polyglow
