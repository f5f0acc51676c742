#pragma once

#include "compute/analysis/totals_reduction.hpp"
#include "compute/gravity/force_evaluator.hpp"

namespace polyglow {

/// Some components of one group, or their bound particles.
struct Selection {
  std::uint8_t group = 0;
  cl_uint types = 0;        ///< It has a bit for each ParticleType.
  glm::dvec3 frame{0};      ///< Velocities are relative to this one, in device units.
  bool bound_only = false;  ///< It leaves out what is not bound in the potentials that were found last.
};

/// One worker's part in finding the potential of a selection of the particles, with the run's own solver. It
/// works on a copy of the shard, so it changes nothing of the run. The device must outlive it.
class Unbinding {
 public:
  Unbinding(const Device& device, const Shard& state);

  /// Collective. Finds the potential that the selection gives each particle. Returns false if abandoned, and
  /// must not be used after that.
  bool find_potentials(const Selection& selection, double tolerance_scale, ForceEvaluator& evaluator,
                       DeviceExchange& exchange, LaunchScheduler& scheduler);
  /// Waits for the totals of the selection, in its frame and in those potentials.
  ExactTotals sum(const Selection& selection);

 private:
  void select(const Selection& selection);

  const Device& device_;
  Shard copy_;
  cl::Kernel select_rows_;
  TotalsReduction reduction_;
};

}  // namespace polyglow
