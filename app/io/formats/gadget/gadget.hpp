// Gadget's binary formats: 1, with blocks in a fixed order, and 2, with a name before each.
#pragma once

#include "app/io/formats/gadget/gadget_layout.hpp"

namespace polyglow {

bool looks_like_gadget(std::string_view start);
Loaded read_gadget(const std::filesystem::path& path, const ReadOptions& options);

/// The type that the formats have for a particle's.
std::size_t gadget_type(ParticleType type);
/// Many readers take only 32-bit reals, so wider ones must be asked for, or be needed for their range.
bool gadget_has_doubles(const Particles& particles, const WriteOptions& options);
/// Ids are 32 bits wide if that changes none of them.
bool gadget_has_long_ids(const Particles& particles);
void write_gadget(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options,
                  bool named_blocks);

}  // namespace polyglow
