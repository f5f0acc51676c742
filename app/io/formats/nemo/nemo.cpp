#include "app/io/formats/nemo/nemo.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/formats/arrays/stored_array.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// An item starts with one of these numbers, in the writer's byte order. Its type and its name follow as
/// zero-terminated strings. An array then has its dimensions, ended by a 0. The values come last.
constexpr std::uint16_t single_magic = 0x0992;
constexpr std::uint16_t array_magic = 0x0b92;
constexpr std::int32_t cartesian = 1;
constexpr std::size_t deepest_set = 16;
constexpr std::size_t most_set_items = 100;

bool is_nemo_magic(std::uint16_t value) {
  return value == single_magic || value == array_magic;
}

struct NemoItem {
  char type = 0;  ///< A letter, or a bracket that opens or closes a set.
  std::string name;
  StoredArray values;  ///< The first dimension gives the rows.
};

class NemoItems {
 public:
  explicit NemoItems(InputFile& file)
      : file_(file), swapped_(!is_nemo_magic(file.number<std::uint16_t>(0, false, "first item"))) {}

  [[nodiscard]] bool at_end() const { return offset_ == file_.size(); }

  NemoItem next() {
    start_ = offset_;
    const auto magic = number<std::uint16_t>();
    const std::string type = is_nemo_magic(magic) ? text() : "";
    const std::size_t known =
        type.size() == 1 ? std::string_view("acbsilhfd(){}").find(type[0]) : std::string::npos;
    if (known == std::string::npos) fail();
    constexpr std::array<std::size_t, 13> widths{1, 1, 1, 2, 4, 8, 2, 4, 8};
    NemoItem item{type[0], type == ")" || type == "}" ? "" : text(), {}};
    StoredArray& values = item.values;
    values.type = {known >= 6 ? 'f' : 'i', widths.at(known), swapped_};
    for (std::size_t rank = 0; magic == array_magic; ++rank) {
      const auto size = number<std::uint32_t>();
      if (size == 0) break;
      if (rank == 8 || values.width > INT32_MAX) fail();
      (rank == 0 ? values.rows : values.width) *= size;
    }
    values.offset = offset_;
    values.check_size(file_);
    offset_ += values.rows * values.row_bytes();
    return item;
  }

  [[noreturn]] void fail() const {
    throw InputError(
        fmt::format("the NEMO item at byte {} is damaged; copy or write the file again", start_));
  }

 private:
  template <typename Value>
  Value number() {
    offset_ += sizeof(Value);
    return file_.number<Value>(offset_ - sizeof(Value), swapped_, "NEMO items");
  }

  std::string text() {
    file_.require(offset_, 1, "NEMO items");
    const std::string_view bytes =
        file_.read(offset_, std::min<std::size_t>(file_.size() - offset_, 128), "NEMO items");
    const std::size_t length = bytes.find('\0');
    if (length == std::string_view::npos) fail();
    offset_ += length + 1;
    return std::string(bytes.substr(0, length));
  }

  InputFile& file_;
  bool swapped_;
  std::size_t offset_ = 0;
  std::size_t start_ = 0;
};

/// The items of the first snapshot that has positions, and the count of such snapshots.
struct NemoSnapshots {
  std::vector<NemoItem> parameters;
  std::vector<NemoItem> particles;
  std::size_t count = 0;
};

/// Walks through all the items, so that a truncated file is noticed.
NemoSnapshots find_snapshots(InputFile& file) {
  NemoSnapshots found;
  NemoSnapshots current;
  std::vector<std::string> sets;
  for (NemoItems items(file); !items.at_end() || !sets.empty();) {
    NemoItem item = items.next();
    if (item.type == '(' || item.type == '{') {
      if (sets.size() == deepest_set) items.fail();
      sets.push_back(item.name);
    } else if (item.type == ')' || item.type == '}') {
      if (sets.empty()) items.fail();
      sets.pop_back();
    } else if (sets.size() == 2 && sets[0] == "SnapShot" &&
               (sets[1] == "Parameters" || sets[1] == "Particles")) {
      auto& own = sets[1] == "Parameters" ? current.parameters : current.particles;
      if (own.size() == most_set_items) items.fail();
      own.push_back(std::move(item));
    }
    if (!sets.empty()) continue;
    const bool placed = std::ranges::any_of(current.particles, is_position_array, &NemoItem::name);
    if (placed && found.count == 0) found = std::move(current);
    found.count += placed ? 1 : 0;
    current = {};
  }
  return found;
}

std::vector<ParticleArray> nemo_arrays(const std::shared_ptr<InputFile>& file, const NemoSnapshots& snapshots,
                                       bool other_fields, Loaded& loaded) {
  std::vector<ParticleArray> arrays;
  const auto add = [&](const std::string& name, const NemoItem& item) {
    arrays.push_back(array_in_file(name, item.values, [file] { return file; }));
  };
  for (const NemoItem& item : snapshots.parameters) {
    if (item.name == "Time") add("time", item);
  }
  for (const NemoItem& item : snapshots.particles) {
    if (item.name == "CoordSystem") {
      if (file->number<std::int32_t>(item.values.offset, item.values.type.swapped, "coordinate system") >>
              16 !=
          cartesian)
        throw InputError("its NEMO snapshot is not in Cartesian coordinates; convert it to those");
    } else if (item.name == "Key" || is_particle_array(item.name) || other_fields) {
      add(item.name == "Key" ? "id" : item.name, item);
    } else {
      loaded.skip(item.name);
    }
  }
  if (std::ranges::count(arrays, "Mass", &ParticleArray::name) == 0)
    throw InputError("its NEMO snapshot has no masses; add them with snapmass");
  return arrays;
}

}  // namespace

bool is_nemo(const std::filesystem::path& /*path*/, std::string_view start) {
  return start.size() >= 4 && start[3] == '\0' && start[2] > ' ' &&
         (is_nemo_magic(decode<std::uint16_t>(start.data(), false)) ||
          is_nemo_magic(decode<std::uint16_t>(start.data(), true)));
}

Loaded read_nemo(const std::filesystem::path& path, const ReadOptions& options) {
  Communicator& ranks = *options.ranks;
  const auto file =
      read_together(ranks, [&] { return std::make_shared<InputFile>(path, options.on_progress); });
  const NemoSnapshots snapshots = read_together(ranks, [&] { return find_snapshots(*file); });
  if (snapshots.count == 0)
    throw InputError("it is a NEMO file, but has no snapshot with positions; give one that has");
  Loaded loaded{.snapshot = {}, .format = "nemo", .files = {path}};
  std::vector<ParticleArray> arrays =
      read_together(ranks, [&] { return nemo_arrays(file, snapshots, options.other_fields, loaded); });
  read_particle_arrays(std::move(arrays), {}, options, loaded);
  if (snapshots.count > 1) {
    loaded.note(
        fmt::format("it holds {} snapshots, and the first, of time {}, is read; snaptrim cuts out another",
                    snapshots.count, loaded.snapshot.time));
  }
  return loaded;
}

}  // namespace polyglow
