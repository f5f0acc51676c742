#pragma once

#include "app/engine/forces/force_rows.hpp"
#include "app/engine/queries/force_error.hpp"
#include "app/engine/recovery/recovery.hpp"

namespace polyglow {

/// Finds the gravity of one set of masses after another, with the bits of a Simulation's first forces. It
/// keeps its workers and its memory between calls, and has no clock and no recovery copy. One thread at a
/// time may call it, in a single process.
class ForceCalculator final : private Recoverable {
 public:
  /// Starts no worker yet.
  ForceCalculator(std::vector<DeviceInfo> devices, const WorkerPlan& plan);

  /// Returns false if stopped. Throws InputError for a bad problem, and DeviceFault if no worker is left.
  bool find(const ForceProblem& problem, const Preferences& wanted, const ForceArrays& out,
            const std::stop_token& stop);

 private:
  [[nodiscard]] std::size_t count() const override { return physics().count; }
  [[nodiscard]] std::uint64_t step() const override { return 0; }
  [[nodiscard]] Footprint footprint() const override;
  void start_workers() override;

  [[nodiscard]] const Physics& physics() const { return *configuration_.physics; }
  [[nodiscard]] bool alone() const { return workers_.plan().devices.size() == 1; }
  [[nodiscard]] bool only_positions_differ() const;
  void load(const ForceProblem& problem);
  bool evaluate(const ForceProblem& problem, const std::stop_token& stop);
  bool evaluate_by_probes(ForceErrorSample& sample, const std::stop_token& stop);
  void read(const ForceProblem& problem, const ForceArrays& out);

  Deployment workers_;
  Recovery recovery_;
  WorkerConfiguration configuration_;  ///< It is that of the present problem.
  Precision started_precision_ = Precision::fp32;
  std::optional<Physics> loaded_;  ///< It is that of the particles that the workers hold.
  std::shared_ptr<HostState> state_;
};

}  // namespace polyglow
