#include "app/io/formats/snapshot_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/files/output_file.hpp"
#include "app/io/files/text_lines.hpp"
#include "app/io/formats/foreign_formats.hpp"
#include "app/io/formats/gadget/gadget.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/hdf5/plain_hdf5.hpp"
#include "app/io/formats/nemo/nemo.hpp"
#include "app/io/formats/numpy/npy.hpp"
#include "app/io/formats/table/table.hpp"
#include "app/io/formats/table/table_text.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

using Read = Loaded (*)(const fs::path&, const ReadOptions&);

constexpr std::size_t telling_bytes = 512;

void refuse_columns(const ReadOptions& options) {
  if (!options.columns.empty())
    throw InputError("columns can be named only for a table or for plain arrays; leave them out");
}

Loaded read_hdf5(const fs::path& path, const ReadOptions& options) {
  Hdf5Input input;
  const Hdf5Group root = input.open(path);
  if (!is_gadget_style(root)) return read_plain_hdf5(root, path, options);
  refuse_columns(options);
  return read_gadget_hdf5(input, path, options);
}

Read reader_for(const fs::path& path) {
  std::string start(InputFile(path).start(telling_bytes));
  if (looks_like_hdf5(path)) return read_hdf5;
  if (looks_like_npy(start)) return read_npy;
  if (start.starts_with("PK\x03\x04")) return read_npz;
  if (looks_like_nemo(start)) return read_nemo;
  // A Gadget header has the count of disk particles where Tipsy has its dimensions.
  if (looks_like_gadget(start)) return read_gadget;
  if (looks_like_tipsy(start)) return read_tipsy;
  const bool gzipped = start.starts_with("\x1f\x8b");
  if (gzipped) GzipFile(path).append_to(start.erase(), telling_bytes);
  refuse_foreign_format(start);
  if (looks_like_text(start)) return read_table;
  if (gzipped) throw InputError("it is gzipped, and is no text table; unpack it with gunzip");
  throw InputError(
      "its first bytes are of no format that is known; give Gadget, HDF5, Tipsy, NEMO, .npy, .npz or a text "
      "table");
}

/// The other parts that lie beside the first.
std::vector<fs::path> parts_beside(const fs::path& first) {
  std::vector<fs::path> parts;
  std::error_code unknown;
  for (const auto& entry : fs::directory_iterator(fs::absolute(first).parent_path(), unknown)) {
    const fs::path part = first.parent_path() / entry.path().filename();
    if (common_name(part) == common_name(first)) parts.push_back(part);
  }
  std::ranges::sort(parts, {}, [](const fs::path& part) { return std::pair(part.native().size(), part); });
  return parts;
}

Loaded read_any(const fs::path& path, const ReadOptions& options) {
  const Read read = reader_for(path);
  if (read == read_gadget || read == read_tipsy || read == read_nemo) refuse_columns(options);
  Loaded loaded = read(path, options);
  if (!options.more_parts.empty() && !is_among(options.more_parts.back(), loaded.files))
    throw InputError("only Gadget and HDF5 snapshots have parts; give one file");
  Snapshot& snapshot = loaded.snapshot;
  if (snapshot.particles.empty())
    throw InputError("it holds no particles; give a snapshot with at least one");
  if (const auto fault = first_fault(snapshot)) throw InputError(*fault + "; correct or remove it");
  if (std::all_of(snapshot.softenings.begin(), snapshot.softenings.end(),
                  [](double value) { return value == 0; }))
    snapshot.softenings = std::vector<double>();
  if (snapshot.softenings.empty() && !snapshot.softening) snapshot.kernel = SofteningKernel::plummer;
  return loaded;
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
    if (options.partial && found != path) own.more_parts = parts_beside(found);
    return read_any(found, own);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", found.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: its particles do not fit in the memory at hand; use a part of them",
                                 found.string()));
  }
}

bool may_hold_particles(const fs::path& path) {
  // An empty or damaged snapshot is still one, and is reported when it is read.
  bool known = true;
  try {
    if (looks_like_hdf5(path)) {
      Hdf5Input input;
      const Hdf5Group root = input.open(path);
      return is_gadget_style(root) || !is_halo_catalogue(root);
    }
    known = false;
    return reader_for(path) != nullptr;
  } catch (const InputError&) {
    return known;
  }
}

std::optional<std::string> first_fault(const Snapshot& snapshot) {
  const auto finite = [](glm::dvec3 v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
  };
  const auto sound = [](double value) { return std::isfinite(value) && value >= 0; };
  for (std::size_t i = 0; i < snapshot.particles.size(); ++i) {
    const Particle& particle = snapshot.particles[i];
    const char* fault = nullptr;
    if (!snapshot.softenings.empty() && !sound(snapshot.softenings[i]))
      fault = "a negative or non-finite softening";
    if (!sound(particle.mass)) fault = "a negative or non-finite mass";
    if (!finite(particle.position)) fault = "a non-finite position";
    if (!finite(particle.velocity)) fault = "a non-finite velocity";
    if (fault != nullptr)
      return fmt::format("particle {} (id {}) has {}", i + 1, id_text(particle.id, snapshot.unsigned_ids),
                         fault);
  }
  return std::nullopt;
}

}  // namespace polyglow
