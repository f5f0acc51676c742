#pragma once

#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/tree/opening.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// The tree walk and downward pass of the fast multipole method, as in kernels/gravity/fmm/walk.h, for one
/// worker's cells and leaves. The device outlives it. Calls return false if the scheduler abandons the step.
class TreeWalk {
 public:
  struct Job {
    const Tree& tree;
    Opening opening;
    float gravitational_constant;
    const cl::Buffer& forces;  ///< It receives accelerations and potentials, in sorted order.
    LaunchScheduler& scheduler;
  };

  TreeWalk(const Device& device, const TreeFormat& format, KernelForm form);

  /// Walks every cell and leaf. The tree must hold all the nodes that they could open.
  bool walk_all(const Job& job);
  /// Walks all the cells above the leaves, but only this run of a list of leaves. They get the forces of
  /// walk_all().
  bool walk_some(const Job& job, const cl::Buffer& leaves, Share run);
  /// After walk_some() with the same job, this does what is left of walk_all().
  bool walk_every_leaf(const Job& job);

  // With a locally essential tree, walk_early() comes first. It is followed by walk_rest(), or by the last
  // two.

  /// Walks the cells that need only the early part of that tree.
  bool walk_early(const Job& job);
  /// After the late part has arrived: walks the other cells and the leaves.
  bool walk_rest(const Job& job);
  /// Before it has arrived: walks the other cells, and the leaves that need none of it.
  bool walk_interior(const Job& job);
  /// After it has arrived: walks again the cells that missed some nodes, and then the remaining leaves.
  bool walk_boundary(const Job& job);

 private:
  struct Counts {
    cl_uint chunks_used = 0;
    cl_uint interior_leaves = 0;
    cl_uint interior = 0;      ///< This counts the interior's leaves, and its cells of level 1.
    cl_uint cells_chunks = 0;  ///< This many chunks were in use before the last launch for leaves.
    cl_uint peak_chunks = 0;   ///< The most that were in use at the end of such a launch.

    [[nodiscard]] std::size_t most_chunks() const { return std::max(chunks_used, peak_chunks); }
  };

  bool walk_level(const Job& job, std::size_t level, const cl::Buffer& list, Share run);
  bool walk_late(const Job& job, const cl::Buffer& leaves, Share run);
  bool walk_leaves(const Job& job, const cl::Buffer& list, Share run);
  bool lists_fit();
  void find_interior(const Tree& tree);

  const Device& device_;
  std::size_t group_size_;
  bool p2p_lists_;  ///< P2P has a kernel of its own: see kernels/gravity/fmm/walk_gpu.cl.
  cl::Program walk_;
  cl::Kernel walk_cells_;
  cl::Kernel walk_leaves_;
  cl::Kernel sum_p2p_lists_;
  std::vector<LaunchPacer> pacers_;  ///< There is one for each level.
  GrowingBuffer locals_;
  GrowingBuffer heads_;
  GrowingBuffer p2p_heads_;
  GrowingBuffer entries_;
  GrowingBuffer links_;
  cl::Buffer counters_;  ///< It holds the Counts.
  Readback<Counts> readback_;
  Counts counts_;
  bool overflowed_ = true;  ///< The last lists did not fit, or there have been none.
  std::size_t chunk_capacity_ = 0;

  cl::Program interior_;
  cl::Kernel inspect_lists_;
  cl::Kernel mark_interior_cells_;
  cl::Kernel order_cells_;
  cl::Kernel free_leaves_chunks_;
  PrefixSum prefix_sum_;
  GrowingBuffer list_flags_;
  GrowingBuffer marks_;
  GrowingBuffer ordered_;
  Share boundary_leaves_;  ///< These two are runs of ordered_.
  Share boundary_cells_;
};

}  // namespace polyglow
