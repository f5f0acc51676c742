#include "app/ui/files/unsaved_work.hpp"

#include <fmt/format.h>

#include "app/io/files/output_file.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/files/saving.hpp"

namespace polyglow {
namespace {

void start_keeping(const KeptFile& file, const std::string& what, BackgroundTasks::Task save,
                   BackgroundTasks& tasks) {
  tasks.start("Keeping " + what, [file, what, save = std::move(save)] {
    std::filesystem::create_directories(file.path().parent_path());
    save();
    prune_kept_files();
    return fmt::format("{} for the Scenes tab, as {}", what, file.path().string());
  });
}

/// Returns whether the user changed the view. Moving the camera does not count, and nor does the colour
/// range, which the window fits by itself.
bool is_edited(const ViewSettings& original, ViewSettings view) {
  view.look.range = original.look.range;
  return view.look != original.look || view.path != original.path || view.colouring != original.colouring ||
         static_cast<float>(view.exposure) != static_cast<float>(original.exposure);
}

}  // namespace

void UnsavedWork::begin() {
  first_parameters_.reset();
  seconds_ = 0;
  running_.reset();
}

void UnsavedWork::watch(const LiveStatus& status) {
  if (!status.landmarks) return;
  if (!first_parameters_) first_parameters_ = status.parameters;
  if (running_) seconds_ += running_->seconds();
  running_ = status.paused ? std::nullopt : std::optional(Stopwatch());
}

/// Returns whether the run has steps worth keeping. A large state is not worth its file if a few seconds of
/// running give it again.
bool UnsavedWork::has_steps(const ViewContext& context) const {
  constexpr std::size_t small_count = 100'000;
  constexpr double few_seconds = 10;
  const LiveStatus& status = context.status;
  return status.landmarks && !status.failed && !context.plays() &&
         status.rewind.end != context.input_info.first_step &&
         (status.count <= small_count || seconds_ >= few_seconds);
}

KeptFile UnsavedWork::next_file(const ViewContext& context, bool scene) const {
  const std::filesystem::path name = context.input_info.name;
  KeptFile file =
      KeptFile::named(name).value_or(KeptFile{.stamp = {}, .input = name.stem().string().substr(0, 100)});
  file.stamp = time_stamp();
  file.seconds += static_cast<std::uint64_t>(seconds_);
  file.step = scene ? context.status.step : context.status.rewind.end;
  file.scene = scene;
  return file;
}

void UnsavedWork::keep_state(const ViewContext& context) {
  if (context.settings.keeps_work && has_steps(context)) {
    const KeptFile file = next_file(context, false);
    start_keeping(file, "the run so far",
                  state_saver(SaveKind::checkpoint, file.path(), context, context.status.rewind.furthest),
                  tasks_);
  }
  seconds_ = 0;
}

void UnsavedWork::keep_edits(SceneEditor& editor) {
  if (!editor.unsaved()) return;
  const std::string stem = std::filesystem::path(editor.file_name()).stem().string();
  const KeptFile file{.stamp = time_stamp(),
                      .input = stem.substr(0, 100) + (stem.ends_with("-edited") ? "" : "-edited"),
                      .scene = true};
  start_keeping(file, "the editor's scene", editor.saver(file.path()), tasks_);
}

void UnsavedWork::keep_all(const ViewContext& context) {
  if (!context.settings.keeps_work || !first_parameters_) return;
  if (has_steps(context) && (!context.input_info.saves_state || context.status.rewind.furthest))
    return keep_state(context);

  if (!is_edited(context.input_info.view_settings, context.view_settings()) &&
      context.status.parameters == first_parameters_)
    return;
  const KeptFile file = next_file(context, true);
  start_keeping(file, "the edited scene", scene_saver(file.path(), context), tasks_);
}

ViewSettings with_edits(ViewSettings own, const ViewSettings& original, const ViewSettings& edited,
                        bool same_scene) {
  const auto carry = [](auto& value, const auto& before, const auto& after) {
    if (after != before) value = after;
  };
  const Colouring own_colouring = own.colouring;
  carry(own.path, original.path, edited.path);
  carry(own.colouring, original.colouring, edited.colouring);
  carry(own.colour_by_worker, original.colour_by_worker, edited.colour_by_worker);
  carry(own.exposure, static_cast<float>(original.exposure), edited.exposure);
  carry(own.look.map, original.look.map, edited.look.map);
  carry(own.look.trails, original.look.trails, edited.look.trails);
  for (double Look::*factor : {&Look::smoothing, &Look::stars, &Look::bloom})
    carry(own.look.*factor, original.look.*factor, edited.look.*factor);
  if (own.colouring != own_colouring) own.look.range.reset();
  if (same_scene) own.look = edited.look;
  return own;
}

}  // namespace polyglow
