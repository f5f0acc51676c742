#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/tree/let/let_selection.hpp"

namespace polyglow {

/// Sends each other worker the nodes and particles that its walk could open, and grafts theirs on to the
/// tree. The few that the early cells need go first. The rest travel during the walk. The device outlives it.
class LocallyEssentialTree {
 public:
  LocallyEssentialTree(const Device& device, const TreeFormat& format);

  /// Collective, once the outline is shared: completes the early shipment and starts the late one.
  /// Returns false, to all, if any member has abandoned the step.
  bool begin(Tree& tree, const TopTree& top_tree, const Opening& opening, DeviceExchange& exchange,
             LaunchScheduler& scheduler);
  /// Collective, if begin() succeeded: completes the late shipment.
  void finish(Tree& tree, DeviceExchange& exchange);

 private:
  /// Of the parts that one worker sends another.
  using Tally = std::array<cl_uint, PARTS>;

  std::vector<Tally> list_exports(const Tree& tree, std::size_t members);
  void pack(const Tree& tree, std::span<const Tally> tallies, DeviceExchange& exchange);
  void unpack(Tree& tree, DeviceExchange& exchange, bool late);
  /// Of the parts from `begin` up to `end`.
  [[nodiscard]] std::size_t quads(const Tally& tally, std::size_t begin, std::size_t end) const;

  const Device& device_;
  TreeFormat format_;
  LetSelection selection_;
  cl::Program program_;
  cl::Kernel list_exports_;
  cl::Kernel pack_exports_;
  cl::Kernel unpack_pairs_;
  cl::Kernel graft_;

  GrowingBuffer listed_;
  GrowingBuffer exports_;
  GrowingBuffer tallies_;
  GrowingBuffer starts_;
  std::size_t export_count_ = 0;
  std::size_t export_capacity_ = 0;
  std::vector<Share> early_;
  std::vector<Share> late_;
  std::vector<Tally> imports_;
};

}  // namespace polyglow
