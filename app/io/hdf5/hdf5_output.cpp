#include "app/io/hdf5/hdf5_output.hpp"

#include <hdf5.h>

#include <vector>

#include "app/io/files/output_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::size_t chunk_rows = 16384;

void write_attribute(const Hdf5Handle& object, const std::string& attribute, hid_t shape,
                     const double* values, Stored stored) {
  const Hdf5Handle space(shape, attribute);
  const Hdf5Handle made(
      H5Acreate2(object.id(), attribute.c_str(), hdf5_type(stored), space.id(), H5P_DEFAULT, H5P_DEFAULT),
      attribute);
  checked_hdf5(H5Awrite(made.id(), H5T_NATIVE_DOUBLE, values), attribute);
}

}  // namespace

void Hdf5OutputGroup::set(const std::string& attribute, std::span<const double> values, Stored stored) const {
  const hsize_t count = values.size();
  write_attribute(handle_, attribute, H5Screate_simple(1, &count, nullptr), values.data(), stored);
}

void Hdf5OutputGroup::set(const std::string& attribute, double value, Stored stored) const {
  write_attribute(handle_, attribute, H5Screate(H5S_SCALAR), &value, stored);
}

Hdf5OutputGroup Hdf5OutputGroup::add_group(const std::string& child) const {
  const Hdf5Handle creation(H5Pcreate(H5P_GROUP_CREATE), child);
  // With no dates in them, equal states give equal files.
  H5Pset_obj_track_times(creation.id(), false);
  return Hdf5OutputGroup(
      {H5Gcreate2(handle_.id(), child.c_str(), H5P_DEFAULT, creation.id(), H5P_DEFAULT), child});
}

void Hdf5OutputGroup::add_dataset(const std::string& child, Shape shape, Packing packing,
                                  const Fill& fill) const {
  const std::array<hsize_t, 2> extent{shape.rows, shape.width};
  const int rank = shape.width == 1 ? 1 : 2;
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE), child);
  H5Pset_obj_track_times(creation.id(), false);
  if (packing != Packing::plain) {
    H5Pset_chunk(creation.id(), rank,
                 std::array<hsize_t, 2>{std::min(shape.rows, chunk_rows), shape.width}.data());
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
  const Hdf5Handle made(H5Dcreate2(handle_.id(), child.c_str(), hdf5_type(shape.stored), space.id(),
                                   H5P_DEFAULT, creation.id(), access.id()),
                        child);
  std::vector<std::byte> values(std::min(shape.rows, chunk_rows) * shape.width * size_of(shape.given));
  for (std::size_t first = 0; first < shape.rows; first += chunk_rows) {
    const std::size_t count = std::min(chunk_rows, shape.rows - first);
    fill(first, count, values.data());
    const Hdf5Block rows(made, {first, 0}, {count, shape.width});
    checked_hdf5(H5Dwrite(made.id(), hdf5_type(shape.given), rows.in_memory.id(), rows.in_file.id(),
                          H5P_DEFAULT, values.data()),
                 child);
  }
}

void write_hdf5(OutputFile& out, bool sealed, const std::function<void(const Hdf5OutputGroup&)>& write) {
  if (out.temporary().empty())
    throw InputError("HDF5 cannot go to a device or a pipe; give the name of a file");
  const Hdf5Lock lock;
  const Hdf5Handle access = unlocked_access();
  const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE), "it");
  H5Pset_obj_track_times(creation.id(), false);
  // Since version 1.8, the file's own structure has checksums. With no sieve, data is written at once.
  H5Pset_libver_bounds(access.id(), sealed ? H5F_LIBVER_V110 : H5F_LIBVER_V18, H5F_LIBVER_V110);
  H5Pset_sieve_buf_size(access.id(), 0);
  try {
    const Hdf5Handle file(
        H5Fcreate(out.temporary().string().c_str(), H5F_ACC_TRUNC, creation.id(), access.id()), "it");
    write(Hdf5OutputGroup({H5Gopen2(file.id(), "/", H5P_DEFAULT), "/"}));
    checked_hdf5(H5Fflush(file.id(), H5F_SCOPE_LOCAL), "it");
  } catch (const InputError&) {
    out.fail();
  }
}

}  // namespace polyglow
