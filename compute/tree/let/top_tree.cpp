#include "compute/tree/let/top_tree.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "compute/device/launch/launch_pacer.hpp"
#include "compute/tree/let/link_top.hpp"

namespace polyglow {
namespace {

/// A branch node, as the kernel pack_branches writes it.
struct BranchRecord {
  TreeNode node;
  std::span<const std::byte> moments;
  std::size_t member;

  [[nodiscard]] cl_uint summary() const { return node.parent; }
  [[nodiscard]] cl_uint rank() const { return node.cell_above; }
};

/// Cells with more particles than this have summaries for the cells below them. Finer summaries make the
/// locally essential trees smaller, but every worker receives every summary.
std::size_t summary_size(const Tree& tree) {
  constexpr std::size_t largest = std::size_t{LEAF_SIZE} << (3U * EARLY_LEVEL);
  return std::clamp(tree.sorted_range().whole_count / 4096, largest / 8, largest);
}

std::size_t record_quads(const Tree& tree) {
  return NODE_BYTES / sizeof(Quad) + tree.moment_quads();
}

/// The size of a member's message. `sizes` holds the numbers of its summaries and of its branch nodes.
std::size_t message_quads(const Quad& sizes, const Tree& tree) {
  return std::size_t{sizes[0]} * SUMMARY_QUADS + sizes[1] * record_quads(tree);
}

/// Every member's branch nodes, in Morton order.
std::vector<BranchRecord> read_branches(const Tree& tree, const DeviceExchange& exchange,
                                        std::span<const Quad> all_sizes) {
  const std::size_t bytes = record_quads(tree) * sizeof(Quad);
  std::vector<BranchRecord> branches;
  for (std::size_t member = 0; member < all_sizes.size(); ++member) {
    const auto message =
        member == exchange.self() ? exchange.sent(member == 0 ? 1 : 0) : exchange.received(member);
    for (auto rest = message.last(all_sizes[member][1] * bytes); !rest.empty(); rest = rest.subspan(bytes)) {
      branches.push_back({{}, rest.subspan(NODE_BYTES, bytes - NODE_BYTES), member});
      std::memcpy(&branches.back().node, rest.data(), NODE_BYTES);
    }
  }
  std::sort(branches.begin(), branches.end(),
            [](const BranchRecord& a, const BranchRecord& b) { return a.node.first < b.node.first; });
  return branches;
}

/// Adds one member's cells in the top tree to the directory. Returns the root's number as a summary, or
/// NO_NODE if no cell of the top tree holds any of the member's particles.
cl_uint extend_directory(std::vector<cl_uint>& directory, std::size_t member,
                         std::span<const BranchRecord> branches, std::span<const TreeNode> top,
                         std::size_t first_node) {
  constexpr cl_uint in_top_tree = 0x80000000U;
  // The map runs by falling node number, which puts every cell before the one above it.
  std::map<cl_uint, std::vector<cl_uint>, std::greater<>> summaries_below;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    if (branches[i].member == member)
      summaries_below[top[branches.size() - 1 + i].cell_above].push_back(branches[i].summary());
  }
  cl_uint summary = NO_NODE;
  for (const auto& [cell, below] : summaries_below) {
    if (cell == NO_NODE) break;
    summary = in_top_tree | static_cast<cl_uint>(directory.size());
    directory.insert(directory.end(), {cell, static_cast<cl_uint>(below.size())});
    directory.insert(directory.end(), below.begin(), below.end());
    if (const cl_uint above = top[cell - first_node].cell_above; above != NO_NODE)
      summaries_below[above].push_back(summary);
  }
  return summary;
}

}  // namespace

TopTree::TopTree(const Device& device, const TreeFormat& format)
    : device_(device),
      program_(format.build_for_particles(device, "top_tree.cl")),
      number_summaries_(program_, "number_summaries"),
      begin_summaries_(program_, "begin_summaries"),
      fill_summaries_(program_, "fill_summaries"),
      pack_branches_(program_, "pack_branches") {}

