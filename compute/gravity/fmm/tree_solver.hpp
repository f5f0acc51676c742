#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/migration.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/direct/sparse_sum.hpp"
#include "compute/gravity/fmm/tree_walk.hpp"
#include "compute/tree/let/locally_essential_tree.hpp"

namespace polyglow {

/// A fast multipole method in fp32, whose error in each cell is held to a part of the least acceleration
/// there. Each worker sorts, builds and walks only its own domain. The device outlives it.
class TreeSolver final : public Solver {
 public:
  TreeSolver(const Device& device, const Gravity& gravity, KernelForm form);

  Shard load(const HostState& state, const Partition& partition, std::size_t self) override;
  bool aim(const Partition& partition) override;
  bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler) override;
  void settle(Shard& state) override;
  bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) override;

  /// About how much device memory it takes, for a domain of `own` particles out of `count`.
  static std::size_t scratch_bytes(std::size_t count, std::size_t own, double accuracy,
                                   const TreeFormat& format);
  static std::size_t largest_buffer(std::size_t own, const TreeFormat& format);

 private:
  /// What only a worker with neighbours needs.
  struct Frontier {
    Frontier(const Device& device, const TreeFormat& format)
        : migration(device, format.extended()), top_tree(device, format), essentials(device, format) {}

    Migration migration;
    TopTree top_tree;
    LocallyEssentialTree essentials;
  };

  std::optional<SortedRange> sort(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler);
  bool walk(bool going, const Shard& state, bool strengths_known, DeviceExchange& exchange,
            LaunchScheduler& scheduler);
  [[nodiscard]] const cl::Buffer& sorted_forces() const { return sort_.spare(); }

  const Device& device_;
  Gravity gravity_;
  TreeFormat format_;
  Opening opening_;  ///< For the evaluation in progress.
  MortonSort sort_;
  Tree tree_;
  TreeWalk walk_;
  std::optional<Frontier> frontier_;
  cl::Program results_;
  cl::Kernel smoothing_lengths_;
  cl::Kernel record_strengths_;
  cl::Kernel deliver_;
  cl::Kernel find_neighbours_;
  std::optional<SparseSum> sparse_;  ///< With block steps.
  bool built_ = false;               ///< The last evaluation used the tree.
};

}  // namespace polyglow
