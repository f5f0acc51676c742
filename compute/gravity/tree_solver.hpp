#pragma once

#include "compute/gravity/kernel_form.hpp"
#include "compute/gravity/launch_pacer.hpp"
#include "compute/gravity/tree.hpp"

namespace polyglow {

/// A fast multipole method in fp32, whose error in each cell is held to a part of the least acceleration
/// there. Every worker builds the whole tree, walks it for its part of the sorted particles, and gathers the
/// other parts' forces. The device outlives it.
class TreeSolver final : public Solver {
 public:
  TreeSolver(const Device& device, const Gravity& gravity, KernelForm form);

  bool evaluate(const ForceRequest& request, Interlude& interlude) override;

  /// About how much device memory it takes for each source.
  static std::size_t bytes_per_source(double accuracy);

 private:
  bool walk(const ForceRequest& request, bool strengths_known, Interlude& interlude);
  bool walk_cells(Share part, Interlude& interlude);
  template <typename... Arguments>
  void enqueue_walk(cl::Kernel& kernel, std::size_t first, std::size_t count, const Arguments&... arguments);
  [[nodiscard]] const cl::Buffer& sorted_forces() const { return tree_.spare_float4s(); }

  const Device& device_;
  Gravity gravity_;
  int order_;
  double aim_ = 0;  ///< The accuracy, as scaled for the evaluation in progress.
  std::size_t group_size_;
  Tree tree_;
  cl::Program walk_;
  cl::Kernel walk_cells_;
  cl::Kernel walk_leaves_;
  cl::Program results_;
  cl::Kernel smoothing_lengths_;
  cl::Kernel record_strengths_;
  cl::Kernel deliver_;
  std::vector<LaunchPacer> pacers_;  ///< By tier.

  GrowingBuffer locals_;
  GrowingBuffer heads_;
  GrowingBuffer entries_;
  GrowingBuffer links_;
  cl::Buffer chunks_used_;
  std::size_t chunk_capacity_ = 0;
};

}  // namespace polyglow
