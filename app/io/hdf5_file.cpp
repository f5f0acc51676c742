#include "app/io/hdf5_file.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <mutex>

#include "app/io/input_file.hpp"
#include "app/io/loaded.hpp"
#include "app/io/output_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t batch = 16384;
constexpr std::size_t max_attribute_values = 4096;
constexpr std::size_t max_children = 10000;

std::unique_lock<std::mutex> enter_library() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  // At exit, the library would close again a file whose closing failed, and crash.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

template <typename Status>
Status checked(Status status, const std::string& name) {
  if (status >= 0) return status;
  std::string reason;
  const auto note = [](unsigned depth, const H5E_error2_t* error, void* text) {
    // A search for a filter's plug-in fails further down than the message that names the filter.
    if (error->desc != nullptr && (depth == 0 || error->maj_num == H5E_PLINE))
      *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &reason);
  std::erase_if(reason, [](char c) { return c < ' '; });
  throw InputError(fmt::format("HDF5 cannot read {} ({:.200}); copy or write the file again", name, reason));
}

hid_t type_of(Stored stored) {
  const std::array types{H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE, H5T_NATIVE_UINT8, H5T_NATIVE_INT32,
                         H5T_NATIVE_UINT32, H5T_NATIVE_INT64,  H5T_NATIVE_UINT64};
  return types.at(static_cast<std::size_t>(stored));
}

/// The library trusts a type's description, and converts past the ends of its buffers if that lies.
bool is_numeric(const Hdf5Handle& type) {
  const H5T_class_t kind = H5Tget_class(type.id());
  const std::size_t bits = 8 * H5Tget_size(type.id());
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || bits == 0 || bits > 128) return false;
  const std::size_t precision = H5Tget_precision(type.id());
  if (precision == 0 || precision + static_cast<std::size_t>(H5Tget_offset(type.id())) > bits) return false;
  std::size_t sign = 0;
  std::size_t exponent = 0;
  std::size_t exponent_bits = 0;
  std::size_t fraction = 0;
  std::size_t fraction_bits = 0;
  if (kind == H5T_FLOAT)
    H5Tget_fields(type.id(), &sign, &exponent, &exponent_bits, &fraction, &fraction_bits);
  return sign < bits && exponent + exponent_bits <= bits && exponent_bits < 32 &&
         fraction + fraction_bits <= bits;
}

/// Rows and width.
using Extent = std::array<hsize_t, 2>;

Extent extent_of(const Hdf5Handle& dataset) {
  const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
  const int rank = H5Sget_simple_extent_ndims(space.id());
  if (rank != 1 && rank != 2)
    throw InputError(
        fmt::format("{} has {} dimensions; give it a row for each particle", dataset.name(), rank));
  Extent extent{0, 1};
  H5Sget_simple_extent_dims(space.id(), extent.data(), nullptr);
  return extent;
}

std::optional<Extent> chunk_of(const Hdf5Handle& creation) {
  Extent chunk{1, 1};
  if (H5Pget_layout(creation.id()) != H5D_CHUNKED) return std::nullopt;
  checked(H5Pget_chunk(creation.id(), 2, chunk.data()), creation.name());
  return Extent{std::max<hsize_t>(chunk[0], 1), std::max<hsize_t>(chunk[1], 1)};
}

/// The library gives zeros for a source that is missing.
void require_sources(const Hdf5Handle& dataset, const Hdf5Handle& creation) {
  std::array<char, 4096> name{};
  H5Fget_name(dataset.id(), name.data(), name.size());
  const fs::path folder = fs::path(name.data()).parent_path();
  std::size_t sources = 0;
  checked(H5Pget_virtual_count(creation.id(), &sources), dataset.name());
  for (std::size_t source = 0; source < sources; ++source) {
    checked(H5Pget_virtual_filename(creation.id(), source, name.data(), name.size()), dataset.name());
    const fs::path part = name.data();
    std::error_code absent;
    const fs::path found = fs::exists(folder / part, absent) ? folder / part : folder / part.filename();
    if (part == ".") continue;
    if (!fs::is_regular_file(found, absent)) {
      throw InputError(fmt::format("{} is stored in '{}', which is missing; put that beside it",
                                   dataset.name(), part.string()));
    }
    const Hdf5Handle whole(H5Fopen(found.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
                           fmt::format("its part '{}'", found.string()));
  }
}

bool is_written(const Hdf5Handle& dataset, const Hdf5Handle& creation, Extent extent) {
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL) {
    require_sources(dataset, creation);
    return true;
  }
  if (const auto chunk = chunk_of(creation)) {
    const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
    hsize_t chunks = 0;
    checked(H5Dget_num_chunks(dataset.id(), space.id(), &chunks), dataset.name());
    return chunks >= ((extent[0] - 1) / (*chunk)[0] + 1) * ((extent[1] - 1) / (*chunk)[1] + 1);
  }
  const Hdf5Handle file(H5Iget_file_id(dataset.id()), dataset.name());
  const Hdf5Handle type(H5Dget_type(dataset.id()), dataset.name());
  hsize_t file_bytes = 0;
  checked(H5Fget_filesize(file.id(), &file_bytes), dataset.name());
  return extent[0] * extent[1] * H5Tget_size(type.id()) <=
         std::min(H5Dget_storage_size(dataset.id()), file_bytes);
}

