// The folder where the window keeps a run, or a scene, that the user leaves without saving.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace polyglow {

/// Describes one such file. All of these members are encoded in its name.
struct KeptFile {
  std::string stamp;          ///< When it was written, as time_stamp() gives it.
  std::uint64_t seconds = 0;  ///< How long the run had taken.
  std::uint64_t step = 0;
  std::string input;   ///< The name of the run's input, with no extension.
  bool scene = false;  ///< If set, it is a scene file and not a checkpoint.

  /// Returns its path, which is in polyglow/kept under the user's folder for state.
  [[nodiscard]] std::filesystem::path path() const;
  /// Parses a file's name. Returns nothing if it is not of this form.
  static std::optional<KeptFile> named(const std::filesystem::path& name);
};

/// Lists the files in the folder, newest first.
std::vector<KeptFile> kept_files();

/// Deletes all but the newest three checkpoints, the three others that took longest, and the newest six
/// scenes. The newest and the longest checkpoint always stay, and others only while the total is within 4
/// GiB.
void prune_kept_files();

}  // namespace polyglow
