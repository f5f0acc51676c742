// HDF5 with a /Header and a /PartTypeN for each type, as GADGET, SWIFT, AREPO and GIZMO write it.
#pragma once

#include "app/io/loaded.hpp"

namespace polyglow {

class Hdf5Group;

Loaded read_gadget_hdf5(const std::filesystem::path& path, const ReadOptions& options);

/// A restart is written too. One with the devices' numbers makes a checkpoint.
void write_gadget_hdf5(const std::filesystem::path& path, const Snapshot& snapshot,
                       const WriteOptions& options);

/// Sets the units, G, the box, the cosmology and the softening from the attributes of any of those codes.
/// Returns each type's own softening, or 0.
std::vector<double> read_setting(const Hdf5Group& root, std::size_t types, Loaded& loaded);

}  // namespace polyglow
