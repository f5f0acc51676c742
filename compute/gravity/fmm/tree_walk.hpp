#pragma once

#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/tree/opening.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// The walk of kernels/gravity/fmm/walk.h, for one worker's cells and leaves. The device outlives it.
/// Calls return false if abandoned.
class TreeWalk {
 public:
  struct Job {
    const Tree& tree;
    Opening opening;
    float gravitational_constant;
    const cl::Buffer& forces;  ///< In sorted order.
    LaunchScheduler& scheduler;
  };

  TreeWalk(const Device& device, const TreeFormat& format, KernelForm form);

  /// For a worker that is alone.
  bool walk_all(const Job& job);
  /// Walks the cells, and the leaves that need no more of the other workers' nodes.
  bool walk_interior(const Job& job);
  /// Once those have come: walks again the cells that missed some, and then the other leaves.
  bool walk_boundary(const Job& job);

 private:
  bool walk_cells(const Job& job);
  bool walk_tier(const Job& job, std::size_t tier, const cl::Buffer& list, Share run);
  bool lists_fit();
  void find_inland(const Tree& tree);

  const Device& device_;
  std::size_t group_size_;
  bool near_lists_;  ///< As in kernels/gravity/fmm/walk_gpu.cl.
  cl::Program walk_;
  cl::Kernel walk_cells_;
  cl::Kernel walk_leaves_;
  cl::Kernel sum_near_;
  std::vector<LaunchPacer> pacers_;  ///< By tier.
  GrowingBuffer locals_;
  GrowingBuffer heads_;
  GrowingBuffer near_heads_;
  GrowingBuffer entries_;
  GrowingBuffer links_;
  cl::Buffer chunks_used_;
  std::size_t chunk_capacity_ = 0;

  cl::Program sorting_;
  cl::Kernel inspect_lists_;
  cl::Kernel mark_inland_cells_;
  cl::Kernel order_cells_;
  PrefixSum prefix_sum_;
  GrowingBuffer findings_;
  GrowingBuffer marks_;
  GrowingBuffer ordered_;
  Share inland_leaves_;  ///< Runs of the ordered cells.
  Share coastal_leaves_;
  Share coastal_cells_;
};

}  // namespace polyglow
