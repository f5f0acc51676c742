#include "app/io/formats/numpy/npy.hpp"

#include <fmt/format.h>

#include <memory>

#include "app/io/files/zip_file.hpp"
#include "app/io/formats/numpy/npy_header.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// The arrays refer to the archive and to the options.
std::vector<ParticleArray> arrays_in_archive(ZipFile& archive, const ReadOptions& options, Loaded& loaded) {
  std::vector<ParticleArray> arrays;
  for (const ZipFile::Member& member : archive.members()) {
    if (!member.name.ends_with(".npy")) {
      loaded.skip(member.name);
      continue;
    }
    const std::string name = member.name.substr(0, member.name.size() - 4);
    const auto open = [&archive, &options, member] {
      return std::make_shared<InputFile>(archive.open(member, options.on_progress));
    };
    try {
      arrays.push_back(array_in_file(name, read_npy_header(*open()), open));
    } catch (const InputError& error) {
      // Python objects and 3D arrays are often saved beside the particles, and are only skipped.
      if (is_particle_array(name))
        throw InputError(fmt::format("its array '{}': {}", printable(name), error.what()));
      loaded.skip(name);
    }
  }
  if (std::ranges::none_of(archive.members(),
                           [](const auto& member) { return member.name.ends_with(".npy"); }))
    throw InputError("it is an archive or a workbook, with no NumPy arrays; unpack it, or save it as CSV");
  return arrays;
}

}  // namespace

bool is_npy(const std::filesystem::path& /*path*/, std::string_view start) {
  return start.starts_with(npy_magic);
}

bool is_npz(const std::filesystem::path& /*path*/, std::string_view start) {
  return start.starts_with("PK\x03\x04");
}

Loaded read_npy(const std::filesystem::path& path, const ReadOptions& options) {
  Loaded loaded{.snapshot = {}, .format = "npy", .files = {path}};
  const ParticleArray array = read_together(*options.ranks, [&] {
    auto file = std::make_shared<InputFile>(path, options.on_progress);
    return array_in_file("", read_npy_header(*file), [file] { return file; });
  });
  read_particle_arrays({array}, {}, options, loaded);
  return loaded;
}

Loaded read_npz(const std::filesystem::path& path, const ReadOptions& options) {
  ZipFile archive = read_together(*options.ranks, [&] { return ZipFile(path); });
  Loaded loaded{.snapshot = {}, .format = "npz", .files = {path}};
  std::vector<ParticleArray> arrays =
      read_together(*options.ranks, [&] { return arrays_in_archive(archive, options, loaded); });
  read_particle_arrays(std::move(arrays), {}, options, loaded);
  return loaded;
}

}  // namespace polyglow
