#include "compute/tree/tree.hpp"

#include <algorithm>
#include <cmath>

#include "compute/device/launch/launch_pacer.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {

Tree::Tree(const Device& device, const TreeFormat& format, const std::vector<cl_float2>& bands)
    : device_(device),
      format_(format),
      bands_(device.upload(bands)),
      prefix_sum_(device),
      shape_(format.build_for_particles(device, "tree_shape.cl")),
      rank_splits_(shape_, "rank_splits"),
      mark_leaves_(shape_, "mark_leaves"),
      gather_leaves_(shape_, "gather_leaves"),
      link_nodes_(shape_, "link_nodes"),
      find_cells_(shape_, "find_cells"),
      list_cells_(shape_, "list_cells"),
      join_top_(shape_, "join_top"),
      sums_(format.build(device, "moments.cl")),
      leaf_moments_(sums_, "leaf_moments"),
      level_moments_(sums_, "level_moments"),
      cell_counts_buffer_(device.allocate(sizeof cell_counts_)) {
  if (format.bands() > 0) band_moments_ = {sums_, "band_moments"};
}

bool Tree::build(const Shard& state, const MortonSort& sort, const SortedRange& sorted_range,
                 LaunchScheduler& scheduler) {
  sorted_range_ = sorted_range;
  top_size_ = 0;
  const double cost = 100 * static_cast<double>(sorted_range.count);
  return launch_whole(scheduler, device_, "build", cost, [&] { find_leaves(sort); }) &&
         launch_whole(scheduler, device_, "build", cost, [&] { link(state, sort); });
}

void Tree::find_leaves(const MortonSort& sort) {
  const std::size_t count = sorted_range_.count;
  const cl::Buffer& ranks = ranks_.reserve(device_, (count + 1) * sizeof(cl_ushort));
  const cl::Buffer& so_far = leaves_so_far_.reserve(device_, PrefixSum::bytes(count));
  device_.launch(rank_splits_, {count + 1}, sort.keys(), sorted_range_.origin, count, ranks);
  device_.launch(mark_leaves_, {count}, ranks, count, so_far);
  prefix_sum_.enqueue(so_far, count);

  const auto leaves_before = [&](std::size_t particle) -> std::size_t {
    return particle == 0 ? 0 : device_.read<cl_uint>(so_far, (particle - 1) * sizeof(cl_uint));
  };
  first_leaf_ = leaves_before(sorted_range_.domain.first);
  leaves_ = leaves_before(sorted_range_.domain.end()) - first_leaf_;
}

void Tree::link(const Shard& state, const MortonSort& sort) {
  const std::size_t count = sorted_range_.count;
  // At worst, each particle of the margins is a leaf.
  const cl::Buffer& starts =
      starts_.reserve(device_, (leaves_ + count - sorted_range_.domain.count + 1) * sizeof(cl_uint));
  particles_.reserve(device_, (count + LEAF_SIZE) * particle_bytes());
  places_.reserve(device_, state.rows() * sizeof(cl_uint));
  nodes_.reserve(device_, own_nodes() * NODE_BYTES);
  moments_.reserve(device_, own_nodes() * moment_quads() * sizeof(Quad));
  branches_.reserve(device_, (sorted_range_.alone ? 1 : leaves_) * sizeof(cl_uint));

  device_.fill(cell_counts_buffer_, cl_uint{0}, 0, sizeof cell_counts_);
  if (!sorted_range_.alone) device_.fill(places(), cl_uint{NO_NODE}, 0, state.rows() * sizeof(cl_uint));
  device_.launch(gather_leaves_, {count}, sort.keys(), leaves_so_far_.get(), count, state.next_positions(),
                 state.next_position_residues(), state[Column::velocity], starts, particles(), places());
  device_.launch(link_nodes_, {own_nodes()}, sort.keys(), sorted_range_.origin, ranks(), starts, first_leaf_,
                 leaves_, nodes());
  device_.launch(find_cells_, {own_nodes()}, nodes(), leaves_, static_cast<cl_uint>(sorted_range_.alone),
                 cell_counts_buffer_, branches());
  cell_counts_ = own_cell_counts_ = device_.read<decltype(cell_counts_)>(cell_counts_buffer_, 0);
  if (sorted_range_.alone) {
    own_particles_ = sorted_range_.domain;
    list_cells();
    return;
  }
  const auto start_of = [&](std::size_t leaf) -> std::size_t {
    return device_.read<cl_uint>(starts, (first_leaf_ + leaf) * sizeof(cl_uint));
  };
  own_particles_.first = start_of(0);
  own_particles_.count = start_of(leaves_) - own_particles_.first;
}

void Tree::list_cells() {
  cells_.reserve(device_, cells_of(TREE_LEVELS - 1).end() * sizeof(cl_uint));
  device_.launch(list_cells_, {own_nodes()}, nodes(), leaves_, cell_counts_buffer_, cells());
}

