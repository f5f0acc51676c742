#include "app/setup/input.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/io/formats/format.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/series.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_writer.hpp"
#include "app/io/user/trust.hpp"
#include "compute/model/cosmology/box.hpp"
#include "compute/model/cosmology/inferred_box.hpp"
#include "compute/model/generators/generators.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/run/restart.hpp"
#include "compute/model/units/unit_conversion.hpp"
#include "compute/settings/fingerprint.hpp"
#include "compute/settings/preferences.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr const char* no_cube = "its box is not a cube, and only a cube can be periodic here";

std::optional<LoadedScene> find_scene(const Options& options, const std::string& given, Communicator& ranks) {
  if (options.scene) return parse_scene(*options.scene, ranks);
  if (!options.more_inputs.empty()) return std::nullopt;
  std::optional<LoadedScene> scene = built_in_scene(given);
  if (!scene && !find_snapshot(given))
    throw InputError(
        fmt::format("there is no file '{}'; give a snapshot or a scene: {}", given, scene_names()));
  if (!scene && looks_like_scene(given)) scene = read_scene(given, ranks);
  ranks.require_same(scene ? scene->source.text : "", "particles");
  return scene;
}

/// If all the paths are parts of one snapshot, this removes all but the first from `paths`, and returns them.
std::vector<fs::path> take_further_parts(std::vector<fs::path>& paths, bool plays) {
  const auto name = common_name(paths.front());
  std::vector<fs::path> further(paths.begin() + 1, paths.end());
  const auto other =
      std::ranges::find_if(further, [&](const fs::path& path) { return !name || common_name(path) != name; });
  if (other == further.end()) {
    paths.resize(1);
    return further;
  }
  if (plays) return {};
  throw InputError(fmt::format("'{}' and '{}' are not parts of one snapshot; give only those that are",
                               paths.front().string(), other->string()));
}

/// Checks the paths, and replaces each folder by its snapshots if the command plays a series.
std::vector<fs::path> expanded(std::span<const fs::path> paths, bool plays) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    if (!find_snapshot(path))
      throw InputError(fmt::format("there is no snapshot '{}'; check its name", path.string()));
    if (paths.size() > 1 && looks_like_scene(path))
      throw InputError(
          fmt::format("'{}' is a scene, and a list is of snapshots; give it alone", path.string()));
    std::error_code absent;
    const std::vector<fs::path> own =
        plays && fs::is_directory(path, absent) ? snapshots_in(path) : std::vector{path};
    files.insert(files.end(), own.begin(), own.end());
  }
  if (files.size() > 1 && !plays)
    throw InputError("the scene plays a series of snapshots; open it in the window, or use " +
                     command_name("record"));
  return files;
}

}  // namespace

