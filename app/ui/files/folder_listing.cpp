#include "app/ui/files/folder_listing.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "app/io/formats/series.hpp"
#include "compute/model/units/physical_units.hpp"

namespace polyglow {
namespace {

std::string modified_text(const std::filesystem::directory_entry& entry) {
  std::error_code unknown;
  const auto age = std::filesystem::file_time_type::clock::now() - entry.last_write_time(unknown);
  if (unknown) return {};
  const auto time = std::chrono::round<std::chrono::seconds>(std::chrono::system_clock::now() - age);
  return fmt::format("{:%Y-%m-%d %H:%M}",
                     fmt::localtime(std::max<std::time_t>(time.time_since_epoch().count(), 0)));
}

}  // namespace

std::vector<FolderEntry> list_folder(const std::filesystem::path& folder) {
  std::vector<FolderEntry> entries;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    std::error_code unknown;
    if (entry.path().filename().string().starts_with('.')) continue;
    entries.push_back({entry.path().filename(), entry.is_directory(unknown),
                       entry.is_regular_file(unknown) ? entry.file_size(unknown) : 0, modified_text(entry)});
  }
  std::ranges::sort(entries, [](const FolderEntry& a, const FolderEntry& b) {
    return a.folder != b.folder ? a.folder : precedes_by_name(a.name, b.name);
  });
  return entries;
}

bool passes_filter(const FolderEntry& entry, FileFilter filter, const std::string& part) {
  if (lower_case(entry.name.string()).find(lower_case(part)) == std::string::npos) return false;
  if (entry.folder || filter == FileFilter::all) return true;
  const std::string extension = lower_case(entry.name.extension().string());
  const auto among = [&](std::string_view extensions) {
    return !extension.empty() && extensions.find(extension + ' ') != std::string_view::npos;
  };
  if (filter == FileFilter::scenes) return among(".toml ");
  if (filter == FileFilter::tables) return among(".csv .tsv .txt .dat .ecsv .npy .npz ");
  // Gadget's and Tipsy's files often have no extension, or a number for one.
  return among(".hdf5 .h5 .gadget .tipsy .std .bin .dat .snp .nemo ") ||
         extension.find_first_not_of(".0123456789") == std::string::npos;
}

}  // namespace polyglow
