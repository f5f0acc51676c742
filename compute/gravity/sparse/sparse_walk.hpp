#pragma once

#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/gravity/force_evaluator.hpp"
#include "compute/gravity/sparse/particle_groups.hpp"

namespace polyglow {

/// Finds the forces in a substep in which so few particles are due that a new tree would not pay. Each worker
/// sums what its own groups add to all workers' targets, in integers, so the split changes no bit. The device
/// and the tree outlive it.
class SparseWalk {
 public:
  SparseWalk(const Device& device, const Gravity& gravity, const TreeFormat& format, Tree& tree,
             KernelForm form);

  /// Whether it should serve an evaluation. Ask it for each, in order. Every worker gets the same answer.
  bool suits(const Evaluation& evaluation);
  /// Does the work of ForceEvaluator::evaluate(), but gives no potentials. The shard's rows must be the own
  /// particles of the last tree, whose sorted particles it overwrites.
  bool evaluate(const Shard& state, std::size_t due, DeviceExchange& exchange, LaunchScheduler& scheduler);

 private:
  std::optional<std::vector<Share>> exchange_targets(std::size_t due, DeviceExchange& exchange);
  bool walk(const cl::Buffer& targets, std::size_t count, std::size_t slices, const cl::Buffer& sums,
            LaunchScheduler& scheduler);

  const Device& device_;
  const Tree& tree_;
  double accuracy_;
  double images_;
  float gravitational_constant_;
  bool vectors_;
  cl::Program program_;
  ParticleGroups groups_;
  cl::Kernel walk_groups_;
  cl::Kernel store_forces_;
  LaunchPacer pacer_;
  GrowingBuffer rows_;
  GrowingBuffer own_targets_;
  GrowingBuffer all_targets_;
  GrowingBuffer sums_;
  cl::Buffer openings_;
  Readback<cl_ulong> own_openings_;
  /// The targets of the last walk in this step of the system, and the groups that other workers opened for
  /// them.
  std::size_t last_targets_ = 0;
  std::uint64_t others_openings_ = 0;
};

}  // namespace polyglow
