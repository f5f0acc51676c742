#include "compute/tree/let/top_tree.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "compute/device/launch/launch_pacer.hpp"
#include "compute/tree/let/link_top.hpp"

namespace polyglow {
namespace {

/// A branch node, as the kernel pack_branches writes it.
struct BranchRecord {
  TreeNode node;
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

/// Every member's branch nodes, in Morton order.
std::vector<BranchRecord> read_branches(const DeviceExchange& exchange) {
  std::vector<BranchRecord> branches;
  for (std::size_t member = 0; member < exchange.members(); ++member) {
    for (auto rest = std::as_bytes(exchange.note(member)); !rest.empty(); rest = rest.subspan(NODE_BYTES)) {
      TreeNode& node = branches.emplace_back(BranchRecord{{}, member}).node;
      std::memcpy(&node, rest.data(), NODE_BYTES);
      const std::size_t moments =
          exchange.inbox_range(member).first + std::bit_cast<cl_uint>(node.properties[3]);
      node.properties[3] = std::bit_cast<float>(static_cast<cl_uint>(moments));
    }
  }
  std::sort(branches.begin(), branches.end(), [](const BranchRecord& a, const BranchRecord& b) {
    return std::pair(a.member, a.node.first) < std::pair(b.member, b.node.first);
  });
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

TopTree::TopTree(const Device& device, const TreeFormat& format, std::size_t images)
    : device_(device),
      images_(images),
      program_(format.build_for_particles(device, "top_tree.cl")),
      number_summaries_(program_, "number_summaries"),
      begin_summaries_(program_, "begin_summaries"),
      fill_summaries_(program_, "fill_summaries"),
      pack_branches_(program_, "pack_branches"),
      summary_count_(device),
      packed_branches_(device) {}

void TopTree::choose_summaries(const Tree& tree) {
  const std::size_t own = tree.own_nodes();
  const cl::Buffer& summary_of = summary_of_.reserve(device_, (own + 1) * sizeof(cl_uint));
  device_.fill(summary_of, cl_uint{0}, own * sizeof(cl_uint), sizeof(cl_uint));
  device_.launch(number_summaries_, {own}, tree.nodes(), own, summary_size(tree), summary_of,
                 summary_nodes_.reserve(device_, own * sizeof(cl_uint)));
  summary_count_.start(summary_of, 1, own * sizeof(cl_uint));
}

bool TopTree::share(bool going, Tree& tree, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  Message message;
  going = going && launch_whole(scheduler, device_, "top tree", 300 * static_cast<double>(tree.own_nodes()),
                                [&] { message = pack(tree, exchange); });
  exchange.send_to_all(going, message, exchange.outbox(0));
  if (!exchange.await_notes()) return false;
  std::vector<TreeNode> top = link(tree, exchange);
  summaries_ = exchange.receive();
  directory_.write(device_, std::span<const cl_uint>(directory_words_));
  tree.join_top(std::move(top), summaries_);
  return true;
}

/// The branch nodes are the note, since the host links them. Their moments and the summaries are the
/// payload, and the device fills the summaries meanwhile.
Message TopTree::pack(const Tree& tree, DeviceExchange& exchange) {
  const std::size_t summaries = summary_count_.value();
  const std::size_t payload = summaries * SUMMARY_QUADS + tree.branch_count() * tree.moment_quads();
  const std::size_t note = tree.branch_count() * NODE_BYTES / sizeof(Quad);
  const cl::Buffer& outbox = exchange.outbox(payload + note);
  device_.launch(pack_branches_, {tree.branch_count()}, tree.nodes(), tree.moments(), tree.moment_quads(),
                 tree.branches(), tree.branch_count(), tree.ranks(), tree.sorted_range().origin_number(),
                 summary_of_.get(), outbox, summaries * SUMMARY_QUADS);
  packed_branches_.start(outbox, note, payload * sizeof(Quad));
  device_.launch(begin_summaries_, {summaries}, tree.nodes(), summary_nodes_.get(), summaries, outbox);
  device_.launch(fill_summaries_, {tree.own_nodes()}, tree.nodes(), tree.own_nodes(), summary_of_.get(),
                 tree.particles(), outbox);
  device_.flush();
  note_ = packed_branches_.values();
  return {note_, {0, payload}};
}

/// Links the top tree, and makes the directory and the first tasks.
std::vector<TreeNode> TopTree::link(const Tree& tree, const DeviceExchange& exchange) {
  const std::vector<BranchRecord> branches = read_branches(exchange);
  const cl_uint2 absent = tree.absent(2 * branches.size() - 1);
  std::vector<TreeNode> nodes;
  std::vector<std::uint32_t> ranks;
  for (const BranchRecord& record : branches) {
    TreeNode& node = nodes.emplace_back(record.node);
    if (record.member != exchange.self()) node.slot = NO_NODE;
    node.children = {absent.s[node.count <= LEAF_SIZE ? 1 : 0], absent.s[0]};
    ranks.push_back(record.rank());
  }
  const SortedRange& range = tree.sorted_range();
  std::vector<TreeNode> top =
      link_top(nodes, ranks, static_cast<std::uint32_t>(tree.own_nodes()),
               {range.origin + tree.own_particles().first, tree.own_particles().count}, range.numbering());
  directory_words_.assign(2 * exchange.members(), 0);
  // A member's first branch node shows how its numbers differ from this worker's.
  for (std::size_t i = branches.size(); i-- > 0;)
    directory_words_[2 * branches[i].member + 1] =
        top[branches.size() - 1 + i].first - branches[i].node.first;
  first_tasks_.clear();
  for (cl_uint member = 0; member < exchange.members(); ++member) {
    if (member == exchange.self()) continue;
    directory_words_[std::size_t{2} * member] = static_cast<cl_uint>(exchange.inbox_range(member).first);
    const cl_uint root = extend_directory(directory_words_, member, branches, top, tree.own_nodes());
    for (cl_uint image = 0; root != NO_NODE && image < images_; ++image)
      first_tasks_.push_back({member, root, static_cast<cl_uint>(tree.own_nodes()) | image << NODE_DIGITS});
  }
  return top;
}

}  // namespace polyglow
