// The group /Checkpoint, which makes an HDF5 snapshot a checkpoint. docs/formats.md describes it.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

class Hdf5Group;
class Hdf5OutputGroup;

/// A change of layout takes a new version, and the reader keeps every earlier one.
inline constexpr int checkpoint_version = 4;

/// Throws InputError for a checkpoint from a later Polyglow.
void check_checkpoint_version(const Hdf5Group& root);
/// If the file has the group, this reads the snapshot's restart and view settings from it. The snapshot must
/// already have its particles.
void read_checkpoint(const Hdf5Group& root, Snapshot& snapshot);
void write_checkpoint(const Hdf5OutputGroup& root, const Snapshot& snapshot);

}  // namespace polyglow
