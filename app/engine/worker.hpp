#pragma once

#include <stop_token>
#include <utility>

#include "app/engine/painter.hpp"
#include "app/engine/pairing.hpp"
#include "app/engine/turnstile.hpp"
#include "app/engine/worker_plan.hpp"
#include "compute/device/pinned_memory.hpp"
#include "compute/device/stopwatch.hpp"
#include "compute/domain/exchange.hpp"
#include "compute/gravity/force_checker.hpp"
#include "compute/gravity/leapfrog.hpp"
#include "compute/gravity/totaliser.hpp"

namespace polyglow {

/// What all workers of a simulation have in common. It outlives them, and does not change while they live.
struct Workplace {
  ProgramCache& programs;
  FrameBoard& frames;
  std::optional<NativeGl> compositor;
  const Palette& palette;
  Units units;
  Gravity gravity;
  std::size_t particle_count;
};

/// One device's contexts, share and kernels. It is made, used and destroyed on one thread.
///
/// Calls marked collective must be made on every worker. Those that take a stop token return false if they
/// were abandoned, and leave the state as it was. Time steps are in device units.
class Worker final : private Interlude {
 public:
  Worker(std::size_t rank, const DeviceInfo& info, const WorkerPlan& plan, const Workplace& workplace,
         Exchange& exchange, Turnstile& turnstile);
  ~Worker() override;

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] WorkerReport report() const { return report_; }
  /// The compute time since the last call.
  double take_compute_seconds() { return std::exchange(compute_seconds_, 0.0); }

  void load(const State& state, const Partition& partition, std::uint64_t step);
  void store(State& state, Column column) const { state_->download(state, column); }

  void set_tolerance_scale(double scale) { tolerance_scale_ = scale; }
  /// Collective: gives the state the forces and potentials at its positions.
  bool find_forces(const std::stop_token& stop);
  /// Takes the smoothing lengths that find_forces() found, which changes the picture.
  void adopt_smoothing();
  /// The state's forces must include potentials.
  ExactTotals sum() { return totaliser_.sum(*state_); }
  /// Collective: for those of `rows` that are in the share, the relative error of the state's acceleration
  /// against direct summation. Needs fp32.
  std::optional<std::vector<double>> sample_errors(std::span<const std::size_t> rows,
                                                   const std::stop_token& stop);
  /// Collective: does all of a step but change the state.
  bool prepare_step(double time_step, const std::stop_token& stop);
  void commit_step(double time_step);
  /// Collective: takes whole steps without waiting for the device between them.
  void run_steps(std::size_t steps, double time_step);

  /// Starts this worker's layer, if a ticket is out.
  void begin_frame();
  /// Publishes a layer that was started. Returns whether there was one.
  bool finish_frame();

 private:
  [[nodiscard]] double launch_seconds() const override;
  Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool brief) override;
  void all_gather(const cl::Buffer& table, std::size_t row_bytes) override;

  void serve_frame();
  void offer_positions();
  bool solve_step(double time_step);
  bool solve(bool afresh);
  template <typename Work>
  bool timed(std::size_t steps, const Work& work);

  std::size_t rank_;
  const Workplace& workplace_;
  Exchange& exchange_;
  Turnstile& turnstile_;
  Pairing pairing_;  ///< Outlives all that follows.
  const Device& device_;
  std::optional<Painter> painter_;
  KernelForm form_;
  std::unique_ptr<Solver> solver_;
  std::optional<ForceChecker> checker_;
  Leapfrog leapfrog_;
  Totaliser totaliser_;
  cl::Buffer sources_;
  cl::Buffer strengths_;
  std::optional<PinnedMemory> staging_;  ///< The host's side of the exchange, if there are other workers.
  Partition partition_;
  std::optional<DeviceState> state_;
  std::uint64_t step_ = 0;
  double tolerance_scale_ = 1;

  std::stop_token stop_;
  std::optional<Ticket> drawing_;
  bool handing_over_ = false;  ///< False for the dark layer of an empty share.
  std::optional<Stopwatch> since_frame_;
  WorkerReport report_;
  double compute_seconds_ = 0;
  double exchange_seconds_ = 0;
  double draw_seconds_ = 0;
  std::size_t bytes_received_ = 0;
};

}  // namespace polyglow
