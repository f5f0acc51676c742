#include "compute/tree/let/link_top.hpp"

#include <algorithm>

namespace polyglow {
namespace {

struct Linker {
  std::span<const TreeNode> branches;
  std::span<const std::uint32_t> ranks;
  std::uint32_t first_node;
  Share walked;
  PlaceNumbering numbering;
  std::vector<TreeNode> nodes;
  std::vector<std::size_t> starts{0};  ///< The first place of each branch node, and then the end of the last.
  std::size_t made = 0;

  /// Makes the node over branches[begin, end), and returns its number. `cell` is the lowest cell above it.
  std::uint32_t link(std::size_t begin, std::size_t end, std::uint32_t parent, std::uint32_t cell) {
    const std::size_t place = end - begin == 1 ? branches.size() - 1 + begin : made++;
    const auto number = static_cast<std::uint32_t>(first_node + place);
    TreeNode& node = nodes[place];
    if (end - begin == 1) node = branches[begin];
    node.parent = parent;
    node.cell_above = cell;
    const Share places{starts[begin], starts[end] - starts[begin]};
    numbering.set_span(node, places);
    if (end - begin == 1) return number;

    node.level = level_of(places.count);
    if (parent == NO_NODE || node.level < nodes[parent - first_node].level) {
      if (places.common_with(walked).count > 0) node.slot = 0;
      cell = number;
    }
    const auto inner = ranks.subspan(begin + 1, end - begin - 1);
    const std::size_t middle =
        begin + 1 + static_cast<std::size_t>(std::max_element(inner.begin(), inner.end()) - inner.begin());
    node.children = {link(begin, middle, number, cell), link(middle, end, number, cell)};
    if (starts[middle] - starts[begin] < starts[end] - starts[middle])
      std::swap(node.children[0], node.children[1]);
    return number;
  }
};

}  // namespace

std::vector<TreeNode> link_top(std::span<const TreeNode> branches, std::span<const std::uint32_t> ranks,
                               std::uint32_t first_node, Share walked, const PlaceNumbering& numbering) {
  Linker linker{branches, ranks,     first_node,
                walked,   numbering, std::vector<TreeNode>(2 * branches.size() - 1)};
  for (const TreeNode& branch : branches) linker.starts.push_back(linker.starts.back() + branch.count);
  linker.link(0, branches.size(), NO_NODE, NO_NODE);
  return std::move(linker.nodes);
}

}  // namespace polyglow
