#include "compute/gravity/tree.hpp"

#include <cmath>

#include "compute/gravity/expansion_tables.hpp"
#include "compute/gravity/launch_pacer.hpp"

namespace polyglow {

Tree::Tree(const Device& device, int order)
    : device_(device),
      order_(order),
      sort_(device),
      prefix_sum_(device),
      shape_(device.build("tree_shape.cl", Precision::fp32)),
      rank_splits_(shape_, "rank_splits"),
      mark_leaves_(shape_, "mark_leaves"),
      gather_leaves_(shape_, "gather_leaves"),
      link_nodes_(shape_, "link_nodes"),
      find_cells_(shape_, "find_cells"),
      list_cells_(shape_, "list_cells"),
      sums_(device.build("moments.cl", Precision::fp32, {}, expansion_tables(order))),
      leaf_moments_(sums_, "leaf_moments"),
      tier_moments_(sums_, "tier_moments"),
      census_buffer_(device.allocate(sizeof census_)) {}

bool Tree::build(const cl::Buffer& sources, std::size_t count, Share part, Interlude& interlude) {
  count_ = count;
  const double cost = 100 * static_cast<double>(count);
  return sort_.sort(sources, count, interlude) &&
         launch_whole(interlude, device_, "build", cost, [&] { find_leaves(part); }) &&
         launch_whole(interlude, device_, "build", cost, [&] { link(sources); });
}

void Tree::find_leaves(Share part) {
  const cl::Buffer& ranks = ranks_.reserve(device_, (count_ + 1) * sizeof(cl_ushort));
  const cl::Buffer& so_far = leaves_so_far_.reserve(device_, PrefixSum::bytes(count_));
  device_.launch(rank_splits_, {count_ + 1}, keys(), count_, ranks);
  device_.launch(mark_leaves_, {count_}, ranks, count_, so_far);
  prefix_sum_.enqueue(so_far, count_);

  const auto leaves_up_to = [&](std::size_t particle) -> std::size_t {
    return device_.read<cl_uint>(so_far, particle * sizeof(cl_uint));
  };
  leaves_ = leaves_up_to(count_ - 1);
  wanted_leaves_.first = part.first == 0 ? 0 : leaves_up_to(part.first) - 1;
  wanted_leaves_.count =
      (part.end() == count_ ? leaves_ : leaves_up_to(part.end() - 1)) - wanted_leaves_.first;
}

void Tree::link(const cl::Buffer& sources) {
  const std::size_t node_count = 2 * leaves_ - 1;
  const cl::Buffer& starts = starts_.reserve(device_, (leaves_ + 1) * sizeof(cl_uint));
  particles_.reserve(device_, count_ * sizeof(cl_float4));
  places_.reserve(device_, count_ * sizeof(cl_uint));
  nodes_.reserve(device_, node_count * NODE_BYTES);
  moments_.reserve(device_, node_count * expansion_bytes(order_));

  device_.queue().enqueueFillBuffer(census_buffer_, cl_uint{0}, 0, sizeof census_);
  device_.launch(gather_leaves_, {count_}, keys(), leaves_so_far_.get(), count_, sources, starts, particles(),
                 places());
  device_.launch(link_nodes_, {node_count}, keys(), ranks_.get(), starts, leaves_, nodes());
  device_.launch(find_cells_, {node_count}, nodes(), leaves_, census_buffer_);
  census_ = device_.read<decltype(census_)>(census_buffer_, 0);
  cells_.reserve(device_, slot_count() * sizeof(cl_uint));
  device_.launch(list_cells_, {leaves_ - 1}, nodes(), leaves_, census_buffer_, cells());
}

bool Tree::sum_moments(const cl::Buffer& strengths, bool strengths_known, Interlude& interlude) {
  const bool done = launch_whole(interlude, device_, "moments", 200 * static_cast<double>(count_), [&] {
    device_.launch(leaf_moments_, {leaves_}, nodes(), leaves_, particles(), keys(), strengths,
                   static_cast<cl_uint>(strengths_known), moments());
    for (std::size_t tier = 1; tier < TIERS; ++tier) {
      if (census_.at(tier) == 0) continue;
      device_.launch(tier_moments_, {leaves_ - 1}, nodes(), leaves_, tier, particles(), moments());
    }
  });
  if (!done) return false;
  // No expansion would be taken, and the walk would visit every pair.
  const auto root = device_.read<cl_float4>(nodes(), std::size_t{census_[0]} * NODE_BYTES);
  if (!std::isfinite(root.s[0] + root.s[1] + root.s[2] + root.s[3])) {
    throw std::runtime_error(
        "the positions are not finite any more; use a smaller --dt or a larger --softening");
  }
  return true;
}

Share Tree::slots(std::size_t tier) const {
  Share share{0, census_.at(tier)};
  for (std::size_t lower = 1; lower < tier; ++lower) share.first += census_.at(lower);
  return share;
}

}  // namespace polyglow
