#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/tree/let/let_selection.hpp"

namespace polyglow {

/// Completes a worker's locally essential tree: the part of the whole system's tree that its walk can reach
/// (Warren & Salmon 1992, Supercomputing '92, 570). Each worker sends the others the nodes and particles that
/// their walks could open, and links what it receives into its own tree.
///
/// The few nodes that large cells need go first, in an early message. The rest travel in a late message,
/// while the worker walks its interior. The device outlives it.
class LocallyEssentialTree {
 public:
  LocallyEssentialTree(const Device& device, const TreeFormat& format, KernelForm form);

  /// Collective, once the top tree is shared: completes the early round and opens the late one. Returns
  /// false on every member if any has abandoned the step.
  bool begin(Tree& tree, const TopTree& top_tree, const Opening& opening, DeviceExchange& exchange,
             LaunchScheduler& scheduler);
  /// Collective, if begin() succeeded: waits for the late messages, and links them into the tree.
  void finish(Tree& tree, const TopTree& top_tree, DeviceExchange& exchange);

 private:
  /// The number of entries in each part of the messages from one worker to another.
  using PartCounts = std::array<cl_uint, LET_PARTS>;

  std::vector<PartCounts> list_exports(const Tree& tree, std::size_t members);
  void pack(const Tree& tree, std::span<const PartCounts> part_counts, DeviceExchange& exchange);
  void unpack(Tree& tree, const TopTree& top_tree, DeviceExchange& exchange, bool late);
  /// The size in quads of the parts from `begin` up to `end`.
  [[nodiscard]] std::size_t quads(const PartCounts& counts, std::size_t begin, std::size_t end) const;

  const Device& device_;
  TreeFormat format_;
  LetSelection selection_;
  std::size_t lanes_;  ///< This many work-items copy one item together.
  cl::Program program_;
  cl::Kernel list_exports_;
  cl::Kernel pack_exports_;
  cl::Kernel unpack_pairs_;
  cl::Kernel unpack_particles_;
  cl::Kernel link_imports_;

  GrowingBuffer listed_;
  GrowingBuffer exports_;
  GrowingBuffer part_counts_;
  GrowingBuffer starts_;
  GrowingBuffer imports_table_;
  Readback<PartCounts> counted_;
  std::size_t export_count_ = 0;
  std::size_t export_capacity_ = 0;
  std::vector<Message> early_;  ///< There is a message for each member.
  std::vector<Message> late_;
  std::vector<PartCounts> imports_;  ///< What each member sends to this one.
};

}  // namespace polyglow
