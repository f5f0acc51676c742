#include "app/io/scene/scene_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "app/io/files/input_file.hpp"
#include "app/io/files/same_input.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/box_tables.hpp"
#include "app/io/scene/component_tables.hpp"
#include "app/io/scene/physics_tables.hpp"
#include "app/io/scene/view_tables.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/units/unit_conversion.hpp"
#include "embedded/scenes.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

std::optional<double> unit(const TomlTable& table, std::string_view key, Dimension dimension) {
  const auto text = table.text(key);
  const auto size = text ? parse_unit(*text, dimension) : std::nullopt;
  if (text && !size) {
    table.fail(key, fmt::format("'{}' is not a unit of {}; give {}, perhaps after a factor", printable(*text),
                                key, unit_names(dimension)));
  }
  return size;
}

void read_units(const TomlTable& table, Snapshot& setting) {
  table.allow({"G", "length", "mass", "velocity", "time"});
  const auto length = unit(table, "length", Dimension::length);
  const auto mass = unit(table, "mass", Dimension::mass);
  const auto velocity = unit(table, "velocity", Dimension::velocity);
  const auto time = unit(table, "time", Dimension::time);
  const auto constant = table.positive("G");
  if (constant ? length || mass || velocity || time
               : !length || !mass || velocity.has_value() == time.has_value())
    table.fail("G", "[units] takes G alone; or length, mass, and one of velocity and time");
  if (!constant) setting.units = {*length, *mass, velocity ? *velocity : *length / *time};
  setting.gravitational_constant = constant ? *constant : setting.units->gravitational_constant();
  if (!std::isnormal(setting.gravitational_constant))
    table.fail("length", "G is out of range in these units; choose others");
}

class SceneReader {
 public:
  SceneReader(Communicator& ranks, fs::path folder, bool built_in = false,
              SnapshotReader read = read_snapshot)
      : ranks_(ranks), folder_(std::move(folder)), built_in_(built_in), read_snapshot_(std::move(read)) {}

  LoadedScene read(std::string_view text) {
    require_same_input(ranks_, {}, text);
    const TomlTable top(text);
    if (const auto version = top.whole("version", 1, INT32_MAX); version > 0U + scene_version) {
      top.fail("version",
               fmt::format("the scene has version {}, and this Polyglow reads up to {}; use a later Polyglow",
                           *version, scene_version));
    }
    top.allow({"version", "count", "seed", "units", "solver", "camera", "look", "keyframe", "component",
               "input", "columns", "field", "obstacle", "nozzle", "force", "recentre", "run", "box",
               "cosmology"});
    scene_.box = read_box(top);
    scene_.count = top.whole("count", 1, max_particles).value_or(scene_.count);
    scene_.seed = top.whole("seed", 0, INT64_MAX).value_or(scene_.seed);
    if (const auto units = top.table("units")) read_units(*units, scene_.setting);
    has_units_ = top.has("units");
    read_scene_physics(top);
    times_ = read_run_times(top);
    scene_.recentred = top.flag("recentre").value_or(false);
    read_view_settings(top, scene_.setting.view_settings);

    if (top.has("input")) return name_inputs(top, text);
    if (top.has("columns"))
      top.fail("columns", "columns goes with input, or with a component's file; move it");
    const std::vector<TomlTable> tables = top.tables("component");
    if (tables.empty())
      top.fail("component", "the scene is empty; add a [[component]] with a model or a file");
    if (tables.size() > group_count)
      tables[group_count].fail(
          "", fmt::format("a scene has up to {} components; put further bodies in a table", group_count));
    for (const TomlTable& table : tables) {
      scene_.setting.view_settings.colours.at(scene_.parts.size()) = read_colour(table);
      if (const auto name = table.text("name"))
        scene_.setting.view_settings.names.at(scene_.parts.size()) = *name;
      const bool lattice = table.has_text("model") && table.text("model") == "box";
      if (lattice) check_lattice(top, table);
      scene_.parts.push_back(lattice ? read_box_part(table, folder_, origin_, ranks_)
                                     : read_part(table, scene_.parts.size(),
                                                 !scene_.preferences.external_forces.fields.empty()));
    }
    // Files are read last, so that a misspelt key shows at once.
    for (std::size_t i = 0; i < tables.size(); ++i) {
      if (scene_.parts[i].model == Model::file) scene_.parts[i].file = read_file(tables[i]);
    }
    return {std::move(scene_), std::move(origin_), {std::string(text), folder_, built_in_}, {}, {}, times_};
  }

 private:
  /// A box needs a side and physical units, and has the usual units of cosmology unless the scene gives
  /// others.
  void check_lattice(const TomlTable& top, const TomlTable& table) {
    if (top.tables("component").size() > 1 || scene_.recentred)
      table.fail("model", "a box fills its scene; remove the other components, and recentre");
    if (!scene_.box.side)
      table.fail("model", "a box needs its side; add a line such as box = 100 at the top");
    Snapshot& setting = scene_.setting;
    if (has_units_ && !setting.units)
      top.fail("units", "a box needs physical units; give them, or remove [units]");
    if (!has_units_) setting.units = {1e3 * gadget_units.length, gadget_units.mass, gadget_units.velocity};
    setting.gravitational_constant = setting.units->gravitational_constant();
  }

