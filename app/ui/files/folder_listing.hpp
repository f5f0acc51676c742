// What the file dialog lists.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace polyglow {

struct FolderEntry {
  std::filesystem::path name;
  bool folder = false;
  std::uintmax_t bytes = 0;
  std::string modified{};  ///< The local date and time, as in "2026-03-14 09:26".
};

/// Lists all but the hidden entries, with the folders first. Throws std::filesystem::filesystem_error.
std::vector<FolderEntry> list_folder(const std::filesystem::path& folder);

enum class FileFilter : std::uint8_t { all, snapshots, tables, scenes };
inline constexpr std::array<std::string_view, 4> file_filter_names{"All-files", "Snapshots",
                                                                   "Tables-and-arrays", "Scenes"};

/// Returns whether the entry's name holds `part`, in any case, and it is a folder or a file of that kind.
bool passes_filter(const FolderEntry& entry, FileFilter filter, const std::string& part);

}  // namespace polyglow
