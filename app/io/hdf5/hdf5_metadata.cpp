#include "app/io/hdf5/hdf5_metadata.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::size_t most_attribute_values = 4096;
constexpr std::size_t longest_attribute_text = 1024;
constexpr std::size_t most_group_children = 10000;

bool is_hdf5_number(const Hdf5Handle& type) {
  const H5T_class_t kind = H5Tget_class(type.id());
  return kind == H5T_INTEGER || kind == H5T_FLOAT;
}

std::optional<Hdf5Handle> open_attribute(const Hdf5Handle& object, const std::string& attribute) {
  const std::string place = fmt::format("{}/{}", object.name(), attribute);
  if (checked_hdf5(H5Aexists(object.id(), attribute.c_str()), place) == 0) return std::nullopt;
  return Hdf5Handle(H5Aopen(object.id(), attribute.c_str(), H5P_DEFAULT), place);
}

std::size_t count_values(const Hdf5Handle& attribute) {
  const Hdf5Handle space(H5Aget_space(attribute.id()), attribute.name());
  return static_cast<std::size_t>(H5Sget_simple_extent_npoints(space.id()));
}

bool is_written(const Hdf5Handle& dataset, const Hdf5Shape& shape, std::uintmax_t file_bytes) {
  const Hdf5Handle creation(H5Dget_create_plist(dataset.id()), dataset.name());
  if (shape.rows == 0 || H5Pget_layout(creation.id()) == H5D_VIRTUAL) return true;
  if (const auto chunk = hdf5_chunk(creation)) {
    const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
    hsize_t chunks = 0;
    checked_hdf5(H5Dget_num_chunks(dataset.id(), space.id(), &chunks), dataset.name());
    return chunks >= ((shape.rows - 1) / (*chunk)[0] + 1) * ((shape.width - 1) / (*chunk)[1] + 1);
  }
  return shape.rows * shape.width * shape.value_bytes <=
         std::min<std::uintmax_t>(H5Dget_storage_size(dataset.id()), file_bytes);
}

}  // namespace

std::vector<double> hdf5_numbers(const Hdf5Handle& object, const std::string& attribute) {
  const auto opened = open_attribute(object, attribute);
  const std::size_t count = opened ? count_values(*opened) : 0;
  if (count == 0 || count > most_attribute_values ||
      !is_hdf5_number({H5Aget_type(opened->id()), opened->name()}))
    return {};
  std::vector<double> values(count);
  checked_hdf5(H5Aread(opened->id(), H5T_NATIVE_DOUBLE, values.data()), opened->name());
  return values;
}

std::optional<std::string> hdf5_text(const Hdf5Handle& object, const std::string& attribute) {
  const auto opened = open_attribute(object, attribute);
  if (!opened) return std::nullopt;
  const Hdf5Handle type(H5Aget_type(opened->id()), opened->name());
  if (H5Tget_class(type.id()) != H5T_STRING || count_values(*opened) != 1 ||
      H5Tget_size(type.id()) > longest_attribute_text)
    return std::nullopt;
  std::string text(H5Tget_size(type.id()), '\0');
  if (H5Tis_variable_str(type.id()) > 0) {
    char* held = nullptr;
    checked_hdf5(H5Aread(opened->id(), type.id(), static_cast<void*>(&held)), opened->name());
    text = held == nullptr ? "" : held;
    H5free_memory(held);
  } else {
    checked_hdf5(H5Aread(opened->id(), type.id(), text.data()), opened->name());
  }
  text.resize(std::min({text.find('\0'), text.size(), longest_attribute_text}));
  return text;
}

std::vector<std::string> hdf5_children(const Hdf5Handle& group, Hdf5Children kind) {
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;
  Links links;
  const auto add = [](hid_t, const char* child, const H5L_info_t* link, void* list) {
    auto& found = *static_cast<Links*>(list);
    found.emplace_back(child, link->type);
    return found.size() < most_group_children ? 0 : 1;
  };
  // Asked to sort the links of a damaged group, libhdf5 1.10 frees pointers that it never set.
  checked_hdf5(H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &links), group.name());
  std::ranges::sort(links);
  const H5I_type_t wanted = kind == Hdf5Children::groups ? H5I_GROUP : H5I_DATASET;
  std::vector<std::string> names;
  for (const auto& [name, link] : links) {
    if (kind == Hdf5Children::all ||
        (link == H5L_TYPE_HARD &&
         H5Iget_type(Hdf5Handle(H5Oopen(group.id(), name.c_str(), H5P_DEFAULT), name).id()) == wanted))
      names.push_back(name);
  }
  return names;
}

Hdf5Shape hdf5_shape(const Hdf5Handle& dataset) {
  const Hdf5Handle type(H5Dget_type(dataset.id()), dataset.name());
  const Hdf5Handle space(H5Dget_space(dataset.id()), dataset.name());
  Hdf5Shape shape{
      .rank = static_cast<std::size_t>(checked_hdf5(H5Sget_simple_extent_ndims(space.id()), dataset.name())),
      .value_bytes = H5Tget_size(type.id()),
      .is_number = is_hdf5_number(type),
      .is_integer = H5Tget_class(type.id()) == H5T_INTEGER};
  shape.is_unsigned = shape.is_integer && H5Tget_sign(type.id()) == H5T_SGN_NONE;
  if (shape.rank > 2) return shape;
  std::array<hsize_t, 2> extent{H5Sget_simple_extent_type(space.id()) == H5S_SCALAR ? 1U : 0U, 1};
  H5Sget_simple_extent_dims(space.id(), extent.data(), nullptr);
  shape.rows = extent[0];
  shape.width = extent[1];
  return shape;
}

std::optional<Hdf5Extent> hdf5_chunk(const Hdf5Handle& creation) {
  if (H5Pget_layout(creation.id()) != H5D_CHUNKED) return std::nullopt;
  std::array<hsize_t, 2> chunk{1, 1};
  checked_hdf5(H5Pget_chunk(creation.id(), 2, chunk.data()), creation.name());
  return Hdf5Extent{std::max<std::size_t>(chunk[0], 1), std::max<std::size_t>(chunk[1], 1)};
}

void require_hdf5_values(const Hdf5Handle& dataset, Hdf5Extent wanted, std::uintmax_t file_bytes) {
  const std::string& name = dataset.name();
  const Hdf5Shape shape = hdf5_shape(dataset);
  if (shape.rank > 2)
    throw InputError(fmt::format("{} has {} dimensions; give it a row for each particle", name, shape.rank));
  if (Hdf5Extent{shape.rows, shape.width} != wanted) {
    throw InputError(fmt::format("{} has {} by {} values, where {} by {} are needed; write the file again",
                                 name, shape.rows, shape.width, wanted[0], wanted[1]));
  }
  if (!shape.is_number) throw InputError(name + " does not hold numbers; write the file again");
  if (!is_written(dataset, shape, file_bytes))
    throw InputError(
        fmt::format("{} has {} rows, but not all were written; write the file again", name, shape.rows));
}

}  // namespace polyglow
