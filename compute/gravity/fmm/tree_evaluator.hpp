#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/migration.hpp"
#include "compute/domain/partition.hpp"
#include "compute/domain/replica.hpp"
#include "compute/domain/row_order.hpp"
#include "compute/gravity/fmm/sample_rows.hpp"
#include "compute/gravity/fmm/tree_walk.hpp"
#include "compute/gravity/sparse/sparse_walk.hpp"
#include "compute/tree/let/locally_essential_tree.hpp"

namespace polyglow {

/// One worker's part of the fast multipole method. It sorts and walks only its own domain. For the rest of
/// the tree, it has either a replica of all the particles, or the locally essential tree that the other
/// workers send it. The forces have the same bits either way. The device must outlive it.
class TreeEvaluator final : public ForceEvaluator, private SampleEvaluator {
 public:
  TreeEvaluator(const Device& device, const Gravity& gravity, KernelForm form);

  Shard load(const HostState& state, const Distribution& distribution, std::size_t self) override;
  bool shift_borders(const Partition& partition) override;
  bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler) override;
  void keep_own_rows(Shard& state) override;
  bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) override;
  void change_softenings(const Gravity& gravity) override;
  [[nodiscard]] bool has_background() const override { return built_; }
  SampleEvaluator* sample_evaluator() override { return this; }

 private:
  /// The parts that are needed only beside other workers.
  struct Distributed {
    Distributed(const Device& device, const TreeFormat& format, const HostState& state,
                const Distribution& distribution)
        : borders(device, distribution, state.extended()),
          migration(device, RowLayout(state.columns())),
          wants_replica(
              Replica::suits(device.info(), format, distribution.count(), distribution.partition.size())) {}
    Borders borders;
    Migration migration;
    bool wants_replica;
    Domain domain;  ///< That of the evaluation in progress.
  };
  struct Essential {
    Essential(const Device& device, const TreeFormat& format, KernelForm form, std::size_t images)
        : top_tree(device, format, images), tree(device, format, form) {}
    TopTree top_tree;
    LocallyEssentialTree tree;
  };

  std::optional<SampleForces> find_reference(Shard& state, std::span<const cl_uint> rows,
                                             std::span<const float> sizes, DeviceExchange& exchange,
                                             LaunchScheduler& scheduler) override;
  bool begin_probes(Shard& state, std::span<const cl_uint> rows, DeviceExchange& exchange,
                    LaunchScheduler& scheduler) override;
  std::optional<SampleForces> probe(const Shard& state, double tolerance_scale,
                                    LaunchScheduler& scheduler) override;
  bool finish_probes(Shard& state, LaunchScheduler& scheduler) override;

  SampleRows& sample_rows() { return sample_rows_ ? *sample_rows_ : sample_rows_.emplace(device_, tree_); }
  [[nodiscard]] TreeWalk::Job walk_job(const Shard& state, LaunchScheduler& scheduler) const {
    return {tree_, opening_, static_cast<float>(gravity_.gravitational_constant), sorted_forces(state),
            scheduler};
  }
  bool walk_roughly(bool active, const Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler);
  void scatter_results(const Shard& state, const cl::Buffer& forces);
  std::optional<bool> build(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler);
  bool gather_replica(bool active, const Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler);
  bool walk(bool active, const Shard& state, bool strengths_known, DeviceExchange& exchange,
            LaunchScheduler& scheduler);
  /// Block steps take much memory, so a worker that is alone does without the sort's second buffer. The sort,
  /// and then the walk, use that of the next forces. The results go to that of the sorted particles, and the
  /// two change places.
  [[nodiscard]] bool shares_buffers() const {
    return gravity_.adaptive && !distributed_ && format_.particle_quads() == 1;
  }
  /// The walk's results take the place of keys that it no longer needs.
  [[nodiscard]] const cl::Buffer& sorted_forces(const Shard& state) const {
    if (shares_buffers()) return state.next_forces();
    return replica_ ? replica_->keys() : sort_.spare();
  }

  const Device& device_;
  Gravity gravity_;
  KernelForm form_;
  TreeFormat format_;
  Opening opening_;  ///< The acceptance criterion of the evaluation in progress.
  cl_float2 size_limits_{};
  MortonSort sort_;
  Tree tree_;
  TreeWalk walk_;
  RowOrder row_order_;
  std::optional<Distributed> distributed_;
  std::optional<Replica> replica_;  ///< The workers' first round decides which of these two they all have.
  std::optional<Essential> essential_;
  cl::Program results_;
  cl::Kernel smoothing_lengths_;
  cl::Kernel record_acceleration_sizes_;
  cl::Kernel scatter_results_;
  cl::Kernel find_neighbours_;
  /// With block steps, this serves the substeps in which few particles are due.
  std::optional<SparseWalk> sparse_;
  std::optional<SampleRows> sample_rows_;
  std::optional<SparseWalk> reference_;
  bool probed_ = false;  ///< The tree is the one that finish_probes() has just used.
  bool built_ = false;   ///< Whether the last evaluation used the tree.
};

}  // namespace polyglow
