#include "app/io/hdf5/hdf5_file.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <functional>

#include "app/io/hdf5/hdf5_metadata.hpp"
#include "app/io/text/unicode.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_name = 4096;
using NameBuffer = std::array<char, longest_name>;

Hdf5Handle open_for_reading(const fs::path& path, const std::string& place) {
  // Closing a handle would clear the reason for a failure.
  const Hdf5Handle access = unlocked_access();
  return {H5Fopen(path.string().c_str(), H5F_ACC_RDONLY, access.id()), place};
}

fs::path file_of(const Hdf5Handle& object) {
  NameBuffer name{};
  H5Fget_name(object.id(), name.data(), name.size());
  return name.data();
}

[[noreturn]] void refuse_place(const std::string& place, const fs::path& file) {
  throw InputError(
      fmt::format("{} is stored in '{}', which is not a part of this snapshot. Parts lie in its folder and "
                  "share its name, "
                  "as snap.0.hdf5 does with snap.hdf5; if you want that file read, make it so",
                  place, printable(file.string(), longest_name)));
}

/// Returns whether the part is named as snap.3.hdf5 or snap_x.raw are for snap.hdf5.
bool shares_name(const fs::path& part, const fs::path& snapshot) {
  const std::string stem = snapshot.stem().string();
  const std::string name = part.filename().string();
  return name.size() > stem.size() && name.starts_with(stem) &&
         std::string_view("._-").find(name[stem.size()]) != std::string_view::npos;
}

/// Any file can be read as raw values, so only one with an extension for raw data is accepted.
bool has_raw_ending(const fs::path& path) {
  const std::string ending = path.extension().string();
  return ending == ".raw" || ending == ".bin" || ending == ".dat";
}

bool lies_under(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

Hdf5File::Hdf5File(const fs::path& path) : path_(path), file_(open_for_reading(path, "it")) {}

Hdf5Handle Hdf5File::group(const std::string& name) const {
  return open_in(file_, name, name, {H5Pcreate(H5P_GROUP_ACCESS), name});
}

Hdf5Handle Hdf5File::dataset(const std::string& name, std::size_t cache_bytes) const {
  const Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS), name);
  if (cache_bytes > 0) H5Pset_chunk_cache(access.id(), 1009, cache_bytes, 1);
  // The library would otherwise look in the current folder.
  H5Pset_efile_prefix(access.id(), "${ORIGIN}");
  return open_in(file_, name, name, access);
}

/// Opens a dataset or a group, according to the class of the property list `access`.
Hdf5Handle Hdf5File::open_in(const Hdf5Handle& file, const std::string& name, const std::string& place,
                             const Hdf5Handle& access) const {
  // An exception cannot pass through the library.
  std::string refusal;
  std::function check = [&](const char* holder, const char* given) -> herr_t {
    try {
      static_cast<void>(find_part(place, holder, given, Content::hdf5));
      return 0;
    } catch (const std::exception& error) {
      refusal = error.what();
      return -1;
    }
  };
  const auto before_link = [](const char* holder, const char*, const char* given, const char*, unsigned*,
                              hid_t,
                              void* own) { return (*static_cast<decltype(check)*>(own))(holder, given); };
  H5Pset_elink_cb(access.id(), before_link, &check);
  const auto open = H5Pisa_class(access.id(), H5P_DATASET_ACCESS) > 0 ? H5Dopen2 : H5Gopen2;
  const hid_t id = open(file.id(), name.c_str(), access.id());
  if (!refusal.empty()) throw InputError(refusal);
  Hdf5Handle object(id, place);
  // The library searches several folders, and may have found another file of that name.
  if (!is_part(file_of(object), Content::hdf5)) refuse_place(place, file_of(object));
  return object;
}

/// Returns the file that libhdf5 will open for the name `given` in the file `holder`. Throws unless it is a
/// part of the snapshot.
fs::path Hdf5File::find_part(const std::string& place, const fs::path& holder, const fs::path& given,
                             Content content) const {
  fs::path part = given == "." ? holder : holder.parent_path() / given;
  std::error_code absent;
  if (content == Content::hdf5 && given.is_absolute() && !fs::exists(part, absent))
    part = holder.parent_path() / given.filename();
  if (!fs::exists(part, absent)) {
    throw InputError(fmt::format("{} is stored in '{}', which is missing; put that beside it", place,
                                 printable(given.string(), longest_name)));
  }
  // The library puts numbers in place of a percent sign.
  if (given.string().find('%') != std::string::npos || !is_part(part, content)) refuse_place(place, given);
  return part;
}

