#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// As in kernels/tree/let/let_selection.cl.
struct Meeting {
  cl_uint member;
  cl_uint zone;
  cl_uint source;
};

/// The coarse tree of the whole system, which every worker gets: each one's cut and zones, as in
/// kernels/tree/let/top_tree.cl, and the nodes above them. The device outlives it.
class TopTree {
 public:
  TopTree(const Device& device, const TreeFormat& format);

  /// Collective: sends this worker's part, and joins the others' to its tree, whose moments are summed.
  /// Returns false, to all, if any member is not going on.
  bool share(bool going, Tree& tree, DeviceExchange& exchange, LaunchScheduler& scheduler);

  /// Until the courier's next shipment: the others' zones, and the guide to them of
  /// kernels/tree/let/let_selection.cl.
  [[nodiscard]] const cl::Buffer& zones() const { return zones_; }
  [[nodiscard]] const cl::Buffer& guide() const { return guide_.get(); }
  /// Where each other worker's walk begins.
  [[nodiscard]] std::span<const Meeting> first_meetings() const { return first_meetings_; }

 private:
  std::size_t pack(const Tree& tree, DeviceExchange& exchange);
  void join(Tree& tree, const DeviceExchange& exchange, std::span<const Quad> notes);

  const Device& device_;
  cl::Program program_;
  cl::Kernel number_zones_;
  cl::Kernel begin_zones_;
  cl::Kernel fill_zones_;
  cl::Kernel pack_cut_;
  GrowingBuffer zone_of_;
  GrowingBuffer zone_nodes_;
  GrowingBuffer guide_;
  std::vector<Meeting> first_meetings_;
  cl::Buffer zones_;
};

}  // namespace polyglow
