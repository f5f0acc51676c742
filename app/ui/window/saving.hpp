#pragma once

#include "app/engine/live/live_run.hpp"
#include "app/ui/window/showing.hpp"

namespace polyglow {

enum class Saved : std::uint8_t { snapshot, checkpoint, scene, density };

/// Throws InputError unless that may be saved there. A scene may replace the one that is open, but nothing
/// else may replace an input.
void check_saving(Saved what, const std::filesystem::path& path, const Showing& showing);

/// Each of these writes a file, on any thread, and returns what it saved.
using Saver = std::function<std::string()>;
/// Of a snapshot or a checkpoint of the run's last whole step, which it asks for now.
Saver state_saver(Saved what, const std::filesystem::path& path, const ViewSettings& view_settings,
                  LiveRun& run);
Saver scene_saver(const std::filesystem::path& path, const SceneText& source,
                  const ViewSettings& view_settings, const std::optional<Parameters>& parameters);

}  // namespace polyglow