bool Hdf5File::is_part(const fs::path& path, Content content) const {
  std::error_code unknown;
  if (fs::equivalent(path, path_, unknown)) return true;
  const fs::path real = fs::canonical(path, unknown);
  if (!fs::is_regular_file(real, unknown)) return false;
  // The snapshot's own name may be a symbolic link.
  const std::array own_names{fs::canonical(path_, unknown),
                             fs::canonical(fs::absolute(path_).parent_path(), unknown) / path_.filename()};
  return std::ranges::any_of(own_names, [&](const fs::path& own) {
    if (!own.is_absolute() || !lies_under(real, own.parent_path())) return false;
    return content == Content::raw ? shares_name(real, own) && has_raw_ending(real)
                                   : shares_name(real, own) || has_same_header(real);
  });
}

/// Returns whether the file's header says that it is one of several, with this snapshot's time and count of
/// particles.
bool Hdf5File::has_same_header(const fs::path& path) const {
  const auto header_of = [](const Hdf5Handle& file) {
    // Following a link here would ask the same question again.
    const Hdf5Handle access(H5Pcreate(H5P_GROUP_ACCESS), "/Header");
    H5Pset_elink_cb(
        access.id(),
        [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) { return -1; },
        nullptr);
    return Hdf5Handle(H5Gopen2(file.id(), "/Header", access.id()), "/Header");
  };
  try {
    const Hdf5Handle other_file = open_for_reading(path, "it");
    const Hdf5Handle other = header_of(other_file);
    const Hdf5Handle own = header_of(file_);
    const std::vector<double> files = hdf5_numbers(other, "NumFilesPerSnapshot");
    return !files.empty() && files.front() > 1 && hdf5_numbers(other, "Time") == hdf5_numbers(own, "Time") &&
           hdf5_numbers(other, "NumPart_Total") == hdf5_numbers(own, "NumPart_Total");
  } catch (const InputError&) {
    return false;
  }
}

std::vector<fs::path> Hdf5File::files_of(const Hdf5Handle& dataset) const {
  const Hdf5Handle creation(H5Dget_create_plist(dataset.id()), dataset.name());
  std::vector<fs::path> files = H5Pget_layout(creation.id()) == H5D_VIRTUAL
                                    ? virtual_sources(dataset, creation)
                                    : external_files(dataset, creation);
  files.push_back(file_of(dataset));
  return files;
}

std::vector<fs::path> Hdf5File::virtual_sources(const Hdf5Handle& dataset, const Hdf5Handle& creation) const {
  std::vector<fs::path> files;
  NameBuffer name{};
  std::size_t sources = 0;
  checked_hdf5(H5Pget_virtual_count(creation.id(), &sources), dataset.name());
  for (std::size_t source = 0; source < sources; ++source) {
    begin_hdf5_step(dataset.name());
    checked_hdf5(H5Pget_virtual_filename(creation.id(), source, name.data(), name.size()), dataset.name());
    const fs::path part = find_part(dataset.name(), file_of(dataset), name.data(), Content::hdf5);
    checked_hdf5(H5Pget_virtual_dsetname(creation.id(), source, name.data(), name.size()), dataset.name());
    const std::string place =
        fmt::format("{} in its part '{}'", printable(name.data(), longest_name), part.string());
    const Hdf5Handle file = open_for_reading(part, place);
    const Hdf5Handle stored = open_in(file, name.data(), place, {H5Pcreate(H5P_DATASET_ACCESS), place});
    const Hdf5Handle storage(H5Dget_create_plist(stored.id()), place);
    if (H5Pget_layout(storage.id()) == H5D_VIRTUAL || H5Pget_external_count(storage.id()) > 0 ||
        std::string_view(name.data()).find('%') != std::string_view::npos)
      throw InputError(place + " leads on to further files; store its values in that part itself");
    files.push_back(file_of(stored));
  }
  return files;
}

std::vector<fs::path> Hdf5File::external_files(const Hdf5Handle& dataset, const Hdf5Handle& creation) const {
  std::vector<fs::path> files;
  const auto count =
      static_cast<unsigned>(checked_hdf5(H5Pget_external_count(creation.id()), dataset.name()));
  for (unsigned piece = 0; piece < count; ++piece) {
    NameBuffer name{};
    checked_hdf5(H5Pget_external(creation.id(), piece, name.size() - 1, name.data(), nullptr, nullptr),
                 dataset.name());
    files.push_back(find_part(dataset.name(), file_of(dataset), name.data(), Content::raw));
  }
  return files;
}

}  // namespace polyglow
