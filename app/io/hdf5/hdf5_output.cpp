#include "app/io/hdf5/hdf5_output.hpp"

#include <hdf5.h>

#include <vector>

#include "app/io/files/shared_output.hpp"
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

int dimensions_of(Hdf5OutputGroup::Shape shape) {
  return shape.width == 1 ? 1 : 2;
}

Hdf5Handle create_dataset(const Hdf5Handle& group, const std::string& name, Hdf5OutputGroup::Shape shape,
                          const Hdf5Handle& creation) {
  H5Pset_obj_track_times(creation.id(), false);
  // With no cache of chunks, a full disk shows when they are written and not when the dataset is closed.
  const Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS), name);
  H5Pset_chunk_cache(access.id(), 0, 0, 1);
  const std::array<hsize_t, 2> extent{shape.rows, shape.width};
  const Hdf5Handle space(H5Screate_simple(dimensions_of(shape), extent.data(), nullptr), name);
  return {H5Dcreate2(group.id(), name.c_str(), hdf5_type(shape.stored), space.id(), H5P_DEFAULT,
                     creation.id(), access.id()),
          name};
}

/// Gathers the pieces of one rank after another into whole chunks, so that the file does not depend on where
/// the ranks' rows end.
void add_compressed_table(const Hdf5OutputGroup& root, const Hdf5Table& table, std::size_t ranks,
                          const std::function<std::string_view(std::size_t rank)>& next_piece) {
  std::size_t rank = 0;
  std::string_view left;
  const auto fill = [&](std::size_t /*first*/, std::size_t count, void* values) {
    const std::size_t size = count * table.own.row_bytes;
    for (std::size_t filled = 0; filled < size && rank < ranks;) {
      if (left.empty()) left = next_piece(rank);
      if (left.empty()) ++rank;
      const std::size_t copied = left.copy(static_cast<char*>(values) + filled, size - filled);
      left.remove_prefix(copied);
      filled += copied;
    }
  };
  root.add_dataset(table.path, table.shape, Hdf5OutputGroup::Packing::compressed, fill);
}

/// Creates an HDF5 file, calls `write` with its root group while holding the Hdf5Lock, and closes it.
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
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE), child);
  H5Pset_chunk(creation.id(), dimensions_of(shape),
               std::array<hsize_t, 2>{std::min(shape.rows, chunk_rows), shape.width}.data());
  if (packing == Packing::compressed) {
    H5Pset_shuffle(creation.id());
    H5Pset_deflate(creation.id(), 4);
  }
  H5Pset_fletcher32(creation.id());
  const Hdf5Handle made = create_dataset(handle_, child, shape, creation);
  std::vector<std::byte> values(std::min(shape.rows, chunk_rows) * shape.width * size_of(shape.stored));
  for (std::size_t first = 0; first < shape.rows; first += chunk_rows) {
    const std::size_t count = std::min(chunk_rows, shape.rows - first);
    fill(first, count, values.data());
    const Hdf5Block rows(made, {first, 0}, {count, shape.width});
    checked_hdf5(H5Dwrite(made.id(), hdf5_type(shape.stored), rows.in_memory.id(), rows.in_file.id(),
                          H5P_DEFAULT, values.data()),
                 child);
  }
}

std::uint64_t Hdf5OutputGroup::reserve_dataset(const std::string& child, Shape shape) const {
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE), child);
  H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER);
  const haddr_t offset = H5Dget_offset(create_dataset(handle_, child, shape, creation).id());
  checked_hdf5(offset == HADDR_UNDEF ? -1 : 0, child);
  return offset;
}

void add_hdf5_file(SharedOutput& output, const std::filesystem::path& path, const Hdf5Content& content) {
  Communicator& ranks = output.ranks();
  FileSections sections;
  for (const Hdf5Table& table : content.tables) sections.push_back(table.own);
  output.open(path);
  std::vector<std::uint64_t> starts;
  relay_to_root(ranks, sections, [&](const FetchPiece& fetch) {
    write_hdf5(output.file(), content.sealed, [&](const Hdf5OutputGroup& root) {
      content.write_metadata(root);
      for (std::size_t section = 0; section < sections.size(); ++section) {
        const Hdf5Table& table = content.tables[section];
        if (content.compressed) {
          add_compressed_table(root, table, ranks.place().size, [&](std::size_t rank) -> std::string_view {
            return fetch(section, rank).bytes;
          });
        } else {
          starts.push_back(root.reserve_dataset(table.path, table.shape));
        }
      }
    });
  });
  if (!content.compressed) output.place(std::move(sections), ranks.gather(starts));
}

}  // namespace polyglow
