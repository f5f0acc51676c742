#pragma once

#include "compute/particles/shard.hpp"
#include "compute/tree/morton_sort.hpp"
#include "compute/tree/prefix_sum.hpp"
#include "compute/tree/tree_node.hpp"

namespace polyglow {

/// The sorted particles that a worker has.
struct SortedRange {
  std::size_t count = 0;
  Share domain;            ///< Its own leaves are those that start here. The rest are margins.
  std::size_t origin = 0;  ///< The place of the first in the whole system.
  std::size_t whole_count = 0;
  bool alone = true;  ///< There are no other workers.
};

/// One worker's part of the tree of kernels/tree/node.h, on a device that outlives it. A node is the same on
/// every worker that has it, whatever the split. Calls that take an interlude return false if abandoned.
class Tree {
 public:
  Tree(const Device& device, const TreeFormat& format, const std::vector<cl_float2>& bands);

  /// Links the worker's own nodes. `sort` holds the stretch until the tree is built again.
  bool build(const Shard& state, const MortonSort& sort, const SortedRange& sorted_range,
             LaunchScheduler& scheduler);
  /// Gives each of them its sphere and moments, and the least of its particles' strengths.
  /// Throws if the positions are not finite.
  bool sum_moments(const Shard& state, const MortonSort& sort, bool strengths_known,
                   LaunchScheduler& scheduler);
  /// Adds the result of link_top() after the worker's own nodes, with the moments of its cut, and sums the
  /// rest. The worker's own nodes of the cut have their numbers as `slot`. Throws likewise.
  void join_top(std::vector<TreeNode> top, std::span<const std::byte> cut_moments);
  /// Makes room for the other workers' nodes and particles, from first_import() on.
  void make_room(std::size_t nodes, std::size_t particles);
  /// Of those nodes, the leaves that came without moments.
  void sum_imported_leaves(Share nodes);

  [[nodiscard]] const SortedRange& sorted_range() const { return sorted_range_; }
  /// In sorted order, as in kernels/tree/record.h.
  [[nodiscard]] const cl::Buffer& particles() const { return particles_.get(); }
  /// Those of the worker's own leaves.
  [[nodiscard]] Share own_particles() const { return own_particles_; }
  /// Where each row is in that order, or NO_NODE.
  [[nodiscard]] const cl::Buffer& places() const { return places_.get(); }
  /// A ushort a particle: the rank of the split before it.
  [[nodiscard]] const cl::Buffer& ranks() const { return ranks_.get(); }
  /// A float for each particle, free for any use until the next build.
  [[nodiscard]] const cl::Buffer& spare_floats() const { return leaves_so_far_.get(); }

  [[nodiscard]] const cl::Buffer& nodes() const { return nodes_.get(); }
  [[nodiscard]] const cl::Buffer& moments() const { return moments_.get(); }
  [[nodiscard]] std::size_t moment_quads() const { return format_.record_quads(); }
  [[nodiscard]] std::size_t particle_quads() const { return format_.particle_quads(); }
  /// The table of kernels/tree/bands.h.
  [[nodiscard]] const cl::Buffer& bands() const { return bands_; }
  [[nodiscard]] std::size_t own_nodes() const { return leaves_ == 0 ? 0 : 2 * leaves_ - 1; }
  /// The worker's highest nodes that are cells whatever the others hold, in no order.
  [[nodiscard]] const cl::Buffer& cut() const { return cut_.get(); }
  [[nodiscard]] std::size_t cut_size() const { return own_census_[0]; }
  /// The first of every worker's cut, as joined.
  [[nodiscard]] std::size_t first_of_cut() const { return own_nodes() + top_size_ / 2; }
  /// A node and a leaf's worth of particles that are not numbers. Whatever has not been received leads to
  /// them, so a walk that goes there cannot pass for right.
  [[nodiscard]] cl_uint2 absent() const { return absent(top_size_); }
  [[nodiscard]] cl_uint2 absent(std::size_t top_size) const {
    return {{static_cast<cl_uint>(own_nodes() + top_size), static_cast<cl_uint>(sorted_range_.count)}};
  }
  [[nodiscard]] cl_uint2 first_import() const { return {{absent().s[0] + 1, absent().s[1] + LEAF_SIZE}}; }

  /// The nodes of the cells that hold any of the worker's own leaves, tier by tier from the leaves.
  [[nodiscard]] const cl::Buffer& cells() const { return cells_.get(); }
  /// Where those of a tier are. A cell's slot is its place there, less the leaves.
  [[nodiscard]] Share cells_of(std::size_t tier) const;
  [[nodiscard]] std::size_t slot_count() const { return cells_of(TIERS - 1).end() - leaves_; }

 private:
  void find_leaves(const MortonSort& sort);
  void link(const Shard& state, const MortonSort& sort);
  void list_cells();
  [[nodiscard]] std::size_t particle_bytes() const { return particle_quads() * sizeof(cl_float4); }
  void sum_tiers(Share nodes, const std::function<bool(std::size_t)>& has_tier);
  void sum_bands(Share nodes, std::size_t tier);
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
  cl::Kernel tier_moments_;
  cl::Kernel band_moments_;

  cl::Buffer census_buffer_;
  GrowingBuffer ranks_;
  GrowingBuffer leaves_so_far_;
  GrowingBuffer starts_;
  GrowingBuffer particles_;
  GrowingBuffer places_;
  GrowingBuffer nodes_;
  GrowingBuffer moments_;
  GrowingBuffer cells_;
  GrowingBuffer cut_;
  SortedRange sorted_range_;
  std::size_t first_leaf_ = 0;  ///< Among those of the stretch.
  std::size_t leaves_ = 0;
  Share own_particles_;
  std::size_t top_size_ = 0;  ///< With the cut.
  std::array<cl_uint, TIERS>
      own_census_{};  ///< The size of the cut, then the worker's own cells of each tier above 0.
  std::array<cl_uint, TIERS> census_{};  ///< With its cells above the cut.
};

}  // namespace polyglow
