// The group /Polyglow, with which an HDF5 output says what run wrote it. docs/formats.md describes it.
#pragma once

#include <filesystem>
#include <optional>

#include "compute/model/snapshot.hpp"

namespace polyglow {

class Hdf5Group;
class Hdf5OutputGroup;

/// A change of layout takes a new version, and the reader keeps every earlier one.
inline constexpr int run_record_version = 3;

/// Writes the snapshot's lineage and step and, unless it is a checkpoint, its physics. It must have a
/// restart.
void write_run_record(const Hdf5OutputGroup& root, const Snapshot& snapshot);
/// If the file has the group, this gives the snapshot its lineage, and a restart unless it has one. The rest
/// of the snapshot must have been read already.
void read_run_record(const Hdf5Group& root, Snapshot& snapshot);

/// Where a file stands in its run.
struct RunPoint {
  Lineage lineage;  ///< It is empty for an old checkpoint that stores none.
  std::uint64_t step = 0;
  bool checkpoint = false;
};

/// Reads a file's RunPoint without reading its particles. Returns nothing if no run wrote the file, or if it
/// cannot be read.
std::optional<RunPoint> read_run_point(const std::filesystem::path& path);

}  // namespace polyglow
