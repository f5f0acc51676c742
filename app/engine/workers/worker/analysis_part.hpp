#pragma once

#include "app/engine/workers/worker/force_part.hpp"
#include "compute/analysis/shell_masses.hpp"
#include "compute/analysis/unbinding.hpp"

namespace polyglow {

/// The part of a worker that measures the structure of its particles. It changes no state, and compiles its
/// kernels when they are first needed. Only the worker's thread may use it. All that its constructor refers
/// to must outlive it.
class AnalysisPart {
 public:
  AnalysisPart(const Device& device, const WorkerParticles& particles, ForcePart& forces,
               WorkerScheduler& scheduler)
      : device_(device), particles_(particles), forces_(forces), scheduler_(scheduler) {}

  /// Sums its particles by their distance from a centre, for a ShellQuery or a ProfileQuery.
  template <typename Query>
  auto sum_shells(const Query& query) {
    if (!shells_) shells_.emplace(device_, *particles_.shard);
    return shells_->measure(*particles_.shard, query);
  }

  /// The two calls below work on a copy of the shard, which exists between these two.
  void begin_unbinding() {
    if (forces_.has_share()) unbinding_.emplace(device_, *particles_.shard);
  }
  void end_unbinding() { unbinding_.reset(); }
  /// Collective. Returns false if it was abandoned.
  bool find_potentials(const Selection& selection, double tolerance_scale, const std::stop_token& stop) {
    scheduler_.set_stop(stop);
    return !unbinding_ || unbinding_->find_potentials(selection, tolerance_scale, forces_.evaluator(),
                                                      forces_.exchange(), scheduler_);
  }
  ExactTotals sum_selected(const Selection& selection) {
    return unbinding_ ? unbinding_->sum(selection) : ExactTotals();
  }

 private:
  const Device& device_;
  const WorkerParticles& particles_;
  ForcePart& forces_;
  WorkerScheduler& scheduler_;
  std::optional<ShellHistograms> shells_;
  std::optional<Unbinding> unbinding_;
};

}  // namespace polyglow
