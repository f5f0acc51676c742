// An HDF5 file can name any other file as the place of its values: by a link, a virtual dataset or external
// storage. A file from someone else must not copy the user's other files into an output, so only its own
// parts are read.
#pragma once

#include <filesystem>
#include <vector>

#include "app/io/hdf5/hdf5_library.hpp"

namespace polyglow {

/// A file that is open for reading. Its calls throw InputError where it leads to a file that is not one of
/// its parts. They need the Hdf5Lock, and so does the destructor.
class Hdf5File {
 public:
  explicit Hdf5File(const std::filesystem::path& path);

  [[nodiscard]] Hdf5Handle group(const std::string& name) const;
  /// `cache_bytes` is the size of the cache for its chunks, or 0 for the default.
  [[nodiscard]] Hdf5Handle dataset(const std::string& name, std::size_t cache_bytes = 0) const;
  /// Returns the files that hold the dataset's values. Throws if one is missing, since libhdf5 would give
  /// zeros for it.
  [[nodiscard]] std::vector<std::filesystem::path> files_of(const Hdf5Handle& dataset) const;

 private:
  enum class Content : std::uint8_t { hdf5, raw };

  [[nodiscard]] Hdf5Handle open_in(const Hdf5Handle& file, const std::string& name, const std::string& place,
                                   const Hdf5Handle& access) const;
  [[nodiscard]] std::filesystem::path find_part(const std::string& place, const std::filesystem::path& holder,
                                                const std::filesystem::path& given, Content content) const;
  [[nodiscard]] bool is_part(const std::filesystem::path& path, Content content) const;
  [[nodiscard]] bool has_same_header(const std::filesystem::path& path) const;
  [[nodiscard]] std::vector<std::filesystem::path> virtual_sources(const Hdf5Handle& dataset,
                                                                   const Hdf5Handle& creation) const;
  [[nodiscard]] std::vector<std::filesystem::path> external_files(const Hdf5Handle& dataset,
                                                                  const Hdf5Handle& creation) const;

  std::filesystem::path path_;
  Hdf5Handle file_;
};

}  // namespace polyglow
