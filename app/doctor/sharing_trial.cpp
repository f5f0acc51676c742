#include "app/doctor/sharing_trial.hpp"

#include "app/doctor/probe.hpp"
#include "app/engine/workers/interop/path_trial.hpp"

namespace polyglow {

SharingTrial sharing_trial(double seconds) {
  return [seconds](std::size_t device, bool egl, const std::function<void()>& while_waiting) {
    // Under EGL, a worker's context may be on its own GPU or on another.
    for (const ContextKind kind :
         egl ? std::vector{ContextKind::own_gpu, ContextKind::egl} : std::vector{ContextKind::glx}) {
      const TrialResult trial =
          send_probe({{"device", device}, {"context", kind}, {"path", BufferPath::shared}},
                     {.seconds = seconds, .while_waiting = while_waiting});
      if (trial.outcome == TrialResult::Outcome::crashed)
        return SharingOutcome{trial.detail, !trial.stopped_from_outside};
      if (trial.outcome == TrialResult::Outcome::hung)
        return SharingOutcome{"the driver gave " + trial.detail, seconds >= default_hang_seconds};
    }
    return SharingOutcome();
  };
}

}  // namespace polyglow
