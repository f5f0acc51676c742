#include <fmt/format.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/same_input.hpp"
#include "app/io/formats/gadget/gadget.hpp"
#include "app/io/formats/gadget/gadget_header.hpp"
#include "app/io/formats/gadget/other_blocks.hpp"
#include "app/io/formats/units/units_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::size_t label_bytes = 8;
constexpr std::size_t max_blocks = 1000;

/// Returns whether the file starts with a header, or with the label of one, in that byte order.
bool starts_as_gadget(std::string_view start, bool swapped) {
  if (start.size() < 4) return false;
  const std::size_t length = decode<std::uint32_t>(start.data(), swapped);
  if (length == label_bytes) return std::string_view("HEAD").starts_with(start.substr(4, 4));
  // GADGET-4's header can have many sizes, so the marker at its end must match too.
  return length == gadget_header_bytes || (is_gadget_header_size(length) && start.size() >= length + 8 &&
                                           start.substr(length + 4, 4) == start.substr(0, 4));
}

/// A Fortran record. Its length, modulo 2^32, is stored before and after it.
struct Block {
  std::string name;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  std::size_t width = 0;  ///< The size of one value, in bytes.
};

class GadgetFile {
 public:
  explicit GadgetFile(const std::filesystem::path& path, const ReadOptions& options = {})
      : file_(path, options.on_progress) {
    const std::string_view start = file_.start(512);
    if (!is_gadget(path, start)) throw InputError("it is not a Gadget file; copy or write it again");
    swapped_ = starts_as_gadget(start, true);
    named_ = decode<std::uint32_t>(start.data(), swapped_) == label_bytes;
    read_header();
    find_blocks();
  }

  [[nodiscard]] const PartHeader& header() const { return header_; }
  [[nodiscard]] const NamedNumbers& parameters() const { return parameters_; }

  void describe(Loaded& loaded) const {
    loaded.format = named_ ? "gadget2" : "gadget1";
    for (const std::string& name : others_) loaded.skip(name);
    if (!ids_ && header_.count() > 0) loaded.note("it has no ID block, so particles are numbered in order");
    if (!velocities_ && header_.count() > 0)
      loaded.note("it has no velocities, so the particles are at rest");
  }

  void read(Snapshot& snapshot, BlockCursor& cursor) {
    // These count the rows of the earlier types, in most blocks and in that of the masses.
    std::size_t before = 0;
    std::size_t listed = 0;
    for (std::size_t type = 0; type < header_.counts.size(); ++type) {
      const Share own = cursor.next(header_.counts[type]);
      for (std::size_t in_type = own.first; in_type < own.end(); in_type += batch_rows) {
        const std::size_t row = before + in_type;
        const std::size_t first = snapshot.particles.size();
        const std::size_t count = std::min(batch_rows, own.end() - in_type);
        snapshot.particles.resize(
            first + count, {.mass = header_.masses[type], .component = {static_cast<ParticleType>(type)}});
        const std::span batch = std::span(snapshot.particles).subspan(first);
        fill(batch, *positions_, row, 3,
             [](Particle& p, RealFormat real, const char* at) { p.position = real.vector(at); });
        if (velocities_) {
          fill(batch, *velocities_, row, 3,
               [](Particle& p, RealFormat real, const char* at) { p.velocity = real.vector(at); });
        }
        if (header_.masses[type] == 0) {
          fill(batch, *masses_, listed + in_type, 1,
               [](Particle& p, RealFormat real, const char* at) { p.mass = real.at(at); });
        }
        read_ids(snapshot, batch, row, cursor.first() + first);
      }
      before += header_.counts[type];
      if (header_.masses[type] == 0) listed += header_.counts[type];
    }
  }

