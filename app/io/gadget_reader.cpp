#include <fmt/format.h>

#include <cmath>

#include "app/io/gadget.hpp"
#include "app/io/gadget_header.hpp"
#include "app/io/gadget_layout.hpp"
#include "app/io/input_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::size_t label_bytes = 8;
constexpr std::size_t max_blocks = 1000;

bool starts_with_marker(std::string_view start, std::size_t length, bool swapped) {
  return start.size() >= 4 && decode<std::uint32_t>(start.data(), swapped) == length;
}

/// A Fortran record: its length, modulo 2^32, stands before and after it.
struct Block {
  std::string name;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  std::size_t width = 0;  ///< Of its values.
};

class GadgetFile {
 public:
  explicit GadgetFile(const std::filesystem::path& path, const ReadOptions& options = {})
      : file_(path, options.on_progress) {
    const std::string_view start = file_.start(8);
    if (!looks_like_gadget(start)) throw InputError("it is not a Gadget file; copy or write it again");
    swapped_ =
        starts_with_marker(start, gadget_header::bytes, true) || starts_with_marker(start, label_bytes, true);
    named_ = starts_with_marker(start, label_bytes, swapped_);
    read_header();
    find_blocks();
  }

  [[nodiscard]] const PartHeader& header() const { return header_; }

  void describe(Loaded& loaded) const {
    loaded.format = named_ ? "gadget2" : "gadget1";
    for (const std::string& name : others_) loaded.skip(name);
    if (!ids_ && header_.count() > 0) loaded.note("it has no ID block, so particles are numbered in order");
    Snapshot& snapshot = loaded.snapshot;
    const auto own = field<double>(gadget_header::gravitational_constant);
    if (header_bytes_.substr(gadget_header::mark, 8) == gadget_header::mark_text && own > 0 &&
        std::isfinite(own)) {
      snapshot.gravitational_constant = own;
    } else {
      snapshot.gravitational_constant = gadget_gravitational_constant;
      snapshot.units = gadget_units;
    }
    if (const auto box = field<double>(gadget_header::box_size); box > 0 && std::isfinite(box))
      snapshot.box_size = box;
    const Cosmology cosmology{
        field<double>(gadget_header::redshift), field<double>(gadget_header::omega_matter),
        field<double>(gadget_header::omega_lambda), field<double>(gadget_header::hubble)};
    if (looks_comoving(cosmology, header_.time)) snapshot.cosmology = cosmology;
  }

  void read(Snapshot& snapshot) {
    std::size_t row = 0;
    std::size_t listed = 0;
    for (std::size_t type = 0; type < type_count; ++type) {
      for (const std::size_t end = row + header_.counts[type]; row < end;) {
        const std::size_t first = snapshot.particles.size();
        const std::size_t count = std::min(batch_rows, end - row);
        snapshot.particles.resize(
            first + count, {.mass = header_.masses[type], .component = {static_cast<ParticleType>(type)}});
        const std::span batch = std::span(snapshot.particles).subspan(first);
        fill(batch, *positions_, row, 3,
             [](Particle& p, RealFormat real, const char* at) { p.position = real.vector(at); });
        fill(batch, *velocities_, row, 3,
             [](Particle& p, RealFormat real, const char* at) { p.velocity = real.vector(at); });
        if (header_.masses[type] == 0) {
          fill(batch, *masses_, listed, 1,
               [](Particle& p, RealFormat real, const char* at) { p.mass = real.at(at); });
          listed += count;
        }
        read_ids(snapshot, first, row);
        row += count;
      }
    }
  }

 private:
  template <typename Value>
  [[nodiscard]] Value field(std::size_t offset) const {
    return decode<Value>(&header_bytes_[offset], swapped_);
  }

  [[noreturn]] static void fail(const Block& block, std::string_view fault) {
    throw InputError(fmt::format("the {} block at byte {} {}; the file is damaged, so copy or write it again",
                                 block.name, block.offset - 4, fault));
  }

  Block record(const std::string& name) {
    const std::string what = name + " block";
    const auto marker = file_.number<std::uint32_t>(next_, swapped_, what);
    Block block{name, next_ + 4, marker};
    while (file_.number<std::uint32_t>(block.offset + block.bytes, swapped_, what) != marker) {
      block.bytes += std::size_t{1} << 32U;
      if (block.offset + block.bytes > file_.size()) fail(block, "does not end where it should");
    }
    next_ = block.offset + block.bytes + 4;
    return block;
  }

  /// The next block, under the name that the file gives it, or else under this one.
  Block next_block(std::string name) {
    if (named_) {
      const Block label = record("label");
      if (label.bytes != label_bytes) fail(label, "is not 8 bytes long");
      name = printable(file_.read(label.offset, 4, "label"));
      name.erase(name.find_last_not_of(" ?") + 1);
    }
    return record(name);
  }

