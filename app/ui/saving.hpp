#pragma once

#include "app/engine/live_run.hpp"
#include "app/ui/errands.hpp"
#include "app/ui/showing.hpp"

namespace polyglow {

enum class Saved : std::uint8_t { snapshot, checkpoint, scene, density };

/// Throws InputError unless that may be saved there. A scene may replace the one that is open, but nothing
/// else may replace an input.
void check_saving(Saved what, const std::filesystem::path& path, const Showing& showing);

/// Starts saving a snapshot or a checkpoint of the run's last whole step.
void save_state(Saved what, const std::filesystem::path& path, const Staging& staging, LiveRun& run,
                Errands& errands);

}  // namespace polyglow