  /// Reads the further blocks, for the particles from the row `first`. A block does not say which types it
  /// covers, so it is read if its size suits one of the usual sets.
  void read_others(std::size_t first, OtherFields& others) {
    for (const Block& block : other_blocks_) {
      const std::optional<BlockLayout> layout =
          guess_block_layout(block.name, block.bytes, header_.counts, positions_->width);
      if (!layout) continue;
      OtherField& field = others.field(block.name, layout->values);
      const RealFormat real{layout->width, swapped_};
      std::size_t offset = block.offset;
      std::size_t place = first * layout->values;
      for (std::size_t type = 0; type < header_.counts.size(); ++type) {
        const std::size_t end = place + header_.counts[type] * layout->values;
        while (layout->covers(type) && place < end) {
          const std::string_view batch =
              file_.read(offset, std::min(end - place, batch_rows) * real.width, block.name);
          for (std::size_t at = 0; at < batch.size(); at += real.width)
            field.set(place++, real.at(&batch[at]));
          offset += batch.size();
        }
        place = end;
      }
    }
  }

 private:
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

  /// Returns the next block, under the name that the file gives it, or else under this one.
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
    if (!is_gadget_header_size(block.bytes)) {
      throw InputError(fmt::format(
          "its header has {} bytes, which no version of Gadget is known to write; write it as HDF5",
          block.bytes));
    }
    GadgetHeader header = decode_gadget_header(file_.read(block.offset, block.bytes, "header"), swapped_);
    header_ = std::move(header.part);
    parameters_ = std::move(header.parameters);
  }

  /// Returns the size of the next block, or 0 at the file's end.
  std::size_t next_bytes() {
    return next_ + 4 > file_.size() ? 0 : file_.number<std::uint32_t>(next_, swapped_, "blocks");
  }

  /// Returns whether the next block has the size of this many numbers of 4 or 8 bytes.
  bool next_holds(std::size_t values) {
    const std::size_t bytes = next_bytes();
    return bytes == static_cast<std::uint32_t>(4 * values) || bytes == static_cast<std::uint32_t>(8 * values);
  }

  /// Some codes put a second header before the positions.
  void skip_second_header() {
    const std::size_t values = 3 * header_.count();
    if (named_ || values == 0 || next_holds(values)) return;
    const std::size_t start = next_;
    record("position");
    if (next_holds(values)) {
      others_.emplace_back("a second header");
    } else {
      next_ = start;
    }
  }

  struct Wanted {
    const char* label;
    const char* name;
    std::size_t values;
    std::optional<Block>* block;
  };

  std::vector<Wanted> wanted_blocks() {
    const std::size_t count = header_.count();
    std::size_t listed = 0;
    for (std::size_t type = 0; type < header_.counts.size(); ++type)
      listed += header_.masses[type] == 0 ? header_.counts[type] : 0;
    std::vector<Wanted> wanted{{"POS", "position", 3 * count, &positions_},
                               {"VEL", "velocity", 3 * count, &velocities_},
                               {"ID", "id", count, &ids_},
                               {"MASS", "mass", listed, &masses_}};
    std::erase_if(wanted, [](const Wanted& block) { return block.values == 0; });
    return wanted;
  }

  void find_blocks() {
    skip_second_header();
    std::vector<Wanted> wanted = wanted_blocks();
    bool ends_with_positions = false;
    for (std::size_t number = 0; number < max_blocks; ++number) {
      // In format 1, a block of the ids' size after the positions means that the velocities were left out.
      if (!named_ && number == 1 && wanted.size() > 1 && next_holds(header_.count()))
        wanted.erase(wanted.begin() + 1);
      const bool due = !named_ && number < wanted.size();
      if (!due && next_ == file_.size()) break;
      Block block = next_block(due ? wanted[number].name : fmt::format("number {}", number + 2));
      if (block.name == "IPOS")
        throw InputError(
            "its positions are integers (IPOS), whose scale it does not state; write it as HDF5");
      ends_with_positions = block.name == "POS";
      const auto own = std::find_if(wanted.begin(), wanted.end(), [&](const Wanted& one) {
        return block.name == (named_ ? one.label : one.name);
      });
      if (own == wanted.end()) {
        if (block.bytes > 0) others_.push_back(named_ ? block.name : "block " + block.name);
        if (!named_)
          block.name = usual_block_name(other_blocks_.size(), block.bytes, header_.counts[0])
                           .value_or("block " + block.name);
        other_blocks_.push_back(block);
        continue;
      }
      block.width = block.bytes / own->values;
      if ((block.width != 4 && block.width != 8) || block.bytes % own->values != 0)
        fail(block,
             fmt::format("has {} bytes, but the header promises {} numbers", block.bytes, own->values));
      *own->block = block;
    }
    for (const Wanted& one : wanted) {
      // A file that ends just where its velocities would start is more likely to have been cut.
      if (*one.block || one.block == &ids_ || (one.block == &velocities_ && !ends_with_positions)) continue;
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

  /// The batch starts at `row` of this file, and at `index` of the whole system.
  void read_ids(Snapshot& snapshot, std::span<Particle> batch, std::size_t row, std::size_t index) {
    if (!ids_) {
      for (Particle& particle : batch) particle.id = static_cast<std::int64_t>(index++);
      return;
    }
    fill(batch, *ids_, row, 1, [&](Particle& particle, RealFormat format, const char* at) {
      particle.id =
          format.width == 8 ? decode<std::int64_t>(at, swapped_) : decode<std::uint32_t>(at, swapped_);
      // Gadget's ids are unsigned, but small negative ones such as -1 were probably meant as signed.
      if (particle.id < INT32_MIN) snapshot.unsigned_ids = true;
    });
  }

  InputFile file_;
  bool swapped_ = false;
  bool named_ = false;
  std::size_t next_ = 0;
  PartHeader header_;
  NamedNumbers parameters_;
  std::optional<Block> positions_;
  std::optional<Block> velocities_;
  std::optional<Block> ids_;
  std::optional<Block> masses_;
  std::vector<std::string> others_;
  std::vector<Block> other_blocks_;
};

/// Gives each particle the softening of its type, if the run's parameters have any.
void set_type_softenings(const GadgetParameters& parameters, Snapshot& snapshot) {
  std::array<double, max_types> lengths{};
  for (std::size_t type = 0; type < max_types; ++type)
    lengths.at(type) = parameters.type_softening(type).at(snapshot.cosmology);
  if (std::ranges::max(lengths) == 0) return;
  snapshot.softening_redshift = parameters.type_softening(1).redshift(snapshot.cosmology);
  snapshot.kernel = SofteningKernel::spline;
  snapshot.softenings.reserve(snapshot.particles.size());
  for (const Particle& particle : snapshot.particles)
    snapshot.softenings.push_back(lengths.at(static_cast<std::size_t>(particle.component.type)));
}

}  // namespace

