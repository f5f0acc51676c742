#pragma once

#include "app/engine/workers/worker/worker_scheduler.hpp"
#include "compute/analysis/rounding_check.hpp"
#include "compute/analysis/totals_reduction.hpp"
#include "compute/device/pinned_memory.hpp"
#include "compute/gravity/direct/exact_sum.hpp"
#include "compute/gravity/periodic/periodic_evaluator.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {

/// The part of a worker that finds the forces on its particles, with the other workers. Only the worker's
/// thread may use it. All that its constructor refers to must outlive it.
///
/// Calls marked collective must be made on every worker. Those that take a stop token return false or nothing
/// if they were abandoned, and leave the state as it was.
class ForcePart {
 public:
  ForcePart(const Device& device, KernelForm form, const Physics& physics, WorkerParticles& particles,
            WorkerScheduler& scheduler);

  /// Lets the solver choose and upload the particles of the worker with this number in the exchange. The
  /// partition has a share for every worker of the exchange.
  void load(const WorkerLoad& load, Exchange& exchange, std::size_t number);
  /// Returns pinned memory with room for a position or a force in each of the shard's rows. Another thread
  /// may use it while the worker is idle.
  std::span<std::byte> staging();
  /// Replaces the positions and masses of a worker that is alone by those in staging(). The solver must not
  /// depend on which particles had mass when it loaded them.
  void load_staged_positions() { particles_.shard->upload(Column::position, staging()); }
  /// Copies the forces into staging(), and returns that.
  std::span<std::byte> stage_forces();
  /// Moves particles towards other shares during the next steps. Returns false if they must be loaded
  /// instead.
  bool shift_borders(const Partition& partition);

  /// Takes other scales for a periodic box, and changes the softenings of its particles to suit them.
  void change_box_scales(const BoxScales& scales);
  /// Sums the moments of its particles for the far field of a periodic box.
  FarMoments far_moments() { return periodic_->far_moments(*particles_.shard); }

  /// Only a worker with a share takes part in steps, and has an exchange.
  [[nodiscard]] bool has_share() const { return exchange_.has_value(); }
  [[nodiscard]] DeviceExchange& exchange() { return *exchange_; }
  [[nodiscard]] ForceEvaluator& evaluator() { return *evaluator_; }

  /// Collective. Finds the forces and potentials at the present positions, and changes no state.
  bool evaluate(double tolerance_scale, const std::stop_token& stop);
  /// Makes those forces part of the state. Particles may change workers.
  void adopt_forces(bool and_smoothing);
  /// Does the same for a worker that is alone, but keeps its rows in their order.
  void adopt_forces_in_place();
  /// Takes only their potentials, so that no later step changes.
  void adopt_potentials() { reduction_.take_potentials(*particles_.shard); }

  /// Sums the energy and momentum of its particles. Their potentials, external ones too, must be current.
  ExactTotals sum_totals() { return reduction_.sum(*particles_.shard); }
  /// Sums the exact accelerations that its own particles give a sample of the system. Needs single precision.
  std::optional<ExactAccelerations> sum_exactly(std::span<const SampledParticle> sample,
                                                const std::stop_token& stop);
  /// Collective. See SampleEvaluator::find_reference().
  std::optional<SampleForces> find_reference(std::span<const cl_uint> rows, std::span<const float> sizes,
                                             const std::stop_token& stop);
  /// These three are SampleEvaluator's too, and need a worker that is alone.
  bool begin_probes(std::span<const cl_uint> rows, const std::stop_token& stop);
  std::optional<SampleForces> probe(double tolerance_scale) {
    return evaluator_->sample_evaluator()->probe(*particles_.shard, tolerance_scale, scheduler_);
  }
  bool finish_probes() {
    return evaluator_->sample_evaluator()->finish_probes(*particles_.shard, scheduler_);
  }
  /// Collective. Measures how much longer single precision will be enough for its particles, with a step of
  /// that length in device units. It changes no state.
  std::optional<Headrooms> check_rounding(double time_step, const std::stop_token& stop);

 private:
  void make_evaluator();
  void adopt_box_scales(const BoxScales& scales);

  const Device& device_;
  KernelForm form_;
  const Physics& physics_;
  WorkerParticles& particles_;
  WorkerScheduler& scheduler_;
  std::unique_ptr<ForceEvaluator> evaluator_;
  PeriodicEvaluator* periodic_ = nullptr;  ///< In a periodic box, this is the evaluator.
  BoxScales box_scales_;
  std::optional<ExactSum> exact_sum_;
  TotalsReduction reduction_;
  GrowingPinnedMemory staging_;
  std::vector<std::size_t> members_;  ///< The workers that have a share.
  std::optional<DeviceExchange> exchange_;
};

}  // namespace polyglow