  void read_header() {
    const Block block = next_block("header");
    if (block.bytes != gadget_header::bytes) {
      throw InputError(
          fmt::format("its header has {} bytes, and Gadget 1 and 2 have 256; write it as HDF5, or with the "
                      "legacy header",
                      block.bytes));
    }
    header_bytes_ = file_.read(block.offset, block.bytes, "header");
    for (std::size_t type = 0; type < type_count; ++type) {
      header_.counts.push_back(field<std::uint32_t>(gadget_header::counts + 4 * type));
      header_.totals.push_back(field<std::uint32_t>(gadget_header::totals + 4 * type));
      header_.masses.push_back(field<double>(gadget_header::masses + 8 * type));
    }
    header_.time = field<double>(gadget_header::time);
    header_.files = static_cast<std::size_t>(std::max(field<std::int32_t>(gadget_header::files), 1));
  }

  void find_blocks() {
    const std::size_t count = header_.count();
    std::size_t listed = 0;
    for (std::size_t type = 0; type < type_count; ++type)
      listed += header_.masses[type] == 0 ? header_.counts[type] : 0;
    struct Wanted {
      const char* label;
      const char* name;
      std::size_t values;
      std::optional<Block>* block;
    };
    std::vector<Wanted> wanted{{"POS", "position", 3 * count, &positions_},
                               {"VEL", "velocity", 3 * count, &velocities_},
                               {"ID", "id", count, &ids_},
                               {"MASS", "mass", listed, &masses_}};
    std::erase_if(wanted, [](const Wanted& block) { return block.values == 0; });

    for (std::size_t number = 0; number < max_blocks; ++number) {
      const bool due = !named_ && number < wanted.size();
      if (!due && next_ == file_.size()) break;
      Block block = next_block(due ? wanted[number].name : fmt::format("number {}", number + 2));
      const auto own = std::find_if(wanted.begin(), wanted.end(), [&](const Wanted& one) {
        return block.name == (named_ ? one.label : one.name);
      });
      if (own == wanted.end()) {
        if (block.bytes > 0) others_.push_back(named_ ? block.name : "block " + block.name);
        continue;
      }
      block.width = block.bytes / own->values;
      if ((block.width != 4 && block.width != 8) || block.bytes % own->values != 0)
        fail(block,
             fmt::format("has {} bytes, but the header promises {} numbers", block.bytes, own->values));
      *own->block = block;
    }
    for (const Wanted& one : wanted) {
      if (*one.block || one.block == &ids_) continue;
      throw InputError(fmt::format("the file ends at byte {} with no {} block; copy or write it again",
                                   file_.size(), one.label));
    }
  }

  template <typename Set>
  void fill(std::span<Particle> batch, const Block& block, std::size_t row, std::size_t values,
            const Set& set) {
    const std::size_t stride = values * block.width;
    const char* bytes = file_.read(block.offset + row * stride, batch.size() * stride, block.name).data();
    for (Particle& particle : batch) {
      set(particle, RealFormat{block.width, swapped_}, bytes);
      bytes += stride;
    }
  }

  void read_ids(Snapshot& snapshot, std::size_t first, std::size_t row) {
    const std::span batch = std::span(snapshot.particles).subspan(first);
    if (!ids_) {
      for (Particle& particle : batch) particle.id = static_cast<std::int64_t>(first++);
      return;
    }
    fill(batch, *ids_, row, 1, [&](Particle& particle, RealFormat format, const char* at) {
      particle.id =
          format.width == 8 ? decode<std::int64_t>(at, swapped_) : decode<std::uint32_t>(at, swapped_);
      // Ids are unsigned, but -1 and the like are more likely to be what they seem.
      if (particle.id < INT32_MIN) snapshot.unsigned_ids = true;
    });
  }

  InputFile file_;
  bool swapped_ = false;
  bool named_ = false;
  std::size_t next_ = 0;
  std::string header_bytes_;
  PartHeader header_;
  std::optional<Block> positions_;
  std::optional<Block> velocities_;
  std::optional<Block> ids_;
  std::optional<Block> masses_;
  std::vector<std::string> others_;
};

}  // namespace

bool looks_like_gadget(std::string_view start) {
  const auto has_marker = [&](std::size_t length) {
    return starts_with_marker(start, length, false) || starts_with_marker(start, length, true);
  };
  return has_marker(gadget_header::bytes) ||
         (has_marker(label_bytes) && std::string_view("HEAD").starts_with(start.substr(4, 4)));
}

Loaded read_gadget(const std::filesystem::path& path, const ReadOptions& options) {
  Loaded loaded;
  read_parts(
      path, loaded, [](const std::filesystem::path& part) { return GadgetFile(part).header(); },
      [&](const std::filesystem::path& part) {
        GadgetFile file(part, options);
        file.describe(loaded);
        file.read(loaded.snapshot);
      });
  return loaded;
}

}  // namespace polyglow
