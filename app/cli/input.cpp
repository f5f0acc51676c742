#include "app/cli/input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/io/scene_file.hpp"
#include "app/io/snapshot_file.hpp"
#include "compute/model/generators.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/restart.hpp"

namespace polyglow {

OpenedInput::OpenedInput(const Options& options) {
  const std::string given = options.input.empty() ? "collision" : options.input;
  name_ = std::filesystem::path(given).filename().string();
  std::optional<LoadedScene> scene = built_in_scene(given);
  if (!scene && !find_snapshot(given))
    throw InputError(
        fmt::format("there is no file '{}'; give a snapshot or a scene: {}", given, scene_names()));
  if (!scene && looks_like_scene(given)) scene = read_scene(given);
  if (!scene) {
    if (options.count || options.seed)
      throw InputError(fmt::format("--count and --seed are for scenes; leave them out to open '{}'", given));
    loaded_ = read_snapshot(given, options.reading);
    return;
  }
  const std::vector<ScenePart>& parts = scene->scene.parts;
  if (!options.reading.columns.empty())
    throw InputError("--columns is for a table; in a scene, give its component the key 'columns'");
  if (options.count &&
      std::none_of(parts.begin(), parts.end(), [](const ScenePart& part) { return part.shares(); }))
    throw InputError(fmt::format("every component of '{}' has its own count; leave --count out", given));
  loaded_ = std::move(scene->origin);
  scene_ = std::move(scene->scene);
  scene_->count = options.count.value_or(scene_->count);
  scene_->seed = options.seed.value_or(scene_->seed);
}

std::size_t OpenedInput::count() const {
  return scene_ ? scene_->total_count() : loaded_.snapshot.particles.size();
}

Preferences OpenedInput::preferences() const {
  if (scene_) return scene_->preferences;
  if (!loaded_.snapshot.restart) return {};
  const Parameters& saved = loaded_.snapshot.restart->parameters;
  return {saved.time_step, saved.precision, saved.solver, saved.accuracy};
}

Loaded OpenedInput::take() && {
  if (!scene_) return std::move(loaded_);
  try {
    check_room(count());
    const std::vector<std::size_t> counts = scene_->part_counts();
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] < (scene_->parts[i].model == Model::galaxy ? fewest_in_galaxy : 1))
        loaded_.note(
            fmt::format("component {} gets {} particles, too few to hold all of its mass", i + 1, counts[i]));
    }
    loaded_.snapshot = build_scene(std::move(*scene_));
    if (const auto fault = first_fault(loaded_.snapshot))
      throw InputError(*fault + "; give the components less extreme values");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name_, error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(name_ + ": its particles do not fit in the memory at hand; use fewer");
  }
  return std::move(loaded_);
}

std::string scene_names() {
  return fmt::format("{}", fmt::join(built_in_scenes, ", "));
}

void print_notes(const std::string& name, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "note: {}: {}\n", name, note);
}

}  // namespace polyglow
