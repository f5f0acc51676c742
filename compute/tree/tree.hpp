#pragma once

#include "compute/particles/shard.hpp"
#include "compute/tree/morton_sort.hpp"
#include "compute/tree/prefix_sum.hpp"
#include "compute/tree/tree_node.hpp"

namespace polyglow {

/// The range of the whole system's Morton order that a worker has sorted: its domain, and a margin of its
/// neighbours' particles at each end.
struct SortedRange {
  std::size_t count = 0;
  Share domain;                 ///< The worker owns the leaves that start in this part of the range.
  std::size_t origin = 0;       ///< The place of the range's first particle in the whole system's order.
  std::size_t whole_count = 0;  ///< The number of particles in the whole system.
  bool alone = true;            ///< There are no other workers.
};

/// One worker's part of the tree that kernels/tree/node.h describes, with its multipole moments. A node has
/// the same bits on every worker that has it, however the particles are divided. The device outlives it.
/// Calls that take a scheduler return false if it abandons the step.
///
/// The nodes are stored in this order: the worker's own, the top tree with every worker's branch nodes, the
/// node absent(), and those imported from other workers. A worker that is alone has only the first.
class Tree {
 public:
  Tree(const Device& device, const TreeFormat& format, const std::vector<cl_float2>& bands);

  /// Builds the links of the worker's own nodes from the sorted keys. `sort` must keep those keys until the
  /// tree is built again.
  bool build(const Shard& state, const MortonSort& sort, const SortedRange& sorted_range,
             LaunchScheduler& scheduler);
  /// The upward pass: gives each of those nodes its sphere, its moments and the least acceleration of its
  /// particles. Throws if the positions are not finite.
  bool sum_moments(const Shard& state, const MortonSort& sort, bool accelerations_known,
                   LaunchScheduler& scheduler);
  /// Appends the result of link_top() to the worker's own nodes, with the moments of the branch nodes, and
  /// sums the moments of the nodes above those. In `top`, each of this worker's branch nodes has the number
  /// of its original as `slot`. Throws if the positions are not finite.
  void join_top(std::vector<TreeNode> top, std::span<const std::byte> branch_moments);
  /// Makes room for the other workers' nodes and particles, from first_import() on.
  void make_room(std::size_t nodes, std::size_t particles);
  /// Does P2M for the leaves among these imported nodes that came without moments.
  void sum_imported_leaves(Share nodes);

  [[nodiscard]] const SortedRange& sorted_range() const { return sorted_range_; }
  /// The particles in sorted order, laid out as in kernels/tree/point.h.
  [[nodiscard]] const cl::Buffer& particles() const { return particles_.get(); }
  /// The run of those particles that lies in the worker's own leaves.
  [[nodiscard]] Share own_particles() const { return own_particles_; }
  /// A uint for each row of the shard: its place in the sorted order, or NO_NODE.
  [[nodiscard]] const cl::Buffer& places() const { return places_.get(); }
  /// A ushort for each sorted particle: the rank of the split before it.
  [[nodiscard]] const cl::Buffer& ranks() const { return ranks_.get(); }
  /// A buffer with a float for each particle, which is free for any use until the next build.
  [[nodiscard]] const cl::Buffer& spare_floats() const { return leaves_so_far_.get(); }

  [[nodiscard]] const cl::Buffer& nodes() const { return nodes_.get(); }
  [[nodiscard]] const cl::Buffer& moments() const { return moments_.get(); }
  [[nodiscard]] std::size_t moment_quads() const { return format_.record_quads(); }
  [[nodiscard]] std::size_t particle_quads() const { return format_.particle_quads(); }
  /// The table of kernels/tree/bands.h.
  [[nodiscard]] const cl::Buffer& bands() const { return bands_; }
  [[nodiscard]] std::size_t own_nodes() const { return leaves_ == 0 ? 0 : 2 * leaves_ - 1; }
  /// The numbers of the worker's branch nodes, in no order. They are its highest nodes that are cells
  /// whatever the other workers hold. For a worker that is alone, that is the root.
  [[nodiscard]] const cl::Buffer& branches() const { return branches_.get(); }
  [[nodiscard]] std::size_t branch_count() const { return own_cell_counts_[0]; }
  /// The node at which the copies of all workers' branch nodes start, after join_top().
  [[nodiscard]] std::size_t first_branch() const { return own_nodes() + top_size_ / 2; }
  /// The number of a node, and the place of a leaf's worth of particles, that are all NaN. Every link to what
  /// has not been received leads to them, so a walk that follows one gives NaN and not a plausible wrong
  /// force.
  [[nodiscard]] cl_uint2 absent() const { return absent(top_size_); }
  [[nodiscard]] cl_uint2 absent(std::size_t top_size) const {
    return {{static_cast<cl_uint>(own_nodes() + top_size), static_cast<cl_uint>(sorted_range_.count)}};
  }
  /// Where the nodes, and the particles, from other workers start.
  [[nodiscard]] cl_uint2 first_import() const { return {{absent().s[0] + 1, absent().s[1] + LEAF_SIZE}}; }

  /// The numbers of the cells that hold any of the worker's own leaves, level by level from the leaves.
  [[nodiscard]] const cl::Buffer& cells() const { return cells_.get(); }
  /// Where the cells of one level are in that list. A cell's slot is its place there, less the number of
  /// leaves.
  [[nodiscard]] Share cells_of(std::size_t level) const;
  [[nodiscard]] std::size_t slot_count() const { return cells_of(TREE_LEVELS - 1).end() - leaves_; }

 private:
  void find_leaves(const MortonSort& sort);
  void link(const Shard& state, const MortonSort& sort);
  void list_cells();
  [[nodiscard]] std::size_t particle_bytes() const { return particle_quads() * sizeof(cl_float4); }
  void sum_levels(Share nodes, const std::function<bool(std::size_t)>& has_level);
  void sum_bands(Share nodes, std::size_t level);
  void check_finite(std::size_t root) const;

  const Device& device_;
  TreeFormat format_;
  cl::Buffer bands_;
  PrefixSum prefix_sum_;
  cl::Program shape_;
  cl::Kernel rank_splits_;
  cl::Kernel mark_leaves_;
  cl::Kernel gather_leaves_;
  cl::Kernel link_nodes_;
  cl::Kernel find_cells_;
  cl::Kernel list_cells_;
  cl::Kernel join_top_;
  cl::Program sums_;
  cl::Kernel leaf_moments_;
  cl::Kernel level_moments_;
  cl::Kernel band_moments_;

  cl::Buffer cell_counts_buffer_;
  GrowingBuffer ranks_;
  GrowingBuffer leaves_so_far_;
  GrowingBuffer starts_;
  GrowingBuffer particles_;
  GrowingBuffer places_;
  GrowingBuffer nodes_;
  GrowingBuffer moments_;
  GrowingBuffer cells_;
  GrowingBuffer branches_;
  SortedRange sorted_range_;
  std::size_t first_leaf_ = 0;  ///< The index of the first own leaf among the sorted range's.
  std::size_t leaves_ = 0;
  Share own_particles_;
  std::size_t top_size_ = 0;  ///< The top tree's nodes, branch nodes included.
  /// Entry 0 counts the worker's branch nodes, and entry k its own cells of level k.
  std::array<cl_uint, TREE_LEVELS> own_cell_counts_{};
  std::array<cl_uint, TREE_LEVELS> cell_counts_{};  ///< These also count its cells in the top tree.
};

}  // namespace polyglow
