#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/migration.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/direct/sparse_sum.hpp"
#include "compute/gravity/fmm/tree_walk.hpp"
#include "compute/tree/let/locally_essential_tree.hpp"

namespace polyglow {

/// One worker's part of the fast multipole method. It sorts, builds and walks only its own domain, with the
/// locally essential tree that the other workers send it. The device must outlive it.
class TreeEvaluator final : public ForceEvaluator {
 public:
  TreeEvaluator(const Device& device, const Gravity& gravity, KernelForm form);

  Shard load(const HostState& state, const Partition& partition, std::size_t self) override;
  bool shift_borders(const Partition& partition) override;
  bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler) override;
  void keep_own_rows(Shard& state) override;
  bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) override;

 private:
  /// The parts that are needed only beside other workers.
  struct Distributed {
    Distributed(const Device& device, const TreeFormat& format, const RowLayout& layout)
        : migration(device, layout), top_tree(device, format), essential_tree(device, format) {}

    Migration migration;
    TopTree top_tree;
    LocallyEssentialTree essential_tree;
  };

  std::optional<SortedRange> sort(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler);
  bool walk(bool active, const Shard& state, bool strengths_known, DeviceExchange& exchange,
            LaunchScheduler& scheduler);
  [[nodiscard]] const cl::Buffer& sorted_forces() const { return sort_.spare(); }

  const Device& device_;
  Gravity gravity_;
  TreeFormat format_;
  Opening opening_;  ///< The acceptance criterion of the evaluation in progress.
  MortonSort sort_;
  Tree tree_;
  TreeWalk walk_;
  std::optional<Distributed> distributed_;
  cl::Program results_;
  cl::Kernel smoothing_lengths_;
  cl::Kernel record_acceleration_sizes_;
  cl::Kernel scatter_results_;
  cl::Kernel find_neighbours_;
  std::optional<SparseSum>
      sparse_;          ///< With block steps, this serves the substeps in which few particles are due.
  bool built_ = false;  ///< Whether the last evaluation used the tree.
};

}  // namespace polyglow
