#pragma once

#include "compute/device/readback.hpp"
#include "compute/particles/shard.hpp"
#include "compute/tree/morton_sort.hpp"
#include "compute/tree/place_numbering.hpp"
#include "compute/tree/prefix_sum.hpp"

namespace polyglow {

/// The range of the whole system's Morton order over which a worker builds its tree. That is either all of
/// it, or its domain with a margin of its neighbours' particles at each end.
struct SortedRange {
  std::size_t count = 0;
  /// The worker's own part of the range. With margins, it owns the leaves that start there.
  Share domain;
  std::size_t origin = 0;       ///< The place of the range's first particle in the whole system's order.
  std::size_t whole_count = 0;  ///< The number of particles in the whole system.
  bool whole = true;            ///< It is the whole system, and so needs no nodes from other workers.
  std::size_t reach = 0;        ///< See PlaceNumbering.

  [[nodiscard]] PlaceNumbering numbering() const { return {origin, reach}; }
  /// The number that kernels give to the range's first place.
  [[nodiscard]] std::size_t origin_number() const { return numbering().number_of(origin); }
};

/// One worker's part of the tree that kernels/tree/node.h describes, with its multipole moments. A node has
/// the same bits on every worker that has it, however the particles are divided. The device outlives it.
/// Calls that take a scheduler return false if it abandons the step.
///
/// The nodes are stored in this order: the worker's own, the top tree with every worker's branch nodes, the
/// node absent(), and those imported from other workers. A tree over the whole system has only the first.
class Tree {
 public:
  Tree(const Device& device, const TreeFormat& format, const std::vector<cl_float2>& bands, KernelForm form);

  void set_bands(const std::vector<cl_float2>& bands) { bands_ = device_.upload(bands); }
  /// Makes it throw if it ever has more nodes than this.
  void limit_nodes(std::size_t most) { most_nodes_ = most; }

  /// Copies the shard's particles into the order of the sorted keys, and builds the links of the worker's own
  /// nodes.
  bool build(const Shard& state, const MortonSort& sort, const SortedRange& sorted_range,
             LaunchScheduler& scheduler);
  /// Makes room for so many sorted particles, and for the places of so many rows.
  void reserve(std::size_t particles, std::size_t rows);
  /// Builds only the links, and leaves filling particles() and places() to the caller. Any work that
  /// `meanwhile` enqueues keeps the device busy while the host learns the number of leaves.
  bool build(
      const cl::Buffer& keys, const SortedRange& sorted_range, LaunchScheduler& scheduler,
      const std::function<void()>& meanwhile = [] {});

  /// The upward pass: gives each of those nodes its sphere, its moments and the least acceleration of its
  /// particles. The last word of each key indexes `acceleration_sizes`.
  bool sum_moments(const cl::Buffer& keys, const cl::Buffer& acceleration_sizes, bool accelerations_known,
                   LaunchScheduler& scheduler);
  /// Waits for that pass over a whole system's tree, and throws if the positions are not finite.
  void check_root() const;

  /// Appends the result of link_top() to the worker's own nodes, and sums the moments of the nodes above the
  /// branch nodes. The kernel join_top says how those lead to their originals, or to their moments in
  /// `inbox`. Throws if the positions are not finite.
  void join_top(std::vector<TreeNode> top, const cl::Buffer& inbox);

  /// Makes room for the other workers' nodes and particles, from first_import() on.
  void make_room(std::size_t nodes, std::size_t particles);
  /// Does P2M for the leaves among these imported nodes that came without moments.
  void sum_imported_leaves(Share nodes);

  [[nodiscard]] const SortedRange& sorted_range() const { return sorted_range_; }
  /// The particles in sorted order, laid out as in kernels/tree/point.h.
  [[nodiscard]] const cl::Buffer& particles() const { return particles_.get(); }
  /// Their memory, which may be exchanged once the walk is done.
  [[nodiscard]] GrowingBuffer& particle_storage() { return particles_; }
  /// The run of those particles whose forces the worker finds.
  [[nodiscard]] Share own_particles() const { return own_particles_; }
  /// A uint for each row of the shard: its place in the sorted order, or NO_NODE.
  [[nodiscard]] const cl::Buffer& places() const { return places_.get(); }
  /// A ushort for each sorted particle: the rank of the split before it.
  [[nodiscard]] const cl::Buffer& ranks() const { return ranks_.get(); }
  /// A uint for each sorted particle: how many leaves start at or before it. Using spare_floats() overwrites
  /// it.
  [[nodiscard]] const cl::Buffer& leaves_so_far() const { return leaves_so_far_.get(); }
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
  /// whatever the other workers hold. In a tree over the whole system, that is the root. They
  /// are counted by sum_moments().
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

  /// The numbers of the cells that hold any of the worker's own particles, level by level from the leaves.
  [[nodiscard]] const cl::Buffer& cells() const { return cells_.get(); }
  /// Where the cells of one level are in that list. A cell's slot is its place there, less the number of
  /// leaves.
  [[nodiscard]] Share cells_of(std::size_t level) const;
  [[nodiscard]] std::size_t slot_count() const { return cells_of(TREE_LEVELS - 1).end() - leaves_; }

 private:
  void find_leaves(const cl::Buffer& keys);
  void link(const cl::Buffer& keys);
  void list_cells();
  void check_node_count(std::size_t nodes) const;
  [[nodiscard]] std::size_t particle_bytes() const { return particle_quads() * sizeof(cl_float4); }
  void sum_levels(Share nodes, std::size_t lowest, std::size_t highest);
  void sum_bands(Share nodes, std::size_t level);

  const Device& device_;
  TreeFormat format_;
  cl::Buffer bands_;
  PrefixSum prefix_sum_;
  cl::Program shape_;
  cl::Kernel rank_splits_;
  cl::Kernel mark_leaves_;
  cl::Kernel find_domain_;
  cl::Kernel list_leaves_;
  cl::Kernel gather_particles_;
  cl::Kernel link_nodes_;
  cl::Kernel find_cells_;
  cl::Kernel list_cells_;
  cl::Kernel join_top_;
  cl::Program sums_;
  cl::Kernel leaf_moments_;
  cl::Kernel level_moments_;
  cl::Kernel shared_level_moments_;  ///< Only the GPU form has it.
  cl::Kernel band_moments_;

  cl::Buffer domain_ends_;
  cl::Buffer cell_counts_buffer_;
  Readback<cl_uint> readback_;
  Readback<TreeNode> root_;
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
  std::size_t most_nodes_ = SIZE_MAX;
  std::size_t leaves_ = 0;
  Share walked_leaves_;
  Share own_particles_;
  bool counted_ = false;      ///< The counts of cells have been read since the build.
  std::size_t top_size_ = 0;  ///< The top tree's nodes, branch nodes included.
  /// Entry 0 counts the worker's branch nodes, and entry k its own cells of level k.
  std::array<cl_uint, TREE_LEVELS> own_cell_counts_{};
  std::array<cl_uint, TREE_LEVELS> cell_counts_{};  ///< These also count its cells in the top tree.
};

}  // namespace polyglow
