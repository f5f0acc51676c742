#include "app/io/hdf5/hdf5_input.hpp"

#include <hdf5.h>

#include <algorithm>

#include "app/io/files/input_file.hpp"
#include "app/io/hdf5/hdf5_trial.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/large_list.hpp"

namespace polyglow {
namespace {

/// Large batches are worth sharing among threads, and there are enough of them to show the progress.
std::size_t rows_in_batch(std::size_t total) {
  return std::clamp<std::size_t>(total / 8, 8192, std::size_t{1} << 20U);
}

/// Returns nothing if the file does not have HDF5's signature.
std::optional<int> superblock_version(const std::filesystem::path& path) {
  // A user block may come before the signature. Its size is 512 bytes times a power of two.
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  InputFile file(path);
  for (std::size_t offset = 0; offset + signature.size() <= file.size();
       offset = std::max<std::size_t>(2 * offset, 512)) {
    const std::string_view bytes =
        file.read(offset, std::min(signature.size() + 1, file.size() - offset), "signature");
    if (bytes.starts_with(signature))
      return bytes.size() > signature.size() ? static_cast<unsigned char>(bytes.back()) : 0;
  }
  return std::nullopt;
}

/// A dataset that is open for reading its values.
struct OpenDataset {
  Hdf5Handle handle;
  bool contiguous;
  std::size_t values_at_once;  ///< How many values libhdf5 may unpack for one batch.
};

OpenDataset open_for_values(const Hdf5File& file, const Hdf5Reading& reading) {
  const std::string& name = reading.dataset.name();
  const Hdf5Handle creation(H5Dget_create_plist(file.dataset(name).id()), name);
  const Hdf5Extent chunk = hdf5_chunk(creation).value_or(Hdf5Extent{1U << 20U, 1});
  const std::size_t values = chunk[0] * (reading.width + chunk[1]);
  // With a cache of two rows of chunks, no chunk is unpacked twice.
  return {file.dataset(name, 2 * values * sizeof(double)), H5Pget_layout(creation.id()) == H5D_CONTIGUOUS,
          values};
}

void read_batch(const OpenDataset& dataset, const Hdf5Reading& reading, std::size_t first, std::size_t count,
                void* values) {
  const Hdf5Handle& handle = dataset.handle;
  begin_hdf5_step(handle.name(), dataset.values_at_once + count * reading.width);
  const Hdf5Block block =
      reading.only_row ? Hdf5Block(handle, {*reading.only_row, first}, {1, count})
                       : Hdf5Block(handle, {first, reading.only_column.value_or(0)}, {count, reading.width});
  checked_hdf5(H5Dread(handle.id(), hdf5_type(reading.as), block.in_memory.id(), block.in_file.id(),
                       H5P_DEFAULT, values),
               handle.name());
}

}  // namespace

Hdf5Handle Hdf5Object::open() const {
  return is_dataset_ ? input_->file().dataset(name_) : input_->file().group(name_.empty() ? "/" : name_);
}

std::vector<std::string> Hdf5Object::attributes() const {
  const Hdf5Lock lock(name_);
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* attribute, const H5A_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(attribute);
    return herr_t{0};
  };
  checked_hdf5(H5Aiterate2(open().id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names), name_);
  return names;
}

std::vector<double> Hdf5Object::numbers(const std::string& attribute) const {
  const Hdf5Lock lock(name_ + '/' + attribute);
  return hdf5_numbers(open(), attribute);
}

std::optional<double> Hdf5Object::number(const std::string& attribute) const {
  const std::vector<double> values = numbers(attribute);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<std::string> Hdf5Object::text(const std::string& attribute) const {
  const Hdf5Lock lock(name_ + '/' + attribute);
  return hdf5_text(open(), attribute);
}

Hdf5Dataset::Hdf5Dataset(Hdf5Input& input, std::string name) : Hdf5Object(input, std::move(name), true) {
  const Hdf5Lock lock(this->name());
  shape_ = hdf5_shape(open());
}

void Hdf5Dataset::require(std::size_t rows, std::size_t width) const {
  const Hdf5Lock lock(name());
  const Hdf5Handle dataset = open();
  std::uintmax_t file_bytes = 0;
  for (const std::filesystem::path& file : input().file().files_of(dataset)) {
    input().sources.insert(file);
    file_bytes += std::filesystem::file_size(file);
  }
  require_hdf5_values(dataset, {rows, width}, file_bytes);
}

Hdf5Group::Hdf5Group(Hdf5Input& input, std::string name)
    : Hdf5Object(input, std::move(name), false), children_(list(Hdf5Children::all)) {}

std::vector<std::string> Hdf5Group::list(Hdf5Children kind) const {
  const Hdf5Lock lock(name() + '/');
  return hdf5_children(open(), kind);
}

bool Hdf5Group::has(std::string_view child) const {
  return std::find(children_.begin(), children_.end(), child) != children_.end();
}

std::optional<Hdf5Group> Hdf5Group::group(const std::string& child) const {
  return has(child) ? std::optional(Hdf5Group(input(), name() + '/' + child)) : std::nullopt;
}

std::optional<Hdf5Dataset> Hdf5Group::dataset(std::initializer_list<const char*> names) const {
  for (const char* child : names) {
    if (has(child)) return Hdf5Dataset(input(), name() + '/' + child);
  }
  return std::nullopt;
}

Hdf5Input::~Hdf5Input() {
  const Hdf5Lock lock;
  file_.reset();
}

Hdf5Group Hdf5Input::open(const std::filesystem::path& path) {
  const std::optional<int> version = superblock_version(path);
  if (!version) throw InputError("it is not an HDF5 file; copy or write it again");
  // From version 2 on, as in all of Polyglow's outputs, checksums guard the groups and attributes. So a run
  // that resumes a long series starts no process for each of its files.
  if (!tried && *version < 2) try_hdf5_in_child({path});
  {
    const Hdf5Lock lock;
    file_.emplace(path);
  }
  return {*this, ""};
}

void Hdf5Input::read(std::span<const Hdf5Reading> readings, std::optional<Share> rows) const {
  const Hdf5Dataset& leading = readings.front().dataset;
  const std::size_t all = readings.front().only_row ? leading.shape().width : leading.rows();
  auto [start, total] = rows.value_or(Share{0, all});
  const bool wanted = !trial || total > 0;
  if (!wanted) {
    start = all * trial->rank / trial->size;
    total = all * (trial->rank + 1) / trial->size - start;
  }
  const Hdf5Lock lock(leading.name());
  std::vector<OpenDataset> datasets;
  datasets.reserve(readings.size());
  for (const Hdf5Reading& reading : readings) datasets.push_back(open_for_values(file(), reading));
  // No value is wider than a double.
  const std::size_t batch = rows_in_batch(total);
  std::vector<double> values;
  resize_large(values,
               std::min(batch, total) * std::ranges::max_element(readings, {}, &Hdf5Reading::width)->width);

  for (std::size_t first = start; first < start + total; first += batch) {
    const std::size_t count = std::min(batch, start + total - first);
    for (std::size_t i = 0; i < readings.size(); ++i) {
      if (wanted || first == start || !datasets[i].contiguous)
        read_batch(datasets[i], readings[i], first, count, values.data());
      if (wanted) readings[i].take(first, count, values.data());
    }
    on_rows(count);
  }
}

bool looks_like_hdf5(const std::filesystem::path& path) {
  return superblock_version(path).has_value();
}

}  // namespace polyglow
