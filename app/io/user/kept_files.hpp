// The folder where the window keeps a run, or a scene, that the user leaves without saving.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace polyglow {

/// All of this is in the file's name.
struct KeptFile {
  std::string stamp;          ///< As time_stamp() gives it.
  std::uint64_t seconds = 0;  ///< That the run took.
  std::uint64_t step = 0;
  std::string input;   ///< The name of the run's input, with no extension.
  bool scene = false;  ///< It has no state, and is not a checkpoint.

  /// In polyglow/kept, under the user's folder for state.
  [[nodiscard]] std::filesystem::path path() const;
  /// Nothing for another name.
  static std::optional<KeptFile> named(const std::filesystem::path& name);
};

/// Newest first.
std::vector<KeptFile> kept_files();

/// Leaves the newest three checkpoints, the three others that took longest, and the newest six scenes. Beyond
/// the newest and the longest, checkpoints take no more than 4 GiB in all.
void prune_kept_files();

}  // namespace polyglow
