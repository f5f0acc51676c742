// HDF5 with a /Header and a /PartTypeN for each type, as GADGET, SWIFT, AREPO and GIZMO write it.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

class Hdf5Group;
class Hdf5Input;

/// Returns whether the file has a group for a type of particles, or a header that counts them.
bool is_gadget_style(const Hdf5Group& root);
/// `input` must have the file open.
Loaded read_gadget_hdf5(Hdf5Input& input, const std::filesystem::path& path, const ReadOptions& options);

/// If the snapshot has a Restart, the record of its run is written too. If that holds the devices' own state,
/// the file is a checkpoint. It is collective on the snapshot's ranks, and an error on any is thrown on all.
void write_gadget_hdf5(const std::filesystem::path& path, const Snapshot& snapshot,
                       const WriteOptions& options);

}  // namespace polyglow
