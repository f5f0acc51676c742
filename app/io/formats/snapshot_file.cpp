#include "app/io/formats/snapshot_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/files/gzip_file.hpp"
#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/files/same_input.hpp"
#include "app/io/formats/field_storage.hpp"
#include "app/io/formats/foreign_formats.hpp"
#include "app/io/formats/format.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/file_fields.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t detection_bytes = 512;

const Format* find_format(const fs::path& path, std::string_view start, bool with_signature) {
  for (const Format& format : all_formats()) {
    if (format.detect != nullptr && format.has(Format::no_signature) != with_signature &&
        format.detect(path, start))
      return &format;
  }
  return nullptr;
}

/// Throws InputError if the file is in no format that is read.
const Format& detect_format(const fs::path& path) {
  std::string start(InputFile(path).start(detection_bytes));
  if (const Format* format = find_format(path, start, true)) return *format;
  const bool gzipped = start.starts_with("\x1f\x8b");
  if (gzipped) GzipFile(path).append_to(start.erase(), detection_bytes);
  refuse_foreign_format(start);
  if (const Format* format = find_format(path, start, false)) return *format;
  if (gzipped) throw InputError("it is gzipped, and is no text table; unpack it with gunzip");
  throw InputError("its first bytes are of no format that is known; give " + format_families(0, "or"));
}

/// Returns the parts of the same snapshot that are in the folder of the first, in the order of their numbers.
std::vector<fs::path> parts_beside(const fs::path& first) {
  std::vector<fs::path> parts = files_beside(first);
  std::erase_if(parts, [&](const fs::path& part) { return common_name(part) != common_name(first); });
  std::ranges::stable_sort(parts, {}, [](const fs::path& part) { return part.native().size(); });
  return parts;
}

Loaded read_any(const fs::path& path, const ReadOptions& options) {
  Communicator& ranks = *options.ranks;
  const Format& format = *read_together(ranks, [&] { return &detect_format(path); });
  require_same_input(ranks, {&path, 1},
                     fmt::format("{} {} {}", options.partial, options.more_parts.size(), options.columns));
  if (!format.has(Format::columns)) refuse_columns(options);
  Loaded loaded = format.read(path, options);
  if (ranks.any(!options.more_parts.empty() && !is_among(options.more_parts.back(), loaded.files)))
    throw InputError(
        fmt::format("only {} snapshots have parts; give one file", format_families(Format::parts, "and")));
  Snapshot& snapshot = loaded.snapshot;
  if (snapshot.count() == 0) throw InputError("it holds no particles; give a snapshot with at least one");
  loaded.other_fields.complete(snapshot.count());
  for (auto& [name, field] : loaded.other_fields.all()) {
    if (std::ranges::all_of(field.texts,
                            [](const std::string& cell) { return cell.empty() || parse_number(cell); }))
      field.texts = {};
  }
  if (const auto fault = first_fault(snapshot)) throw InputError(*fault + "; correct or remove it");
  if (ranks.all(std::ranges::all_of(snapshot.softenings, [](double value) { return value == 0; })))
    snapshot.softenings = std::vector<double>();
  if (snapshot.softenings.empty() && !snapshot.softening) snapshot.kernel = SofteningKernel::plummer;
  return loaded;
}

/// Gives the blocks of a Gadget file the names that its HDF5 files have. Gas has blocks of zeros for what is
/// not set, and those are left out.
OtherFields named_blocks(OtherFields blocks) {
  OtherFields fields;
  for (auto& [name, block] : blocks.all()) {
    const bool may_be_unset = name == "U" || name == "RHO" || name == "HSML" || name.starts_with("block");
    if (!may_be_unset || std::ranges::any_of(block.reals, [](double value) { return std::abs(value) > 0; }))
      fields.all()[field_of_block(name)] = std::move(block);
  }
  return fields;
}