OpenedInput::OpenedInput(const Options& options, Communicator& ranks)
    : ranks_(&ranks), reading_(options.reading), isolated_(options.isolated) {
  const std::string given = options.input.empty() ? "collision" : options.input;
  name_ = fs::path(given).has_filename() ? fs::path(given).filename().string()
                                         : fs::path(given).parent_path().filename().string();
  std::optional<LoadedScene> scene = find_scene(options, given, ranks);
  if (scene) times_ = scene->times;
  box_ = options.box.over(scene && !isolated_ ? scene->scene.box : BoxRequest());
  if (isolated_ && !options.box.empty())
    throw InputError(fmt::format("{} leaves no box and no expansion; leave it out, or {} and {}",
                                 option_name("isolated"), option_name("box"), option_name("cosmology")));
  if (!scene || !scene->inputs.empty()) {
    if (options.count || options.seed)
      throw InputError(fmt::format("{} and {} are for scenes{}; leave them out to open '{}'",
                                   option_name("count"), option_name("seed"), scene ? " with components" : "",
                                   given));
    std::vector<fs::path> paths{given};
    paths.insert(paths.end(), options.more_inputs.begin(), options.more_inputs.end());
    if (scene && reading_.columns.empty()) reading_.columns = scene->columns;
    source_ = scene ? scene->source : scene_around(paths, reading_.columns);
    if (scene) paths = scene->inputs;
    if (reading_.partial) reading_.more_parts = take_further_parts(paths, options.plays);
    open_snapshots(expanded(paths, options.plays), scene);
    return;
  }
  const std::vector<ScenePart>& parts = scene->scene.parts;
  if (!options.reading.columns.empty())
    throw InputError(option_name("columns") +
                     " is for a table; in a scene, give its component the key 'columns'");
  if (options.count &&
      std::none_of(parts.begin(), parts.end(), [](const ScenePart& part) { return part.shares(); }))
    throw InputError(
        fmt::format("every component of '{}' has its own count; leave {} out", given, option_name("count")));
  loaded_ = std::move(scene->origin);
  if (!loaded_.comoving_part.empty() && !isolated_) {
    throw InputError(
        fmt::format("{}: its file {} is cosmological, and a component has no periodic box and no expansion; "
                    "to evolve it, make it the scene's input; to take that file in physical values, {}",
                    name_, loaded_.comoving_part, switch_on("isolated")));
  }
  source_ = std::move(scene->source);
  scene_ = std::move(scene->scene);
  if (!isolated_) scene_->box = box_;
  scene_->count = options.count.value_or(scene_->count);
  scene_->seed = options.seed.value_or(scene_->seed);
  ranks.require_same(fmt::format("{} {}", scene_->count, scene_->seed), "particles");
  preferences_ = scene_->preferences;
  preferences_.own_softenings = scene_->has_own_softenings();
  take_time_step(preferences_);
}

/// A scene's step may have a unit, which has a meaning only once its files have been read.
void OpenedInput::take_time_step(Preferences& scenes) const {
  if (times_.time_step) scenes.time_step = times_.time_step->step_in(units(), name_ + ": dt");
}

OpenedInput::OpenedInput(std::string name, Snapshot snapshot, const BoxRequest& box)
    : name_(std::move(name)), loaded_{std::move(snapshot)}, box_(box) {
  apply_box();
}

void OpenedInput::apply_box() {
  const std::span<const Format> formats = all_formats();
  const auto format = std::ranges::find(formats, loaded_.format, &Format::name);
  try {
    if (box_.side && !loaded_.cubic_box) throw InputError(no_cube);
    apply_box_request(
        box_,
        loaded_.conventions.value_or(format == formats.end() ? gadget_conventions : format->conventions),
        loaded_.snapshot);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name_, error.what()));
  }
}

InputUnits OpenedInput::units() const {
  if (!scene_) return {loaded_.snapshot.units, loaded_.snapshot.cosmology};
  try {
    const Snapshot setting = scene_->boxed_setting();
    return {setting.units, isolated_ ? std::nullopt : setting.cosmology};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name_, error.what()));
  }
}

void OpenedInput::open_snapshots(std::vector<fs::path> paths, const std::optional<LoadedScene>& scene) {
  first_path_ = paths.front();
  if (paths.size() == 1) reading_.ranks = ranks_;
  loaded_ = read_snapshot(first_path_, reading_);
  reading_.on_progress = {};
  Snapshot& snapshot = loaded_.snapshot;
  if (isolated_ && paths.size() == 1) {
    if (snapshot.cosmology)
      loaded_.note(
          fmt::format("its values at redshift {:.3g} are made physical{}, with peculiar velocities, and its "
                      "clock starts at 0",
                      snapshot.cosmology->redshift, snapshot.cosmology->hubble > 0 ? "" : " with h = 1"));
    make_isolated(snapshot);
    loaded_.header_time.reset();
  }
  if (paths.size() > 1 && !box_.empty())
    throw InputError("a series of snapshots is played as it is; leave out the box and the cosmology");
  apply_box();
  if (snapshot.restart) preferences_ = preferences_for(snapshot.restart->parameters);
  if (!is_checkpoint(snapshot)) preferences_.softening_redshift = snapshot.softening_redshift;
  // A run's output states G in its header, like any other snapshot.
  preferences_.gravitational_constant.reset();
  if (auto& force = preferences_.external_forces.force;
      force && !force->file.empty() && !may_watch_file(*force))
    force->file.clear();
  if (scene) {
    const Snapshot& setting = scene->scene.setting;
    loaded_.files.insert(loaded_.files.end(), scene->origin.files.begin(), scene->origin.files.end());
    Preferences scenes = scene->scene.preferences;
    take_time_step(scenes);
    preferences_ = merged(scenes, preferences_);
    if (setting.softening && preferences_.own_softenings != true) {
      snapshot.softening = setting.softening;
      snapshot.softenings.clear();
      snapshot.kernel = preferences_.kernel.value_or(SofteningKernel::plummer);
    }
    const ViewSettings own = std::exchange(snapshot.view_settings, setting.view_settings);
    snapshot.view_settings.colours = own.colours;
    if (setting.view_settings.names == ViewSettings().names) snapshot.view_settings.names = own.names;
  }
  if (paths.size() == 1) return;
  if (isolated_)
    throw InputError(
        fmt::format("a series of snapshots is played as it is; leave {} out, or give one snapshot",
                    option_name("isolated")));
  prepare_for_playing(snapshot);
  loaded_.files.insert(loaded_.files.end(), paths.begin(), paths.end());
  series_ = std::move(paths);
}

