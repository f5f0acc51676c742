#pragma once

#include <exception>
#include <functional>

#include "app/engine/failure.hpp"
#include "app/engine/recovery/capture.hpp"
#include "app/engine/workers/deployment.hpp"

namespace polyglow {

/// What Recovery needs of a system in order to move it to other workers.
class Recoverable {
 public:
  virtual ~Recoverable() = default;

  [[nodiscard]] virtual std::size_t count() const = 0;
  [[nodiscard]] virtual std::uint64_t step() const = 0;
  [[nodiscard]] virtual Footprint footprint() const = 0;

  /// Starts the workers of the present plan, and gives them the state that the host holds.
  virtual void start_workers() = 0;
  /// Returns to the state that the host holds, without calling any worker. The result repeats the work that
  /// was lost, once workers have started.
  virtual std::function<void()> roll_back() {
    return [] {};
  }
  /// Returns the last consistent state, if it is worth saving. Any thread may call it, collectively among
  /// `ranks`.
  [[nodiscard]] virtual std::optional<Capture> recovery_copy(Communicator& /*ranks*/) const {
    return std::nullopt;
  }
};

/// Lets a system outlive its workers. When some fail or hang, it starts the others anew from the host's copy
/// of the state, has the lost steps repeated, and makes the interrupted call again. The system and its
/// workers must outlive it.
class Recovery {
 public:
  /// If the user did not choose the devices, any that fails before the first step is replaced by the next
  /// best.
  Recovery(Recoverable& system, Deployment& workers, bool default_devices)
      : system_(system), workers_(workers), default_devices_(default_devices) {}

  /// Starts the workers for the first time. It throws if one cannot start and no other device can take its
  /// place.
  void start();
  /// Says that the system has started anew, at its present step.
  void restart_count() { first_step_ = system_.step(); }
  /// The steps that the system has taken since its input.
  [[nodiscard]] std::uint64_t steps_taken() const { return system_.step() - first_step_; }
  /// Says that the user has now chosen the devices.
  void keep_devices() { default_devices_ = false; }

  /// Does `action`, and does it again from the start after each loss of workers. So the action must change
  /// the host's state only once its jobs are done. When too few workers are left, this call and every later
  /// one throw DeviceFault.
  void run(const std::function<void()>& action);

  /// Has the fault policy save the last consistent state, and returns the sentences to add to the error. Any
  /// thread may call it, collectively among `ranks`.
  [[nodiscard]] std::string rescue(Communicator& ranks) const;
  [[nodiscard]] const std::vector<Incident>& incidents() const { return incidents_; }

 private:
  bool replace_default_devices(const WorkersLost& lost);
  void drop_workers(const WorkersLost& lost, std::uint64_t reached);
  void report_incidents(const WorkersLost& lost, std::uint64_t reached);
  [[nodiscard]] std::optional<std::string> why_not(const WorkerPlan& plan) const;

  Recoverable& system_;
  Deployment& workers_;
  bool default_devices_;
  std::uint64_t first_step_ = 0;
  std::vector<Incident> incidents_;
  std::exception_ptr end_;  ///< Why the run cannot go on.
};

}  // namespace polyglow
