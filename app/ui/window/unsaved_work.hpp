#pragma once

#include "app/io/user/kept_files.hpp"
#include "app/ui/window/background_tasks.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// What the user would lose by a reset, by another input or by quitting. It goes to the kept files.
class UnsavedWork {
 public:
  /// Call it with each new status of the run.
  void watch(const LiveStatus& status);

  /// Before a reset, which loses only the steps.
  void keep_state(const ViewContext& context, const ViewSettings& view, BackgroundTasks& tasks);
  /// Before the input is left.
  void keep_all(const ViewContext& context, const ViewSettings& view, BackgroundTasks& tasks);

 private:
  [[nodiscard]] bool has_steps(const ViewContext& context) const;
  [[nodiscard]] KeptFile next_file(const ViewContext& context, bool scene) const;

  std::optional<Parameters> first_parameters_;
  double seconds_ = 0;  ///< For which the run has been going since its start.
  std::optional<Stopwatch> running_;
};

/// A scene's own view, with what the user has `edited` of the `original` view of the last input. Ranges of
/// values and the looks of components hold only for the `same_scene`.
ViewSettings with_edits(ViewSettings own, const ViewSettings& original, const ViewSettings& edited,
                        bool same_scene);

}  // namespace polyglow
