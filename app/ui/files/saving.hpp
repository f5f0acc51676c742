#pragma once

#include <cstdint>
#include <filesystem>

#include "app/ui/files/background_tasks.hpp"
#include "app/ui/view/picture_pane.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

enum class SaveKind : std::uint8_t { snapshot, checkpoint, scene, density, tagged };

struct SaveRequest {
  SaveKind what = SaveKind::snapshot;
  std::filesystem::path path;
};

/// Throws InputError unless that kind of file may be saved there. A scene may replace the one that is open,
/// but nothing else may replace an input.
void check_saving(SaveKind what, const std::filesystem::path& path, const InputInfo& input);

/// Starts to save what the user chose in the file dialog. A density map is written once the workers have
/// drawn it.
void save_file(const ViewContext& context, const SaveRequest& request, PicturePane& pane,
               BackgroundTasks& tasks);

/// Returns a task that writes a snapshot or a checkpoint. It asks the run for its last whole step now, unless
/// it is given a state instead.
BackgroundTasks::Task state_saver(SaveKind what, const std::filesystem::path& path,
                                  const ViewContext& context,
                                  const std::shared_ptr<const SavedState>& instead = {});

/// Returns a task that writes the input as a scene, with the present view and parameters.
BackgroundTasks::Task scene_saver(const std::filesystem::path& path, const ViewContext& context);

}  // namespace polyglow
