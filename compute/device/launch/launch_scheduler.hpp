#pragma once

#include <functional>

namespace polyglow {

/// What a solver's thread does around launches, so that a long evaluation blocks nothing.
class LaunchScheduler {
 public:
  enum class Outcome : std::uint8_t {
    abandoned,  ///< Nothing was launched, and the evaluation must end.
    disturbed,  ///< The thread did other work meanwhile, so the time is too long.
    timed,
  };
  struct Launch {
    Outcome outcome;
    double seconds = 0;
  };

  virtual ~LaunchScheduler() = default;

  /// About how long one launch may take.
  [[nodiscard]] virtual double launch_seconds() const = 0;
  /// Calls `enqueue`. Unless the work is `brief`, it waits for the device, and carries any shipment
  /// meanwhile.
  virtual Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool brief) = 0;
  /// Carries any shipment for as long as brief launches keep the device busy.
  virtual void carry() {}
  /// Says that the workers have prepared the step together, and that each now finds its forces at its own
  /// pace.
  virtual void prepared() {}
};

}  // namespace polyglow
