#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// A task of kernels/tree/let/let_selection.cl: to test one of this worker's nodes against a summary of
/// another member's cell.
struct WalkTask {
  cl_uint member;
  cl_uint summary;
  cl_uint source;
};

/// The top of the whole system's tree, which every worker has: all workers' branch nodes, the nodes above
/// them, and their cell summaries. kernels/tree/let/top_tree.cl defines those. The device outlives it.
class TopTree {
 public:
  /// The walk starts from so many images of the root.
  TopTree(const Device& device, const TreeFormat& format, std::size_t images);

  /// Enqueues choosing the cells that get a summary. Calling it before the moments are summed lets the host
  /// learn their number meanwhile.
  void choose_summaries(const Tree& tree);

  /// One round: sends this worker's branch nodes and summaries to all, and joins the top tree to `tree`,
  /// whose own moments must be summed. Returns false on every member if any passes false for `going`.
  bool share(bool going, Tree& tree, DeviceExchange& exchange, LaunchScheduler& scheduler);

  /// The other workers' summaries, which are valid until the exchange next sends, and their directory.
  /// kernels/tree/let/let_selection.cl gives the layout.
  [[nodiscard]] const cl::Buffer& summaries() const { return summaries_; }
  [[nodiscard]] const cl::Buffer& directory() const { return directory_.get(); }
  /// What to add to a member's numbers of places to get this worker's.
  [[nodiscard]] cl_uint shift_of(std::size_t member) const { return directory_words_[2 * member + 1]; }
  /// One task for each other worker, which pairs the root with itself.
  [[nodiscard]] std::span<const WalkTask> first_tasks() const { return first_tasks_; }

 private:
  Message pack(const Tree& tree, DeviceExchange& exchange);
  std::vector<TreeNode> link(const Tree& tree, const DeviceExchange& exchange);

  const Device& device_;
  std::size_t images_;
  cl::Program program_;
  cl::Kernel number_summaries_;
  cl::Kernel begin_summaries_;
  cl::Kernel fill_summaries_;
  cl::Kernel pack_branches_;
  GrowingBuffer summary_of_;
  GrowingBuffer summary_nodes_;
  GrowingBuffer directory_;
  Readback<cl_uint> summary_count_;
  Readback<Quad> packed_branches_;
  std::vector<Quad> note_;
  std::vector<cl_uint> directory_words_;
  std::vector<WalkTask> first_tasks_;
  cl::Buffer summaries_;
};

}  // namespace polyglow
