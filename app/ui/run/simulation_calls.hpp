#pragma once

#include <future>

#include "app/engine/live/live_run.hpp"
#include "app/io/media/png.hpp"
#include "app/ui/view/picture_pane.hpp"

namespace polyglow {

// These are the window's only direct uses of its ParticleSystem. All else goes through LiveRun's commands.

/// Asks the run for a copy of its state at its last whole step.
std::future<Capture> request_capture(LiveRun& run);

/// Makes the run stop reporting the picked particle.
void release_picked_particle(LiveRun& run);

/// Draws the present state on this thread, which must have taken the system back from its LiveRun. With
/// no `view`, it uses the automatic one at 1920 by 1080.
Image draw_system(ParticleSystem& system, PicturePane& pane, const std::optional<View>& view, double stops);

}  // namespace polyglow
