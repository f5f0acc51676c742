// The group /Polyglow, with which an HDF5 output says what run wrote it. docs/formats.md describes it.
#pragma once

#include <filesystem>
#include <memory>

#include "compute/model/snapshot.hpp"

namespace polyglow {

class Hdf5Group;
class Hdf5Input;
class NewGroup;

/// A change of layout takes a new version, and the reader keeps every earlier one.
inline constexpr int run_record_version = 1;

/// Of a snapshot with a restart: its lineage and step and, unless it is a checkpoint, its physics.
void write_run_record(const NewGroup& root, const Snapshot& snapshot);
/// If there is such a group, gives the snapshot its lineage, and a restart unless it has one. The snapshot
/// must have all else.
void read_run_record(const Hdf5Group& root, Snapshot& snapshot);

/// Where a file stands in its run.
struct RunPoint {
  Lineage lineage;  ///< Empty for a checkpoint that has none.
  std::uint64_t step = 0;
  bool checkpoint = false;
};

/// Finds that without reading the particles.
class RunPointReader {
 public:
  RunPointReader();
  ~RunPointReader();

  /// Nothing if the file does not say, or cannot be read.
  std::optional<RunPoint> read(const std::filesystem::path& path);

 private:
  std::unique_ptr<Hdf5Input> input_;
};

}  // namespace polyglow
