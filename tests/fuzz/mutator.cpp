// Makes libFuzzer's next input from an earlier one.
//
// The HDF5 library itself crashes on some damaged files, which is no fault of the readers. So an HDF5 file is
// changed only through the library, and stays well formed while its attributes and datasets get other values
// and lengths, or disappear. Any other file is changed byte by byte.
#include <hdf5.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/support/scratch.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer defines it.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace polyglow {
namespace {

constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";

/// An attribute of the object at `path`, or the object itself if `attribute` is empty.
struct Hdf5Item {
  std::string path;
  std::string attribute{};
};

using Hdf5Items = std::vector<Hdf5Item>;

Hdf5Items items_of(hid_t file) {
  Hdf5Items objects{{"/"}};
  const auto add_object = [](hid_t, const char* path, const H5L_info_t*, void* list) {
    static_cast<Hdf5Items*>(list)->push_back({path});
    return herr_t{0};
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_object, &objects);
  Hdf5Items items;
  const auto add_attribute = [](hid_t, const char* name, const H5A_info_t*, void* list) {
    Hdf5Items& found = *static_cast<Hdf5Items*>(list);
    found.push_back({found.back().path, name});
    return herr_t{0};
  };
  for (const Hdf5Item& object : objects) {
    items.push_back(object);
    H5Aiterate_by_name(file, object.path.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add_attribute, &items,
                       H5P_DEFAULT);
  }
  return items;
}

void remove_item(hid_t file, const Hdf5Item& item) {
  if (item.attribute.empty()) {
    H5Ldelete(file, item.path.c_str(), H5P_DEFAULT);
  } else {
    H5Adelete_by_name(file, item.path.c_str(), item.attribute.c_str(), H5P_DEFAULT);
  }
}

/// Replaces an item that holds numbers or strings of a fixed length with one that holds changed bytes. The
/// new item keeps the old shape if `keep_shape` is set, and otherwise has one dimension.
void change_values(hid_t file, const Hdf5Item& item, bool keep_shape) {
  const char* path = item.path.c_str();
  const char* name = item.attribute.c_str();
  const bool dataset = item.attribute.empty();
  const hid_t old = dataset ? H5Dopen2(file, path, H5P_DEFAULT)
                            : H5Aopen_by_name(file, path, name, H5P_DEFAULT, H5P_DEFAULT);
  if (old < 0) return;
  const hid_t type = dataset ? H5Dget_type(old) : H5Aget_type(old);
  const hid_t space = dataset ? H5Dget_space(old) : H5Aget_space(old);
  const H5T_class_t kind = H5Tget_class(type);
  const std::size_t size = H5Tget_size(type) * static_cast<std::size_t>(H5Sget_simple_extent_npoints(space));
  if (size > 0 &&
      (kind == H5T_INTEGER || kind == H5T_FLOAT || (kind == H5T_STRING && H5Tis_variable_str(type) == 0))) {
    std::vector<std::uint8_t> bytes(2 * size);
    if (dataset) {
      H5Dread(old, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data());
    } else {
      H5Aread(old, type, bytes.data());
    }
    const hsize_t count = LLVMFuzzerMutate(bytes.data(), size, bytes.size()) / H5Tget_size(type);
    hid_t changed = old;
    if (!keep_shape) {
      H5Idec_ref(old);
      remove_item(file, item);
      H5Sset_extent_simple(space, 1, &count, nullptr);
      changed = dataset
                    ? H5Dcreate2(file, path, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)
                    : H5Acreate_by_name(file, path, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    }
    if (dataset) {
      H5Dwrite(changed, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data());
    } else {
      H5Awrite(changed, type, bytes.data());
    }
  }
  H5Sclose(space);
  H5Tclose(type);
}

std::string mutated_hdf5(const std::string& bytes, unsigned seed) {
  static const Scratch scratch;
  const std::string path = scratch.write("mutated", bytes);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  // Closing the file then closes whatever is still open in it.
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, access);
  H5Pclose(access);
  if (file < 0) return bytes;
  std::mt19937 random(seed);
  const Hdf5Items items = items_of(file);
  const Hdf5Item& item = items[random() % items.size()];
  if (const auto choice = random() % 8; choice == 0) {
    remove_item(file, item);
  } else {
    change_values(file, item, choice > 2);
  }
  H5Fclose(file);
  return contents(path);
}

}  // namespace
}  // namespace polyglow

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks this name up.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  using namespace polyglow;
  const std::string input(data, data + size);
  if (input.find(hdf5_signature) != std::string::npos) {
    const std::string changed = mutated_hdf5(input, seed);
    if (changed.size() > max_size) return size;
    std::copy(changed.begin(), changed.end(), data);
    return changed.size();
  }
  // A long input takes a long time to read, and reaches little that a short one does not.
  constexpr std::size_t most_growth = 256;
  size = LLVMFuzzerMutate(data, size, std::min(size + most_growth, max_size));
  // libFuzzer also splices in parts of other inputs, so the result could pass for a damaged HDF5 file.
  const std::string_view result(reinterpret_cast<const char*>(data), size);
  return std::min(size, result.find(hdf5_signature));
}
