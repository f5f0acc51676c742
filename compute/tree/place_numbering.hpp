#pragma once

#include "compute/model/share.hpp"
#include "compute/tree/tree_node.hpp"

namespace polyglow {

/// How a worker's kernels number the places of the whole system's Morton order with 32 bits. They use those
/// numbers only to tell whether one node contains another.
///
/// Up to 2^31 particles, a place is its own number. A larger system has a *reach*, and each worker's range
/// must be shorter than that. The worker numbers the places within two reaches of its range in their order.
/// All others get the number 0, and so overlap none of its cells. A node as long as the reach spans all
/// numbers, so on every worker it overlaps every other node, and takes part in no interaction.
class PlaceNumbering {
 public:
  /// The numbers then run up to five reaches.
  static constexpr std::size_t longest_reach = 800'000'000;
  /// Returns 0 for a system that needs no reach.
  static constexpr std::size_t reach_for(std::size_t count) {
    return count > std::size_t{1} << 31U ? longest_reach : 0;
  }

  PlaceNumbering() = default;
  /// `origin` is the first place of the worker's range.
  PlaceNumbering(std::size_t origin, std::size_t reach) : origin_(origin), reach_(reach) {}

  /// Returns the number of the first place of a run that is shorter than the reach. Its others follow on.
  [[nodiscard]] std::uint32_t number_of(std::size_t place) const {
    if (reach_ == 0) return static_cast<std::uint32_t>(place);
    const bool within = place + 2 * reach_ >= origin_ && place < origin_ + 2 * reach_;
    return within ? static_cast<std::uint32_t>(place + 2 * reach_ - origin_) : 0;
  }

  /// Sets the span of a node that holds those places.
  void set_span(TreeNode& node, Share places) const {
    const bool spans_all = reach_ > 0 && places.count >= reach_;
    node.first = spans_all ? 0 : number_of(places.first);
    node.count = spans_all ? UINT32_MAX : static_cast<std::uint32_t>(places.count);
  }

 private:
  std::size_t origin_ = 0;
  std::size_t reach_ = 0;
};

}  // namespace polyglow
