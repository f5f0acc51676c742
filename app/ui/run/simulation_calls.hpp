#pragma once

#include <future>

#include "app/engine/live/live_run.hpp"
#include "app/io/media/png.hpp"
#include "app/ui/view/picture_pane.hpp"

namespace polyglow {

// The window's direct uses of its ParticleSystem.

/// Asks a question on the run's thread. The window wakes when the answer, or what was thrown, has come.
template <typename Question>
auto ask_run(LiveRun& run, Question question) {
  using Answer = std::invoke_result_t<Question, ParticleSystem&>;
  const auto task = std::make_shared<std::packaged_task<Answer(ParticleSystem&)>>(std::move(question));
  std::future<Answer> answer = task->get_future();
  run.call([task](ParticleSystem& system) {
    (*task)(system);
    Window::wake();
  });
  return answer;
}

/// Asks the run for a copy of its state at its last whole step.
std::future<Capture> request_capture(LiveRun& run);

/// Makes the run stop reporting the picked particle.
void release_picked_particle(LiveRun& run);

/// Draws the present state on this thread, which must have taken the system back from its LiveRun. With
/// no `view`, it uses the automatic one at 1920 by 1080.
Image draw_system(ParticleSystem& system, PicturePane& pane, const std::optional<View>& view, double stops);

}  // namespace polyglow