  void read_scene_physics(const TomlTable& top) {
    scene_.preferences = read_physics(top);
    scene_.setting.softening = scene_.preferences.softening;
    std::optional<UserForce>& force = scene_.preferences.external_forces.force;
    if (!force || force->file.empty()) return;
    if (built_in_) {
      force->code = embedded::scenes(std::exchange(force->file, {}));
      return;
    }
    force->file = origin_.files.emplace_back(folder_ / force->file).string();
    try {
      force->code = read_together(ranks_, [&] { return read_force_code(force->file); });
      require_same_input(ranks_, {}, force->code);
    } catch (const InputError& error) {
      top.table("force")->fail("file", error.what());
    }
  }

  LoadedScene name_inputs(const TomlTable& top, std::string_view text) {
    for (const char* key : {"component", "units", "count", "seed", "recentre"}) {
      if (top.has(key))
        top.fail(key, fmt::format("a scene with an input shows it as it is; remove {} or input", key));
    }
    std::vector<fs::path> inputs;
    for (const std::string& name : top.texts("input")) inputs.push_back(folder_ / name);
    return {std::move(scene_),
            std::move(origin_),
            {std::string(text), folder_},
            inputs,
            top.text("columns").value_or(""),
            times_};
  }

  Snapshot read_file(const TomlTable& table) {
    const fs::path path = folder_ / *table.text("file");
    const ReadOptions options{.columns = table.text("columns").value_or(""), .ranks = &ranks_};
    Loaded loaded;
    try {
      if (ranks_.any(looks_like_scene(path)))
        throw InputError(path.string() + " is a scene, and scenes do not nest; give a snapshot");
      loaded = read_snapshot_(path, options);
    } catch (const InputError& error) {
      table.fail("file", error.what());
    }
    origin_.files.insert(origin_.files.end(), loaded.files.begin(), loaded.files.end());
    for (const std::string& note : loaded.notes)
      origin_.notes.push_back(path.filename().string() + ": " + note);
    for (const std::string& field : loaded.unread) origin_.skip(field);
    if (loaded.snapshot.cosmology) origin_.comoving_part = path.filename().string();
    make_isolated(loaded.snapshot);
    loaded.snapshot.restart.reset();
    adopt_units(table, loaded.snapshot);
    return std::move(loaded.snapshot);
  }

  /// A scene with no units takes those of its first file. A file with no units is taken to be in the scene's.
  void adopt_units(const TomlTable& table, Snapshot& file) {
    Snapshot& setting = scene_.setting;
    if (!std::exchange(has_units_, true)) {
      setting.units = file.units;
      setting.gravitational_constant = file.gravitational_constant;
    } else if (file.units && setting.units) {
      convert_units(file, *setting.units);
    } else if (file.gravitational_constant != 1 &&
               std::abs(file.gravitational_constant / setting.gravitational_constant - 1) > 0.01) {
      table.fail("file",
                 fmt::format("the file has G = {:.6g}, and the scene has {:.6g}; give [units] that suit both",
                             file.gravitational_constant, setting.gravitational_constant));
    }
  }

  Communicator& ranks_;
  fs::path folder_;
  bool built_in_;
  SnapshotReader read_snapshot_;
  Scene scene_;
  Loaded origin_{.snapshot = {}, .format = "scene"};
  RunTimes times_;
  bool has_units_ = false;
};

}  // namespace

bool looks_like_scene(const fs::path& path) {
  if (lower_case(path.extension().string()) == ".toml") return true;
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return false;
  std::string start(65536, '\n');
  std::ifstream(path, std::ios::binary).read(&start[1], std::ssize(start) - 1);
  return start.find('\0') == std::string::npos && start.find("\n[[component]]") != std::string::npos;
}

LoadedScene read_scene(const fs::path& path, Communicator& ranks) {
  try {
    const std::string text = read_together(ranks, [&] {
      InputFile file(path);
      if (file.size() > TomlTable::longest_document)
        throw InputError(fmt::format("a scene has up to {} bytes; put its particles in a table",
                                     TomlTable::longest_document));
      return std::string(file.start(file.size()));
    });
    LoadedScene loaded = SceneReader(ranks, path.parent_path()).read(text);
    loaded.origin.files.insert(loaded.origin.files.begin(), path);
    return loaded;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

LoadedScene parse_scene(const SceneText& source, Communicator& ranks) {
  return SceneReader(ranks, source.folder, source.built_in).read(source.text);
}

LoadedScene parse_scene(const SceneText& source, SnapshotReader read) {
  return SceneReader(one_rank(), source.folder, source.built_in, std::move(read)).read(source.text);
}

std::optional<LoadedScene> built_in_scene(std::string_view name, Communicator& ranks) {
  if (std::find(built_in_scenes.begin(), built_in_scenes.end(), name) == built_in_scenes.end())
    return std::nullopt;
  return SceneReader(ranks, "", true).read(embedded::scenes(std::string(name) + ".toml"));
}

std::optional<Snapshot> make_scene(std::string_view name, std::size_t count, std::uint64_t seed) {
  std::optional<LoadedScene> found = built_in_scene(name);
  if (!found) return std::nullopt;
  found->scene.count = count;
  found->scene.seed = seed;
  return build_scene(std::move(found->scene));
}

}  // namespace polyglow
