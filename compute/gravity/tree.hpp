#pragma once

#include "compute/gravity/morton_sort.hpp"
#include "compute/gravity/prefix_sum.hpp"
#include "kernels/constants.h"

namespace polyglow {

/// The tree of kernels/node.h over all the sources, on a device that outlives it. It depends on them alone.
/// Calls that take an interlude return false if abandoned.
class Tree {
 public:
  Tree(const Device& device, int order);

  /// Sorts the sources and links the nodes. `part` is the run of sorted particles whose leaves are wanted.
  bool build(const cl::Buffer& sources, std::size_t count, Share part, Interlude& interlude);
  /// Gives each node its sphere and moments, and the least of its particles' strengths.
  /// Throws if the sources are not finite.
  bool sum_moments(const cl::Buffer& strengths, bool strengths_known, Interlude& interlude);

  [[nodiscard]] const cl::Buffer& keys() const { return sort_.keys(); }
  /// Position and mass in sorted order.
  [[nodiscard]] const cl::Buffer& particles() const { return particles_.get(); }
  /// Where each row is in that order.
  [[nodiscard]] const cl::Buffer& places() const { return places_.get(); }
  [[nodiscard]] const cl::Buffer& nodes() const { return nodes_.get(); }
  [[nodiscard]] const cl::Buffer& moments() const { return moments_.get(); }
  /// The node of each slot.
  [[nodiscard]] const cl::Buffer& cells() const { return cells_.get(); }

  /// A float4 and a float for each particle, free for any use until the next build.
  [[nodiscard]] const cl::Buffer& spare_float4s() const { return sort_.spare(); }
  [[nodiscard]] const cl::Buffer& spare_floats() const { return leaves_so_far_.get(); }

  /// The slots of the cells of a tier above 0.
  [[nodiscard]] Share slots(std::size_t tier) const;
  [[nodiscard]] std::size_t slot_count() const { return slots(TIERS - 1).end(); }
  /// The leaves that hold any of the part.
  [[nodiscard]] Share wanted_leaves() const { return wanted_leaves_; }

 private:
  void find_leaves(Share part);
  void link(const cl::Buffer& sources);

  const Device& device_;
  int order_;
  MortonSort sort_;
  PrefixSum prefix_sum_;
  cl::Program shape_;
  cl::Kernel rank_splits_;
  cl::Kernel mark_leaves_;
  cl::Kernel gather_leaves_;
  cl::Kernel link_nodes_;
  cl::Kernel find_cells_;
  cl::Kernel list_cells_;
  cl::Program sums_;
  cl::Kernel leaf_moments_;
  cl::Kernel tier_moments_;

  cl::Buffer census_buffer_;
  GrowingBuffer ranks_;
  GrowingBuffer leaves_so_far_;
  GrowingBuffer starts_;
  GrowingBuffer particles_;
  GrowingBuffer places_;
  GrowingBuffer nodes_;
  GrowingBuffer moments_;
  GrowingBuffer cells_;
  std::size_t count_ = 0;
  std::size_t leaves_ = 0;
  Share wanted_leaves_;
  std::array<cl_uint, TIERS> census_{};  ///< The root, then the cells of each tier above 0.
};

}  // namespace polyglow
