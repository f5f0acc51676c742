#pragma once

#include "compute/gravity/essentials.hpp"
#include "compute/gravity/migration.hpp"
#include "compute/gravity/sparse_sum.hpp"
#include "compute/gravity/tree_walk.hpp"

namespace polyglow {

/// A fast multipole method in fp32, whose error in each cell is held to a part of the least acceleration
/// there. Each worker sorts, builds and walks only its own domain. The device outlives it.
class TreeSolver final : public Solver {
 public:
  TreeSolver(const Device& device, const Gravity& gravity, KernelForm form);

  DeviceState load(const State& state, const Partition& partition, std::size_t self) override;
  bool aim(const Partition& partition) override;
  bool evaluate(DeviceState& state, const Evaluation& evaluation, Courier& courier,
                Interlude& interlude) override;
  void settle(DeviceState& state) override;
  bool find_neighbours(DeviceState& state, Courier& courier, Interlude& interlude) override;

  /// About how much device memory it takes, for a domain of `own` particles out of `count`.
  static std::size_t scratch_bytes(std::size_t count, std::size_t own, double accuracy,
                                   const TreeFormat& format);
  static std::size_t largest_buffer(std::size_t own, const TreeFormat& format);

 private:
  /// What only a worker with neighbours needs.
  struct Frontier {
    Frontier(const Device& device, const TreeFormat& format)
        : migration(device, format.extended()), outline(device, format), essentials(device, format) {}

    Migration migration;
    Outline outline;
    Essentials essentials;
  };

  std::optional<Stretch> sort(DeviceState& state, Courier& courier, Interlude& interlude);
  bool walk(bool going, const DeviceState& state, bool strengths_known, Courier& courier,
            Interlude& interlude);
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