/// Calls `move` with the selections and the buffer of each batch of rows.
template <typename Move>
void in_batches(const Hdf5Handle& dataset, Extent extent, hsize_t most, const Move& move) {
  const Hdf5Handle in_file(H5Dget_space(dataset.id()), dataset.name());
  std::vector<std::uint64_t> buffer(std::min(most, extent[0]) * extent[1]);
  for (hsize_t first = 0; first < extent[0]; first += most) {
    const Extent start{first, 0};
    const Extent size{std::min(most, extent[0] - first), extent[1]};
    checked(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr),
            dataset.name());
    const Hdf5Handle in_memory(
        H5Screate_simple(H5Sget_simple_extent_ndims(in_file.id()), size.data(), nullptr), dataset.name());
    move(first, size[0], in_memory.id(), in_file.id(), buffer.data());
  }
}

void write_attribute(const Hdf5Handle& object, const std::string& attribute, hid_t shape,
                     const double* values, Stored stored) {
  const Hdf5Handle space(shape, attribute);
  const Hdf5Handle made(
      H5Acreate2(object.id(), attribute.c_str(), type_of(stored), space.id(), H5P_DEFAULT, H5P_DEFAULT),
      attribute);
  checked(H5Awrite(made.id(), H5T_NATIVE_DOUBLE, values), attribute);
}

/// Cluster file systems often have no locks, and drafts have their own.
Hdf5Handle unlocked_access() {
  Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS), "it");
  H5Pset_file_locking(access.id(), false, true);
  return access;
}

}  // namespace

Hdf5Handle::Hdf5Handle(std::int64_t id, std::string name) : id_(checked(id, name)), name_(std::move(name)) {}

Hdf5Handle::~Hdf5Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

std::vector<double> Hdf5Handle::numbers(const std::string& attribute) const {
  const std::string place = fmt::format("{}/{}", name_, attribute);
  if (checked(H5Aexists(id_, attribute.c_str()), place) == 0) return {};
  const Hdf5Handle opened(H5Aopen(id_, attribute.c_str(), H5P_DEFAULT), place);
  const Hdf5Handle space(H5Aget_space(opened.id()), place);
  const auto count = static_cast<std::size_t>(H5Sget_simple_extent_npoints(space.id()));
  if (count == 0 || count > max_attribute_values || !is_numeric({H5Aget_type(opened.id()), place})) return {};
  std::vector<double> values(count);
  checked(H5Aread(opened.id(), H5T_NATIVE_DOUBLE, values.data()), place);
  return values;
}

std::optional<double> Hdf5Handle::number(const std::string& attribute) const {
  const std::vector<double> values = numbers(attribute);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

void Hdf5Handle::set(const std::string& attribute, std::span<const double> values, Stored stored) const {
  const hsize_t count = values.size();
  write_attribute(*this, attribute, H5Screate_simple(1, &count, nullptr), values.data(), stored);
}

void Hdf5Handle::set(const std::string& attribute, double value, Stored stored) const {
  write_attribute(*this, attribute, H5Screate(H5S_SCALAR), &value, stored);
}

std::size_t Hdf5Dataset::rows() const {
  return extent_of(*this)[0];
}

void Hdf5Dataset::require(std::size_t rows, std::size_t width) const {
  const Extent extent = extent_of(*this);
  if (extent != Extent{rows, width}) {
    throw InputError(
        fmt::format("{} has {} by {} values, but the header promises {} by {}; write the file again", name(),
                    extent[0], extent[1], rows, width));
  }
  if (!is_numeric({H5Dget_type(id()), name()}))
    throw InputError(name() + " does not hold numbers; write the file again");
  if (rows > 0 && !is_written(*this, {H5Dget_create_plist(id()), name()}, extent))
    throw InputError(
        fmt::format("{} has {} rows, but not all were written; write the file again", name(), rows));
}

bool Hdf5Dataset::is_unsigned() const {
  const Hdf5Handle type(H5Dget_type(id()), name());
  return H5Tget_class(type.id()) == H5T_INTEGER && H5Tget_sign(type.id()) == H5T_SGN_NONE;
}

void Hdf5Dataset::read(Stored as, const Hdf5Rows& take) const {
  // Whole chunks, so that none is unpacked twice.
  const hsize_t chunk = chunk_of({H5Dget_create_plist(id()), name()}).value_or(Extent{1, 1})[0];
  in_batches(*this, extent_of(*this), std::max<hsize_t>(batch / chunk, 1) * chunk,
             [&](hsize_t first, hsize_t count, hid_t in_memory, hid_t in_file, void* values) {
               checked(H5Dread(id(), type_of(as), in_memory, in_file, H5P_DEFAULT, values), name());
               take(first, count, values);
             });
}

std::vector<std::string> Hdf5Group::children() const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* child, const H5L_info_t*, void* list) {
    auto& found = *static_cast<std::vector<std::string>*>(list);
    found.emplace_back(child);
    return found.size() < max_children ? 0 : 1;
  };
  checked(H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names), name() + "/");
  return names;
}