bool TopTree::share(bool going, Tree& tree, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  Quad sizes{0, static_cast<cl_uint>(tree.branch_count())};
  going = going && launch_whole(scheduler, device_, "top tree", 300 * static_cast<double>(tree.own_nodes()),
                                [&] { sizes[0] = static_cast<cl_uint>(pack(tree, exchange)); });
  const auto all_sizes = exchange.all_gather(going, std::span(&sizes, 1));
  if (!all_sizes) return false;
  std::vector<std::size_t> incoming;
  for (const Quad& theirs : *all_sizes) incoming.push_back(message_quads(theirs, tree));
  exchange.send(exchange.outbox(0), std::vector(exchange.members(), Share{0, message_quads(sizes, tree)}),
                incoming);
  summaries_ = exchange.receive();
  join(tree, exchange, *all_sizes);
  return true;
}

/// Writes this worker's message to the outbox, and returns the number of its summaries.
std::size_t TopTree::pack(const Tree& tree, DeviceExchange& exchange) {
  const std::size_t own = tree.own_nodes();
  const cl::Buffer& summary_of = summary_of_.reserve(device_, (own + 1) * sizeof(cl_uint));
  const cl::Buffer& summary_nodes = summary_nodes_.reserve(device_, own * sizeof(cl_uint));
  device_.fill(summary_of, cl_uint{0}, own * sizeof(cl_uint), sizeof(cl_uint));
  device_.launch(number_summaries_, {own}, tree.nodes(), own, summary_size(tree), summary_of, summary_nodes);
  const std::size_t summaries = device_.read<cl_uint>(summary_of, own * sizeof(cl_uint));

  const cl::Buffer& outbox =
      exchange.outbox(summaries * SUMMARY_QUADS + tree.branch_count() * record_quads(tree));
  device_.launch(begin_summaries_, {summaries}, tree.nodes(), summary_nodes, summaries, outbox);
  device_.launch(fill_summaries_, {own}, tree.nodes(), own, summary_of, tree.particles(), outbox);
  device_.launch(pack_branches_, {tree.branch_count()}, tree.nodes(), tree.moments(), tree.moment_quads(),
                 tree.branches(), tree.branch_count(), tree.ranks(), tree.sorted_range().origin, summary_of,
                 outbox, summaries * SUMMARY_QUADS);
  return summaries;
}

void TopTree::join(Tree& tree, const DeviceExchange& exchange, std::span<const Quad> all_sizes) {
  const std::vector<BranchRecord> branches = read_branches(tree, exchange, all_sizes);
  const cl_uint2 absent = tree.absent(2 * branches.size() - 1);
  std::vector<TreeNode> nodes;
  std::vector<std::uint32_t> ranks;
  std::vector<std::byte> moments;
  for (const BranchRecord& record : branches) {
    TreeNode& node = nodes.emplace_back(record.node);
    if (record.member != exchange.self()) node.slot = NO_NODE;
    node.children = {absent.s[node.count <= LEAF_SIZE ? 1 : 0], absent.s[0]};
    ranks.push_back(record.rank());
    moments.insert(moments.end(), record.moments.begin(), record.moments.end());
  }
  std::vector<TreeNode> top = link_top(nodes, ranks, static_cast<std::uint32_t>(tree.own_nodes()));
  std::vector<cl_uint> directory(exchange.members());
  first_tasks_.clear();
  for (cl_uint member = 0; member < exchange.members(); ++member) {
    if (member == exchange.self()) continue;
    directory[member] = static_cast<cl_uint>(exchange.inbox_range(member).first);
    const cl_uint root = extend_directory(directory, member, branches, top, tree.own_nodes());
    if (root != NO_NODE) first_tasks_.push_back({member, root, static_cast<cl_uint>(tree.own_nodes())});
  }
  directory_.write(device_, std::span<const cl_uint>(directory));
  tree.join_top(std::move(top), moments);
}

}  // namespace polyglow
