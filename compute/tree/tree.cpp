#include "compute/tree/tree.hpp"

#include <algorithm>
#include <cmath>

#include "compute/device/launch/launch_pacer.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

/// The kernel find_domain writes this many words.
constexpr std::size_t domain_words = 5;
/// The kernel find_cells writes the count of each level, and then the root's number.
constexpr std::size_t count_words = TREE_LEVELS + 1;

void check_finite(const TreeNode& node) {
  if (std::isfinite(node.sphere[0] + node.sphere[1] + node.sphere[2] + node.sphere[3])) return;
  throw std::runtime_error("the positions are not finite any more; use a smaller " + option_name("dt") +
                           " or a larger " + option_name("softening"));
}

cl_uint2 ends_of(Share share) {
  return {{static_cast<cl_uint>(share.first), static_cast<cl_uint>(share.end())}};
}

}  // namespace

Tree::Tree(const Device& device, const TreeFormat& format, const std::vector<cl_float2>& bands,
           KernelForm form)
    : device_(device),
      format_(format),
      bands_(device.upload(bands)),
      prefix_sum_(device),
      shape_(format.build_for_particles(device, "tree_shape.cl")),
      rank_splits_(shape_, "rank_splits"),
      mark_leaves_(shape_, "mark_leaves"),
      find_domain_(shape_, "find_domain"),
      list_leaves_(shape_, "list_leaves"),
      gather_particles_(shape_, "gather_particles"),
      link_nodes_(shape_, "link_nodes"),
      find_cells_(shape_, "find_cells"),
      list_cells_(shape_, "list_cells"),
      join_top_(shape_, "join_top"),
      sums_(format.build(device, "moments.cl", form == KernelForm::gpu ? " -D SHARED_NODES" : "")),
      leaf_moments_(sums_, "leaf_moments"),
      level_moments_(sums_, "level_moments"),
      domain_ends_(device.allocate(domain_words * sizeof(cl_uint))),
      cell_counts_buffer_(device.allocate(count_words * sizeof(cl_uint))),
      readback_(device),
      root_(device) {
  if (form == KernelForm::gpu) shared_level_moments_ = {sums_, "shared_level_moments"};
  if (format.bands() > 0) band_moments_ = {sums_, "band_moments"};
}

void Tree::reserve(std::size_t particles, std::size_t rows) {
  particles_.reserve(device_, (particles + LEAF_SIZE) * particle_bytes());
  places_.reserve(device_, rows * sizeof(cl_uint));
}

bool Tree::build(const Shard& state, const MortonSort& sort, const SortedRange& sorted_range,
                 LaunchScheduler& scheduler) {
  const auto gather = [&] {
    reserve(sorted_range.count, state.rows());
    if (!sorted_range.whole) device_.fill(places(), cl_uint{NO_NODE}, 0, state.rows() * sizeof(cl_uint));
    device_.launch(gather_particles_, {sorted_range.count}, sort.keys(), sorted_range.count,
                   state.next_positions(), state.next_position_residues(), state[Column::velocity],
                   particles(), places());
  };
  return build(sort.keys(), sorted_range, scheduler, gather);
}

bool Tree::build(const cl::Buffer& keys, const SortedRange& sorted_range, LaunchScheduler& scheduler,
                 const std::function<void()>& meanwhile) {
  sorted_range_ = sorted_range;
  top_size_ = 0;
  counted_ = false;
  return launch_whole(scheduler, device_, "build", 200 * static_cast<double>(sorted_range.count), [&] {
    find_leaves(keys);
    meanwhile();
    device_.flush();
    link(keys);
  });
}

void Tree::find_leaves(const cl::Buffer& keys) {
  const std::size_t count = sorted_range_.count;
  const cl::Buffer& ranks = ranks_.reserve(device_, (count + 1) * sizeof(cl_ushort));
  const cl::Buffer& so_far = leaves_so_far_.reserve(device_, PrefixSum::bytes(count));
  device_.launch(rank_splits_, {count + 1}, keys, sorted_range_.origin, count, ranks);
  device_.launch(mark_leaves_, {count}, ranks, count, so_far);
  prefix_sum_.enqueue(so_far, count);
  device_.launch(find_domain_, {LEAF_SIZE, 2}, so_far, count, ends_of(sorted_range_.domain), domain_ends_);
  readback_.start(domain_ends_, domain_words);
}

void Tree::link(const cl::Buffer& keys) {
  const auto& [count, domain, origin, whole_count, whole, reach] = sorted_range_;
  const std::vector<cl_uint> found = readback_.values();
  const Share starting{found[0], found[1] - found[0]};
  const std::size_t all_leaves = found[4];
  const std::size_t first_leaf = whole ? 0 : starting.first;
  leaves_ = whole ? all_leaves : starting.count;
  own_particles_ = whole ? domain : Share{found[2], found[3] - found[2]};
  // In a whole tree, the workers on both sides of a border walk the leaf that straddles it.
  const std::size_t straddling = found[2] > domain.first ? 1 : 0;
  walked_leaves_ =
      whole ? Share{starting.first - straddling, starting.count + straddling} : Share{0, leaves_};
  if (own_particles_.count == 0) walked_leaves_ = {};

  const cl::Buffer& starts = starts_.reserve(device_, (all_leaves + 1) * sizeof(cl_uint));
  check_node_count(own_nodes());
  nodes_.reserve(device_, own_nodes() * NODE_BYTES);
  moments_.reserve(device_, own_nodes() * moment_quads() * sizeof(Quad));
  branches_.reserve(device_, (whole ? 1 : leaves_) * sizeof(cl_uint));
  device_.fill(cell_counts_buffer_, cl_uint{0}, 0, count_words * sizeof(cl_uint));
  device_.launch(list_leaves_, {count}, leaves_so_far_.get(), count, starts);
  device_.launch(link_nodes_, {own_nodes()}, keys, origin, sorted_range_.origin_number(), ranks(), starts,
                 first_leaf, leaves_, nodes());
  device_.launch(find_cells_, {own_nodes()}, nodes(), leaves_, static_cast<cl_uint>(whole),
                 ends_of({sorted_range_.origin_number() + own_particles_.first, own_particles_.count}),
                 cell_counts_buffer_, branches());
  readback_.start(cell_counts_buffer_, count_words);
}

