#pragma once

#include "compute/tree/tree.hpp"

namespace polyglow {

/// Keeps a shard's rows roughly in Morton order, so that copying between them and the tree finds most of its
/// memory in the device's cache. The order of rows affects no result. The device outlives it.
class RowOrder {
 public:
  /// With `block_steps`, a step is long enough for the particles to mix, so the order is renewed in each.
  RowOrder(const Device& device, bool block_steps)
      : device_(device),
        move_to_places_(device.build("row_order.cl", Precision::fp32), "move_to_places"),
        interval_(block_steps ? 1 : 16) {}

  /// Call it once for each step. Now and then, it makes the shard's rows the tree's own particles, in the
  /// tree's order, and returns true. That overwrites the shard's next forces, and updates the tree's places.
  bool renew_if_due(Shard& state, const Tree& tree);

 private:
  const Device& device_;
  cl::Kernel move_to_places_;
  std::size_t interval_;
  std::size_t steps_ = 0;
};

}  // namespace polyglow
