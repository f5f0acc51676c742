// The group /Checkpoint, which makes an HDF5 snapshot a checkpoint. docs/formats.md describes it.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

class Hdf5Group;
class Hdf5OutputGroup;

/// A change of layout takes a new version, and the reader keeps every earlier one.
inline constexpr int checkpoint_version = 7;

/// Throws InputError for a checkpoint from a later Polyglow.
void check_checkpoint_version(const Hdf5Group& root);
/// Collective on the ranks that read the file, even if each has the whole snapshot. It reads the view
/// settings and this rank's slice of the restart from it, and checks the digest. The snapshot must already
/// have its particles and their softenings, in input order. An error on any rank is thrown on all.
void read_checkpoint(const Hdf5Group& root, Snapshot& snapshot, Communicator& ranks);
/// Writes the group, except for the datasets of checkpoint_tables(). `digest` comes from checkpoint_digest().
void write_checkpoint(const Hdf5OutputGroup& root, const Snapshot& snapshot, std::uint64_t digest);

}  // namespace polyglow
