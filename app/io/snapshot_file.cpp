#include "app/io/snapshot_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/gadget.hpp"
#include "app/io/gadget_hdf5.hpp"
#include "app/io/hdf5_input.hpp"
#include "app/io/npy.hpp"
#include "app/io/table.hpp"
#include "app/io/table_text.hpp"
#include "app/io/text_lines.hpp"
#include "app/io/tipsy.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

using Read = Loaded (*)(const fs::path&, const ReadOptions&);

Read reader_for(const fs::path& path) {
  const std::string start(InputFile(path).start(512));
  if (looks_like_hdf5(path)) return read_gadget_hdf5;
  if (looks_like_npy(start)) return read_npy;
  // A Gadget header has the count of disk particles where Tipsy has its dimensions.
  if (looks_like_gadget(start)) return read_gadget;
  if (looks_like_tipsy(start)) return read_tipsy;
  if (start.starts_with("\x1f\x8b") || start.starts_with("PK\x03\x04"))
    throw InputError("it is compressed, an archive or a workbook; unpack it, or save it as CSV");
  if (looks_like_text(start)) return read_table;
  throw InputError(
      "its first bytes are of no format that is known; give Gadget 1 or 2, HDF5, Tipsy, .npy or a text "
      "table");
}

Loaded read_any(const fs::path& path, const ReadOptions& options) {
  const Read read = reader_for(path);
  if (!options.columns.empty() && read != read_table && read != read_npy)
    throw InputError("columns can be named only for a table or a .npy array; leave them out");
  Loaded loaded = read(path, options);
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
    return read_any(found, options);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", found.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: its particles do not fit in the memory at hand; use a part of them",
                                 found.string()));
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
