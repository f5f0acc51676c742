#pragma once

#include "app/io/user/kept_files.hpp"
#include "app/ui/files/background_tasks.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Saves to the kept files whatever the user would lose by a reset, by opening another input or by quitting.
/// Only the main thread calls it, and the tasks outlive it.
class UnsavedWork {
 public:
  explicit UnsavedWork(BackgroundTasks& tasks) : tasks_(tasks) {}

  /// Forgets the last input.
  void begin();
  /// Call it with each new status of the run.
  void watch(const LiveStatus& status);

  /// Keeps a checkpoint of the run. Call it before a reset, which loses only the steps.
  void keep_state(const ViewContext& context);
  /// Keeps a checkpoint, or else the edited scene. Call it before the input is closed.
  void keep_all(const ViewContext& context);

  /// Starts to save the editor's scene, if it has changes that are in no file.
  void keep_edits(SceneEditor& editor);

 private:
  [[nodiscard]] bool has_steps(const ViewContext& context) const;
  [[nodiscard]] KeptFile next_file(const ViewContext& context, bool scene) const;

  BackgroundTasks& tasks_;
  std::optional<Parameters> first_parameters_;
  double seconds_ = 0;  ///< The wall-clock time for which the run has been unpaused.
  std::optional<Stopwatch> running_;
};

/// Returns a scene's `own` view settings with the changes that the user made to the last input's, from
/// `original` to `edited`. Colour ranges and the looks of components carry over only to the `same_scene`.
ViewSettings with_edits(ViewSettings own, const ViewSettings& original, const ViewSettings& edited,
                        bool same_scene);

}  // namespace polyglow
