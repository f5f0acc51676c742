#include "compute/tree/let/top_tree.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "compute/device/launch/launch_pacer.hpp"
#include "compute/tree/let/link_top.hpp"

namespace polyglow {
namespace {

/// A node of the cut, as pack_cut writes it.
struct Record {
  TreeNode node;
  std::span<const std::byte> moments;
  std::size_t member;

  [[nodiscard]] cl_uint zone() const { return node.parent; }
  [[nodiscard]] cl_uint rank() const { return node.cell_above; }
};

/// Small zones spare essential nodes, which grow with a domain's surface. But every worker gets every zone.
std::size_t zone_size(const Tree& tree) {
  constexpr std::size_t largest = std::size_t{LEAF_SIZE} << (3U * EARLY_TIER);
  return std::clamp(tree.sorted_range().whole_count / 4096, largest / 8, largest);
}

std::size_t record_quads(const Tree& tree) {
  return NODE_BYTES / sizeof(Quad) + tree.moment_quads();
}

/// A member's note holds the number of its zones, and the size of its cut.
std::size_t parcel_quads(const Quad& note, const Tree& tree) {
  return std::size_t{note[0]} * ZONE_QUADS + note[1] * record_quads(tree);
}

std::vector<Record> read_cut(const Tree& tree, const DeviceExchange& exchange, std::span<const Quad> notes) {
  const std::size_t bytes = record_quads(tree) * sizeof(Quad);
  std::vector<Record> cut;
  for (std::size_t member = 0; member < notes.size(); ++member) {
    const auto parcel =
        member == exchange.self() ? exchange.sent(member == 0 ? 1 : 0) : exchange.received(member);
    for (auto rest = parcel.last(notes[member][1] * bytes); !rest.empty(); rest = rest.subspan(bytes)) {
      cut.push_back({{}, rest.subspan(NODE_BYTES, bytes - NODE_BYTES), member});
      std::memcpy(&cut.back().node, rest.data(), NODE_BYTES);
    }
  }
  std::sort(cut.begin(), cut.end(),
            [](const Record& a, const Record& b) { return a.node.first < b.node.first; });
  return cut;
}

/// Adds one member's cells above the cut to the guide, and returns the number that the root has as a zone, or
/// NO_NODE.
cl_uint extend_guide(std::vector<cl_uint>& guide, std::size_t member, std::span<const Record> cut,
                     std::span<const TreeNode> top, std::size_t first_node) {
  constexpr cl_uint above_cut = 0x80000000U;
  // By falling number, which puts every cell before the one above it.
  std::map<cl_uint, std::vector<cl_uint>, std::greater<>> zones_below;
  for (std::size_t i = 0; i < cut.size(); ++i) {
    if (cut[i].member == member) zones_below[top[cut.size() - 1 + i].cell_above].push_back(cut[i].zone());
  }
  cl_uint zone = NO_NODE;
  for (const auto& [cell, below] : zones_below) {
    if (cell == NO_NODE) break;
    zone = above_cut | static_cast<cl_uint>(guide.size());
    guide.insert(guide.end(), {cell, static_cast<cl_uint>(below.size())});
    guide.insert(guide.end(), below.begin(), below.end());
    if (const cl_uint above = top[cell - first_node].cell_above; above != NO_NODE)
      zones_below[above].push_back(zone);
  }
  return zone;
}

}  // namespace

TopTree::TopTree(const Device& device, const TreeFormat& format)
    : device_(device),
      program_(format.build_for_particles(device, "top_tree.cl")),
      number_zones_(program_, "number_zones"),
      begin_zones_(program_, "begin_zones"),
      fill_zones_(program_, "fill_zones"),
      pack_cut_(program_, "pack_cut") {}

bool TopTree::share(bool going, Tree& tree, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  Quad note{0, static_cast<cl_uint>(tree.cut_size())};
  going = going && launch_whole(scheduler, device_, "outline", 300 * static_cast<double>(tree.own_nodes()),
                                [&] { note[0] = static_cast<cl_uint>(pack(tree, exchange)); });
  const auto notes = exchange.all_gather(going, std::span(&note, 1));
  if (!notes) return false;
  std::vector<std::size_t> incoming;
  for (const Quad& theirs : *notes) incoming.push_back(parcel_quads(theirs, tree));
  exchange.send(exchange.outbox(0), std::vector(exchange.members(), Share{0, parcel_quads(note, tree)}),
                incoming);
  zones_ = exchange.receive();
  join(tree, exchange, *notes);
  return true;
}

/// Returns the number of zones.
std::size_t TopTree::pack(const Tree& tree, DeviceExchange& exchange) {
  const std::size_t own = tree.own_nodes();
  const cl::Buffer& zone_of = zone_of_.reserve(device_, (own + 1) * sizeof(cl_uint));
  const cl::Buffer& zone_nodes = zone_nodes_.reserve(device_, own * sizeof(cl_uint));
  device_.fill(zone_of, cl_uint{0}, own * sizeof(cl_uint), sizeof(cl_uint));
  device_.launch(number_zones_, {own}, tree.nodes(), own, zone_size(tree), zone_of, zone_nodes);
  const std::size_t zones = device_.read<cl_uint>(zone_of, own * sizeof(cl_uint));

  const cl::Buffer& outbox = exchange.outbox(zones * ZONE_QUADS + tree.cut_size() * record_quads(tree));
  device_.launch(begin_zones_, {zones}, tree.nodes(), zone_nodes, zones, outbox);
  device_.launch(fill_zones_, {own}, tree.nodes(), own, zone_of, tree.particles(), outbox);
  device_.launch(pack_cut_, {tree.cut_size()}, tree.nodes(), tree.moments(), tree.moment_quads(), tree.cut(),
                 tree.cut_size(), tree.ranks(), tree.sorted_range().origin, zone_of, outbox,
                 zones * ZONE_QUADS);
  return zones;
}

void TopTree::join(Tree& tree, const DeviceExchange& exchange, std::span<const Quad> notes) {
  const std::vector<Record> cut = read_cut(tree, exchange, notes);
  const cl_uint2 absent = tree.absent(2 * cut.size() - 1);
  std::vector<TreeNode> nodes;
  std::vector<std::uint32_t> ranks;
  std::vector<std::byte> moments;
  for (const Record& record : cut) {
    TreeNode& node = nodes.emplace_back(record.node);
    if (record.member != exchange.self()) node.slot = NO_NODE;
    node.children = {absent.s[node.count <= LEAF_SIZE ? 1 : 0], absent.s[0]};
    ranks.push_back(record.rank());
    moments.insert(moments.end(), record.moments.begin(), record.moments.end());
  }
  std::vector<TreeNode> top = link_top(nodes, ranks, static_cast<std::uint32_t>(tree.own_nodes()));
  std::vector<cl_uint> guide(exchange.members());
  first_meetings_.clear();
  for (cl_uint member = 0; member < exchange.members(); ++member) {
    if (member == exchange.self()) continue;
    guide[member] = static_cast<cl_uint>(exchange.parcel(member).first);
    const cl_uint root = extend_guide(guide, member, cut, top, tree.own_nodes());
    if (root != NO_NODE) first_meetings_.push_back({member, root, static_cast<cl_uint>(tree.own_nodes())});
  }
  guide_.write(device_, std::span<const cl_uint>(guide));
  tree.join_top(std::move(top), moments);
}

}  // namespace polyglow