/// Returns what reads a file again for the fields that were left out of it.
std::shared_ptr<const FileFields> fields_on_demand(const fs::path& path, ReadOptions options) {
  options.on_progress = {};
  options.ranks = &one_rank();
  options.other_fields = true;
  const auto stamp = [file = fs::absolute(path)] {
    std::error_code absent;
    return std::pair(fs::last_write_time(file, absent), fs::file_size(file, absent));
  };
  return std::make_shared<const FileFields>([file = fs::absolute(path), options, stamp, first = stamp()] {
    if (stamp() != first)
      throw InputError(fmt::format("{} has changed since it was opened; open it again", file.string()));
    Loaded loaded = read_snapshot(file, options);
    if (loaded.format.starts_with("gadget")) return named_blocks(std::move(loaded.other_fields));
    // A table's columns of G or of units describe the whole of it. Tipsy has no names of its own for what is
    // left out.
    std::erase_if(loaded.other_fields.all(), [&](const auto& entry) {
      const std::string& name = entry.first;
      if (loaded.format == "tipsy" && name != "potential") return false;
      return std::ranges::none_of(loaded.unread, [&](const std::string& unread) {
        return name == unread || name.starts_with(unread + '/') || name.starts_with(unread + " (");
      });
    });
    return std::move(loaded.other_fields);
  });
}

}  // namespace

std::optional<fs::path> find_snapshot(const fs::path& path) {
  const std::string name = path.string();
  for (const fs::path& own : {path, fs::path(name + ".0"), fs::path(name + ".0.hdf5"),
                              fs::path(path).replace_extension(".0" + path.extension().string())}) {
    if (std::error_code unknown; fs::exists(own, unknown) || (unknown && own == path)) return own;
  }
  return std::nullopt;
}

Loaded read_snapshot(const fs::path& path, const ReadOptions& options) {
  const fs::path found = find_snapshot(path).value_or(path);
  try {
    ReadOptions own = options;
    read_together(*options.ranks, [&] {
      if (options.partial && found != path) own.more_parts = parts_beside(found);
    });
    Loaded loaded = read_any(found, own);
    if (!loaded.unread.empty() && options.ranks->place().size == 1)
      loaded.snapshot.file_fields = fields_on_demand(found, own);
    return loaded;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", found.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: {}", found.string(), out_of_memory_message));
  }
}

bool may_hold_particles(const fs::path& path) {
  // An empty or damaged snapshot is still one, and is reported when it is read.
  bool known = true;
  try {
    static_cast<void>(InputFile(path));
    known = false;
    const Format& format = detect_format(path);
    known = true;
    return format.may_hold_particles == nullptr || format.may_hold_particles(path);
  } catch (const InputError&) {
    return known;
  }
}

std::optional<std::string> first_fault(const Snapshot& snapshot) {
  const auto finite = [](glm::dvec3 v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
  };
  const auto is_valid = [](double value) { return std::isfinite(value) && value >= 0; };
  const auto fault_of = [&](std::size_t row) -> const char* {
    const Particle& particle = snapshot.particles[row];
    if (!finite(particle.velocity)) return "a non-finite velocity";
    if (!finite(particle.position)) return "a non-finite position";
    if (!is_valid(particle.mass)) return "a negative or non-finite mass";
    const bool softening = snapshot.softenings.empty() || is_valid(snapshot.softenings[row]);
    return softening ? nullptr : "a negative or non-finite softening";
  };
  std::string own;
  if (const std::size_t row = first_row_where(snapshot.particles.size(), fault_of);
      row < snapshot.particles.size())
    own = fmt::format("particle {} (id {}) has {}", snapshot.first() + row + 1,
                      id_text(snapshot.particles[row].id, snapshot.unsigned_ids), fault_of(row));
  for (const std::string& fault : snapshot.ranks().gather_texts(own)) {
    if (!fault.empty()) return fault;
  }
  return std::nullopt;
}

}  // namespace polyglow