bool Tree::sum_moments(const Shard& state, const MortonSort& sort, bool accelerations_known,
                       LaunchScheduler& scheduler) {
  const bool done =
      launch_whole(scheduler, device_, "moments", 200 * static_cast<double>(sorted_range_.count), [&] {
        device_.launch(leaf_moments_, {leaves_}, nodes(), cl_uint{0}, leaves_, particles(), sort.keys(),
                       state.acceleration_sizes(), static_cast<cl_uint>(accelerations_known), bands_,
                       moments());
        sum_bands({0, leaves_}, 0);
        sum_levels({leaves_, own_nodes() - leaves_},
                   [&](std::size_t level) { return own_cell_counts_.at(level) > 0; });
      });
  if (done && sorted_range_.alone) check_finite(device_.read<cl_uint>(branches(), 0));
  return done;
}

void Tree::sum_levels(Share nodes, const std::function<bool(std::size_t)>& has_level) {
  for (std::size_t level = 1; level < TREE_LEVELS; ++level) {
    if (!has_level(level)) continue;
    device_.launch(level_moments_, {nodes.count}, nodes_.get(), nodes.first, nodes.count, level, moments());
    sum_bands(nodes, level);
  }
}

void Tree::sum_bands(Share nodes, std::size_t level) {
  if (format_.bands() == 0) return;
  device_.launch(band_moments_, {nodes.count * format_.bands()}, nodes_.get(), nodes.first, nodes.count,
                 level, particles(), bands_, moments());
}

/// Throws if the root's sphere is not finite. The MAC would then accept nothing, and the walk would visit
/// every pair.
void Tree::check_finite(std::size_t root) const {
  const auto sphere = device_.read<cl_float4>(nodes(), root * NODE_BYTES);
  if (!std::isfinite(sphere.s[0] + sphere.s[1] + sphere.s[2] + sphere.s[3])) {
    throw std::runtime_error("the positions are not finite any more; use a smaller " + option_name("dt") +
                             " or a larger " + option_name("softening"));
  }
}

void Tree::join_top(std::vector<TreeNode> top, std::span<const std::byte> branch_moments) {
  const bool listed = top_size_ > 0;
  top_size_ = top.size();
  const std::size_t upper_count = top_size_ / 2;
  const std::size_t begin = sorted_range_.origin + own_particles_.first;
  cell_counts_ = own_cell_counts_;
  for (TreeNode& node : std::span(top).first(upper_count)) {
    const bool ours = std::max<std::size_t>(node.first, begin) <
                      std::min<std::size_t>(node.first + node.count, begin + own_particles_.count);
    node.slot = node.slot != NO_NODE && ours ? cell_counts_.at(node.level)++ : NO_NODE;
    // The top tree leads to the worker's own branch nodes, not to their copies.
    for (std::uint32_t& child : node.children) {
      const std::size_t place = child - own_nodes();
      if (place >= upper_count && top[place].slot != NO_NODE) child = top[place].slot;
    }
  }
  for (TreeNode& node : std::span(top).first(upper_count)) {
    if (node.slot != NO_NODE) node.slot += static_cast<std::uint32_t>(cells_of(node.level).first - leaves_);
  }
  /// The node absent() follows the top tree.
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  top.push_back({.sphere = {nan, nan, nan, nan},
                 .properties = {nan},
                 .first = NO_NODE,
                 .count = 1,
                 .children = {absent().s[1]}});

  make_room(0, 0);
  device_.write(nodes(), own_nodes() * NODE_BYTES, top.size() * NODE_BYTES, top.data());
  device_.write(moments(), first_branch() * moment_quads() * sizeof(Quad), branch_moments.size(),
                branch_moments.data());
  device_.fill(moments(), nan, absent().s[0] * moment_quads() * sizeof(Quad), moment_quads() * sizeof(Quad));
  device_.fill(particles(), nan, sorted_range_.count * particle_bytes(), LEAF_SIZE * particle_bytes());
  if (!listed) {
    device_.write(cell_counts_buffer_, 0, sizeof cell_counts_, cell_counts_.data());
    list_cells();
  }
  device_.launch(join_top_, {top_size_}, nodes(), leaves_, own_nodes(), upper_count, top_size_, cells());
  sum_levels({own_nodes(), upper_count}, [&](std::size_t level) {
    return std::ranges::any_of(std::span(top).first(upper_count),
                               [&](const TreeNode& node) { return node.level == level; });
  });
  check_finite(own_nodes());
}

void Tree::make_room(std::size_t nodes, std::size_t particles) {
  nodes += first_import().s[0];
  nodes_.extend(device_, nodes * NODE_BYTES);
  moments_.extend(device_, nodes * moment_quads() * sizeof(Quad));
  particles_.extend(device_, (first_import().s[1] + particles) * particle_bytes());
}

void Tree::sum_imported_leaves(Share nodes) {
  // The accelerations are not known, so the kernel reads neither them nor the keys, and any buffer will do.
  device_.launch(leaf_moments_, {nodes.count}, nodes_.get(), nodes.first, nodes.count, particles(), places(),
                 places(), cl_uint{0}, bands_, moments());
  sum_bands(nodes, 0);
}

Share Tree::cells_of(std::size_t level) const {
  Share share{0, leaves_};
  for (std::size_t higher = 1; higher <= level; ++higher) share = {share.end(), cell_counts_.at(higher)};
  return share;
}

}  // namespace polyglow
