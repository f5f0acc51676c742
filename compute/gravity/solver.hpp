#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "compute/device/launch/kernel_form.hpp"
#include "compute/gravity/force_evaluator.hpp"
#include "compute/gravity/gravity.hpp"

namespace polyglow {

/// What the memory of one worker's force evaluation depends on.
struct SolverLoad {
  const Parameters& parameters;
  std::size_t count;             ///< The particles of the whole system.
  std::size_t own_count;         ///< Those of this worker.
  std::size_t softening_levels;  ///< This is above 1 if the particles' softenings differ.
  bool extended;
  bool tracers;  ///< Some particles are not sources.
};

/// Estimates in bytes, without the shard itself.
struct SolverMemory {
  std::size_t device = 0;
  std::size_t largest_buffer = 0;
  std::size_t host_for_exchange = 0;  ///< This is needed only beside other workers.
};

/// Finds the forces with the solver's tolerance times `scale`, and returns their sampled error, or nothing if
/// it was stopped.
using CalibrationTrial = std::function<std::optional<double>(double scale)>;

/// A method of finding the forces of self-gravity. It has no state, so all threads share one of each kind.
/// What the layers without OpenCL must know of it is in its SolverTraits.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Makes one worker's part, on that worker's thread. The device must outlive it.
  [[nodiscard]] virtual std::unique_ptr<ForceEvaluator> make_evaluator(const Device& device,
                                                                       const Gravity& gravity,
                                                                       KernelForm form) const = 0;
  [[nodiscard]] virtual SolverMemory memory(const SolverLoad& load) const = 0;

  /// Whether each step leaves every worker with the positions of all particles.
  [[nodiscard]] virtual bool gathers_positions(const Gravity& /*gravity*/) const { return false; }
  /// The largest relative error of a force that rounding the positions may cause, beside the solver's own
  /// error.
  [[nodiscard]] virtual double rounding_allowance() const = 0;

  /// It is calibrated at every multiple of this many steps. An exact solver returns nothing, and is never
  /// calibrated.
  [[nodiscard]] virtual std::optional<std::uint64_t> calibration_interval(const Gravity& /*gravity*/) const {
    return std::nullopt;
  }
  /// Returns the scale of its tolerance that meets the accuracy, starting from the `last` one, if there is
  /// one. The last trial is at the scale returned. Returns nothing if a trial was stopped.
  [[nodiscard]] virtual std::optional<double> calibrate(const Gravity& /*gravity*/,
                                                        std::optional<double> last,
                                                        const CalibrationTrial& /*trial*/) const {
    return last;
  }
};

const Solver& solver_for(SolverKind kind);

}  // namespace polyglow