void Tree::check_node_count(std::size_t nodes) const {
  if (nodes > most_nodes_)
    throw std::length_error("its share of the box has too many particles; use more workers");
}

void Tree::list_cells() {
  cells_.reserve(device_, cells_of(TREE_LEVELS - 1).end() * sizeof(cl_uint));
  device_.launch(list_cells_, {own_nodes()}, nodes(), leaves_, cell_counts_buffer_, cells());
}

bool Tree::sum_moments(const cl::Buffer& keys, const cl::Buffer& acceleration_sizes, bool accelerations_known,
                       LaunchScheduler& scheduler) {
  return launch_whole(scheduler, device_, "moments", 200 * static_cast<double>(sorted_range_.count), [&] {
    device_.launch(leaf_moments_, {leaves_}, nodes(), cl_uint{0}, leaves_, particles(), keys,
                   acceleration_sizes, static_cast<cl_uint>(accelerations_known), bands_, moments());
    sum_bands({0, leaves_}, 0);
    sum_levels({leaves_, own_nodes() - leaves_}, 1,
               level_of(static_cast<std::uint32_t>(sorted_range_.count)));
    device_.flush();

    const std::vector<cl_uint> counts = readback_.values();
    if (!std::exchange(counted_, true)) {
      std::copy_n(counts.begin(), TREE_LEVELS, own_cell_counts_.begin());
      cell_counts_ = own_cell_counts_;
      if (sorted_range_.whole) list_cells();
    }
    if (sorted_range_.whole) root_.start(nodes(), 1, counts.back() * sizeof(TreeNode));
  });
}

void Tree::check_root() const {
  check_finite(root_.value());
}

void Tree::sum_levels(Share nodes, std::size_t lowest, std::size_t highest) {
  for (std::size_t level = lowest; level <= highest; ++level) {
    if (level == 1 || shared_level_moments_() == nullptr) {
      device_.launch(level_moments_, {nodes.count}, nodes_.get(), nodes.first, nodes.count, level, moments());
    } else {
      const std::size_t run = std::clamp<std::size_t>(nodes.count / 4096, 1, LEAF_SIZE);
      device_.launch(shared_level_moments_,
                     {.width = divide_up(nodes.count, run) * LEAF_SIZE, .group = LEAF_SIZE}, nodes_.get(),
                     nodes.first, nodes.count, level, run, moments());
    }
    sum_bands(nodes, level);
  }
}

void Tree::sum_bands(Share nodes, std::size_t level) {
  if (format_.bands() == 0) return;
  device_.launch(band_moments_, {nodes.count * format_.bands()}, nodes_.get(), nodes.first, nodes.count,
                 level, particles(), bands_, moments());
}

void Tree::join_top(std::vector<TreeNode> top, const cl::Buffer& inbox) {
  const bool listed = top_size_ > 0;
  top_size_ = top.size();
  const std::size_t upper_count = top_size_ / 2;
  std::ranges::for_each(std::span(top).subspan(upper_count), check_finite);
  cell_counts_ = own_cell_counts_;
  for (TreeNode& node : std::span(top).first(upper_count)) {
    if (node.slot != NO_NODE) node.slot = cell_counts_.at(node.level)++;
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
  device_.enqueue_write(nodes(), own_nodes() * NODE_BYTES, std::as_bytes(std::span(top)));
  device_.fill(moments(), nan, absent().s[0] * moment_quads() * sizeof(Quad), moment_quads() * sizeof(Quad));
  device_.fill(particles(), nan, sorted_range_.count * particle_bytes(), LEAF_SIZE * particle_bytes());
  if (!listed) {
    device_.enqueue_write(cell_counts_buffer_, 0, std::as_bytes(std::span(cell_counts_)));
    list_cells();
  }
  device_.launch(join_top_, {top_size_ * COPY_LANES}, nodes(), leaves_, own_nodes(), upper_count, top_size_,
                 cells(), inbox, moment_quads(), moments());
  if (upper_count == 0) return;
  const auto [lowest, highest] = std::ranges::minmax(std::span(top).first(upper_count), {}, &TreeNode::level);
  sum_levels({own_nodes(), upper_count}, lowest.level, highest.level);
}

void Tree::make_room(std::size_t nodes, std::size_t particles) {
  nodes += first_import().s[0];
  check_node_count(nodes);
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
  if (level == 0) return walked_leaves_;
  Share share{0, leaves_};
  for (std::size_t higher = 1; higher <= level; ++higher) share = {share.end(), cell_counts_.at(higher)};
  return share;
}

}  // namespace polyglow