void OpenedInput::infer_box() {
  for (const std::string& note : polyglow::infer_box(loaded_.snapshot)) loaded_.note(note);
}

std::string OpenedInput::obstacle_to_evolving(std::optional<double> gravitational_constant) const {
  const Snapshot& snapshot = loaded_.snapshot;
  if (!snapshot.cosmology || is_checkpoint(snapshot)) return {};
  if (!loaded_.cubic_box) return no_cube;
  if (!loaded_.constant_dark_energy && !box_.omega_lambda)
    return "its dark energy changes with time, which a run cannot follow; to take a constant one instead, "
           "give " +
           option_name("cosmology", fmt::format("omega_lambda={:g}", snapshot.cosmology->omega_lambda));
  return comoving_obstacle(snapshot, gravitational_constant.value_or(snapshot.gravitational_constant));
}

void OpenedInput::play_alone() {
  prepare_for_playing(loaded_.snapshot);
  series_ = {first_path_};
}

std::string OpenedInput::physics_fingerprint() const {
  Parameters parameters{.gravitational_constant = 0};
  adopt(preferences_, parameters);
  return fingerprint(parameters);
}

std::size_t OpenedInput::count() const {
  return scene_ ? scene_->total_count() : loaded_.snapshot.count();
}

std::size_t OpenedInput::massive_count() const {
  return scene_ ? scene_->massive_count() : count_massive(loaded_.snapshot);
}

SceneText OpenedInput::source() const {
  return with_box(scene_ ? with_count(source_, scene_->count, scene_->seed) : source_, box_);
}

Loaded OpenedInput::take() && {
  if (!scene_) return std::move(loaded_);
  try {
    check_particle_count(count(), ranks_->place().size);
    const std::vector<std::size_t> counts = scene_->part_counts();
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] < (scene_->parts[i].model == Model::galaxy ? fewest_in_galaxy : 1))
        loaded_.note(
            fmt::format("component {} gets {} particles, too few to hold all of its mass", i + 1, counts[i]));
    }
    loaded_.snapshot = build_scene(std::move(*scene_), *ranks_);
    if (isolated_) make_isolated(loaded_.snapshot);
    if (const auto fault = first_fault(loaded_.snapshot))
      throw InputError(*fault + "; give the components less extreme values");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name_, error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(name_ + ": its particles do not fit in the memory at hand; use fewer");
  }
  return std::move(loaded_);
}

void prepare_for_playing(Snapshot& snapshot) {
  snapshot.periodic = false;
  snapshot.restart.reset();
  snapshot.lineage.clear();
  if (!snapshot.cosmology) return;
  // The factor between a stored and a peculiar velocity changes with the redshift.
  Conventions peculiar = snapshot.cosmology->conventions;
  peculiar.velocity = {};
  convert_conventions(snapshot, peculiar);
}

std::string scene_names() {
  return fmt::format("{}", fmt::join(built_in_scenes, ", "));
}

}  // namespace polyglow
