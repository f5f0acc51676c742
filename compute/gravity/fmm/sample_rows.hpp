#pragma once

#include "compute/gravity/force_evaluator.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// The few rows of a shard on which the tree is calibrated. The device and the tree outlive it.
class SampleRows {
 public:
  SampleRows(const Device& device, const Tree& tree);

  void set_rows(std::span<const cl_uint> rows);
  /// Lists the leaves that hold the rows, each once. The tree must be of the whole system, and have just been
  /// built.
  void find_leaves();
  [[nodiscard]] const cl::Buffer& leaves() const { return leaves_.get(); }
  [[nodiscard]] Share leaves_run() const { return {0, leaf_count_}; }

  /// Makes the rows the only ones that are due, with accelerations of these sizes.
  void mark_due(const Shard& state, std::span<const float> sizes);
  /// Waits, and returns the rows' accelerations. The forces are in the order of the tree if `sorted`, and
  /// else in that of the shard.
  SampleForces read(const cl::Buffer& forces, bool sorted);

 private:
  const Device& device_;
  const Tree& tree_;
  cl::Program program_;
  cl::Kernel find_leaves_;
  cl::Kernel read_forces_;
  cl::Kernel set_sizes_;
  GrowingBuffer rows_;
  GrowingBuffer leaves_;
  GrowingBuffer values_;
  std::size_t count_ = 0;
  std::size_t leaf_count_ = 0;
};

}  // namespace polyglow
