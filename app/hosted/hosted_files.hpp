#pragma once

#include "app/engine/simulation.hpp"
#include "app/io/formats/loaded.hpp"

namespace polyglow {

struct SnapshotRequest {
  std::filesystem::path path;
  std::string format{};  ///< If it is empty, the extension decides.
  bool potentials = false;
  bool accelerations = false;
};

/// Writes a simulation's snapshots and checkpoints when a caller asks. It never replaces the run's input,
/// except for a checkpoint by a later one.
class HostedFiles {
 public:
  /// `inputs` are the files that the run was read from.
  HostedFiles(std::vector<std::filesystem::path> inputs, bool from_checkpoint) : inputs_(std::move(inputs)) {
    // The program may change its folder later.
    for (std::filesystem::path& input : inputs_) input = std::filesystem::absolute(input);
    if (from_checkpoint) own_checkpoints_.push_back(inputs_.front());
  }

  /// Returns a sentence for each way in which the file differs from the simulation.
  std::vector<std::string> save(Simulation& simulation, const SnapshotRequest& request) const;
  /// Unless it may `overwrite`, it replaces only a checkpoint that this run started from or has written.
  void checkpoint(Simulation& simulation, const std::filesystem::path& path, bool overwrite);

 private:
  std::vector<std::filesystem::path> inputs_;
  std::vector<std::filesystem::path> own_checkpoints_;
};

}  // namespace polyglow
