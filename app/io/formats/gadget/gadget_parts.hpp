// Gadget's snapshots in several files, binary or HDF5.
#pragma once

#include "app/io/formats/sliced_reading.hpp"

namespace polyglow {

inline constexpr std::size_t max_parts = 100'000;

/// The header of one file.
struct PartHeader {
  std::vector<std::size_t> counts{};
  /// The counts over all the files. They are 0 where not given.
  std::vector<std::size_t> totals{};
  std::vector<double> masses{};
  double time = 0;
  std::size_t files = 1;
  /// If set, the header's counts were wrong, and `counts` comes from the data.
  bool recounted = false;
  std::size_t left_out = 0;  ///< This many of the particles in `counts` are not read.

  [[nodiscard]] std::size_t count() const;
};

/// Returns the names of the parts, such as "snap.2" for "snap", or with `hdf5` "snap.2.hdf5" for "snap.hdf5".
/// A single file keeps the name itself.
std::vector<std::filesystem::path> part_names(const std::filesystem::path& name, std::size_t files,
                                              bool hdf5);
/// Returns the name without its part number, or nothing if it has none.
std::optional<std::filesystem::path> common_name(const std::filesystem::path& part);

/// Collective. Reads the snapshot that `path` is a part of. Every part goes to `survey`, which checks its
/// header against its size, and only then to `read`, which adds this rank's particles. Neither may make a
/// collective call.
void read_parts(const std::filesystem::path& path, const ReadOptions& options, Loaded& loaded,
                const std::function<PartHeader(const std::filesystem::path&)>& survey,
                const std::function<void(const std::filesystem::path&, BlockCursor&)>& read);

}  // namespace polyglow
