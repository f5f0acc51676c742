#pragma once

#include "app/io/kept_files.hpp"
#include "app/ui/errands.hpp"
#include "app/ui/view_context.hpp"

namespace polyglow {

/// What the user would lose by a reset, by another input or by quitting. It goes to the kept files.
class UnsavedWork {
 public:
  /// Call it with each new status of the run.
  void watch(const LiveStatus& status);

  /// Before a reset, which loses only the steps.
  void keep_state(const ViewContext& context, const Staging& view, Errands& errands);
  /// Before the input is left.
  void keep_all(const ViewContext& context, const Staging& view, Errands& errands);

 private:
  [[nodiscard]] bool has_steps(const ViewContext& context) const;
  [[nodiscard]] KeptFile next_file(const ViewContext& context, bool scene) const;

  std::optional<Parameters> first_parameters_;
  double seconds_ = 0;  ///< For which the run has been going since its start.
  std::optional<Stopwatch> running_;
};

/// A scene's own view, with what the user has `edited` of the `original` view of the last input. Ranges of
/// values and the looks of components hold only for the `same_scene`.
Staging with_edits(Staging own, const Staging& original, const Staging& edited, bool same_scene);

}  // namespace polyglow
