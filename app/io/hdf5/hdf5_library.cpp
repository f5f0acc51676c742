#include "app/io/hdf5/hdf5_library.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

std::mutex& hdf5_mutex() {
  static std::mutex mutex;
  return mutex;
}

Hdf5Observer& hdf5_observer() {
  static Hdf5Observer observer;
  return observer;
}

}  // namespace

std::int64_t hdf5_type(Stored stored) {
  const std::array types{H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE, H5T_NATIVE_UINT8, H5T_NATIVE_INT32,
                         H5T_NATIVE_UINT32, H5T_NATIVE_INT64,  H5T_NATIVE_UINT64};
  return types.at(static_cast<std::size_t>(stored));
}

Hdf5Lock::Hdf5Lock(std::string_view object) : lock_(hdf5_mutex()) {
  // At exit, libhdf5 would close again a file whose closing has failed, and crash.
  H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &host_handler_, &host_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  begin_hdf5_step(object);
}

Hdf5Lock::~Hdf5Lock() {
  H5Eset_auto2(H5E_DEFAULT, host_handler_, host_data_);
  hdf5_observer().on_unlock();
}

void observe_hdf5(Hdf5Observer observer) {
  hdf5_observer() = observer;
}

void begin_hdf5_step(std::string_view object, std::size_t values) {
  hdf5_observer().on_step(object, values);
}

std::int64_t checked_hdf5(std::int64_t status, const std::string& name) {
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

Hdf5Handle::~Hdf5Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

Hdf5Handle unlocked_access() {
  Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS), "it");
  H5Pset_file_locking(access.id(), false, true);
  return access;
}

Hdf5Block::Hdf5Block(const Hdf5Handle& dataset, Hdf5Extent first, Hdf5Extent count)
    : in_file(H5Dget_space(dataset.id()), dataset.name()),
      in_memory(H5Screate_simple(H5Sget_simple_extent_ndims(in_file.id()),
                                 std::array<hsize_t, 2>{count[0], count[1]}.data(), nullptr),
                dataset.name()) {
  if (H5Sget_simple_extent_type(in_file.id()) == H5S_SCALAR) return;
  checked_hdf5(
      H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, std::array<hsize_t, 2>{first[0], first[1]}.data(),
                          nullptr, std::array<hsize_t, 2>{count[0], count[1]}.data(), nullptr),
      dataset.name());
}

}  // namespace polyglow