bool is_gadget(const std::filesystem::path& /*path*/, std::string_view start) {
  return starts_as_gadget(start, false) || starts_as_gadget(start, true);
}

Loaded read_gadget(const std::filesystem::path& path, const ReadOptions& options) {
  Loaded loaded;
  NamedNumbers in_header;
  std::size_t files = 1;
  read_parts(
      path, options, loaded, [](const std::filesystem::path& part) { return GadgetFile(part).header(); },
      [&](const std::filesystem::path& part, BlockCursor& cursor) {
        GadgetFile file(part, options);
        file.describe(loaded);
        if (options.other_fields && file.header().count() > 0)
          file.read_others(loaded.snapshot.particles.size(), loaded.other_fields);
        file.read(loaded.snapshot, cursor);
        in_header = file.parameters();
        files = file.header().files;
      });
  GadgetParameters parameters;
  parameters.add_numbers(in_header);
  const std::size_t parts = loaded.files.size();
  Description description;
  read_together(*options.ranks, [&] {
    const ParameterFile units(units_file_path(files > 1 ? common_name(path).value_or(path) : path));
    if (!units.empty()) {
      loaded.files.push_back(units.path());
      parameters.add(units);
    } else if (const auto used = used_values(path)) {
      note_parameter_file(*used, loaded);
      parameters.add(*used);
    }
    description = parameters.describe(loaded.snapshot.time);
    add_pynbody_units(units, description);
  });
  require_same_input(*options.ranks, std::span(loaded.files).subspan(parts));
  apply_description(description, loaded);
  read_together(*options.ranks, [&] { set_type_softenings(parameters, loaded.snapshot); });
  return loaded;
}

}  // namespace polyglow