std::optional<Hdf5Group> Hdf5Group::group(const std::string& child) const {
  const std::string place = fmt::format("{}/{}", name(), child);
  if (checked(H5Lexists(id(), child.c_str(), H5P_DEFAULT), place) == 0) return std::nullopt;
  return Hdf5Group(H5Gopen2(id(), child.c_str(), H5P_DEFAULT), place);
}

std::optional<Hdf5Dataset> Hdf5Group::dataset(std::initializer_list<const char*> names) const {
  for (const char* child : names) {
    const std::string place = fmt::format("{}/{}", name(), child);
    if (checked(H5Lexists(id(), child, H5P_DEFAULT), place) > 0)
      return Hdf5Dataset(H5Dopen2(id(), child, H5P_DEFAULT), place);
  }
  return std::nullopt;
}

Hdf5Group Hdf5Group::add_group(const std::string& child) const {
  const Hdf5Handle creation(H5Pcreate(H5P_GROUP_CREATE), child);
  // With no dates in them, equal states give equal files.
  H5Pset_obj_track_times(creation.id(), false);
  return {H5Gcreate2(id(), child.c_str(), H5P_DEFAULT, creation.id(), H5P_DEFAULT), child};
}

void Hdf5Group::add_dataset(const std::string& child, Shape shape, Packing packing,
                            const Hdf5Rows& fill) const {
  const Extent extent{shape.rows, shape.width};
  const int rank = shape.width == 1 ? 1 : 2;
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE), child);
  H5Pset_obj_track_times(creation.id(), false);
  if (packing != Packing::plain) {
    H5Pset_chunk(creation.id(), rank, Extent{std::min(shape.rows, batch), shape.width}.data());
    if (packing == Packing::compressed) {
      H5Pset_shuffle(creation.id());
      H5Pset_deflate(creation.id(), 4);
    }
    H5Pset_fletcher32(creation.id());
  }
  // With no cache of chunks, a full disk shows here and not when the dataset is closed.
  const Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS), child);
  H5Pset_chunk_cache(access.id(), 0, 0, 1);
  const Hdf5Handle space(H5Screate_simple(rank, extent.data(), nullptr), child);
  const Hdf5Handle made(H5Dcreate2(id(), child.c_str(), type_of(shape.stored), space.id(), H5P_DEFAULT,
                                   creation.id(), access.id()),
                        child);
  in_batches(
      made, extent, batch, [&](hsize_t first, hsize_t count, hid_t in_memory, hid_t in_file, void* values) {
        fill(first, count, values);
        checked(H5Dwrite(made.id(), type_of(shape.given), in_memory, in_file, H5P_DEFAULT, values), child);
      });
}

bool looks_like_hdf5(const fs::path& path) {
  // A block of the user's own may come first, of 512 bytes times a power of two.
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  InputFile file(path);
  for (std::size_t offset = 0; offset + signature.size() <= file.size();
       offset = std::max<std::size_t>(2 * offset, 512)) {
    if (file.read(offset, signature.size(), "signature") == signature) return true;
  }
  return false;
}

void read_hdf5(const fs::path& path, const std::function<void(const Hdf5Group&)>& read) {
  if (!looks_like_hdf5(path)) throw InputError("it is not an HDF5 file; copy or write it again");
  const auto lock = enter_library();
  const Hdf5Handle access = unlocked_access();
  const Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), "it");
  read(Hdf5Group(H5Gopen2(file.id(), "/", H5P_DEFAULT), ""));
}

void write_hdf5(OutputFile& out, bool sealed, const std::function<void(const Hdf5Group&)>& write) {
  if (out.draft().empty()) throw InputError("HDF5 cannot go to a device or a pipe; give the name of a file");
  const auto lock = enter_library();
  const Hdf5Handle access = unlocked_access();
  const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE), "it");
  H5Pset_obj_track_times(creation.id(), false);
  // Since version 1.8, the file's own structure has checksums. With no sieve, data is written at once.
  H5Pset_libver_bounds(access.id(), sealed ? H5F_LIBVER_V110 : H5F_LIBVER_V18, H5F_LIBVER_V110);
  H5Pset_sieve_buf_size(access.id(), 0);
  try {
    const Hdf5Handle file(H5Fcreate(out.draft().c_str(), H5F_ACC_TRUNC, creation.id(), access.id()), "it");
    write(Hdf5Group(H5Gopen2(file.id(), "/", H5P_DEFAULT), ""));
    checked(H5Fflush(file.id(), H5F_SCOPE_LOCAL), "it");
  } catch (const InputError&) {
    out.fail();
  }
}

}  // namespace polyglow
