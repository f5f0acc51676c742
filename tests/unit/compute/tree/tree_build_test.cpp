// The tree that a device builds, against a recursive one on the host, and the top tree against the whole one.
#include <gtest/gtest.h>

#include <bitset>
#include <glm/geometric.hpp>
#include <glm/vec4.hpp>

#include "compute/tree/let/link_top.hpp"
#include "compute/tree/tree.hpp"
#include "tests/support/launch_tally.hpp"
#include "tests/unit/compute/tree/plain_morton.hpp"

namespace polyglow::tree_testing {
namespace {

constexpr int expansion_order = 4;

/// A tree as it is read back from the device, with the host's own sorting of its particles.
struct BuiltTree {
  Particles sorted;
  /// Each sorted particle's Morton code, followed by the bits of its place, which split coincident ones.
  std::vector<std::string> digits;
  std::vector<TreeNode> nodes;
  std::uint32_t root = 0;
  std::vector<float> moments;
  std::vector<glm::vec4> particles;
  std::vector<cl_ushort> ranks;
  std::vector<std::vector<cl_uint>> cells;  ///< The list of each level.
};

class TreeBuild : public testing::Test {
 protected:
  BuiltTree build(Layout layout, std::size_t count) {
    const Particles particles = particles_in(layout, count);
    const Shard shard = shard_of(device_, particles);
    LaunchTally scheduler(1);
    EXPECT_TRUE(sort_.sort(shard, scheduler) &&
                tree_.build(shard, sort_, {count, {0, count}, 0, count}, scheduler) &&
                tree_.sum_moments(sort_.keys(), shard.acceleration_sizes(), false, scheduler));

    BuiltTree built;
    for (const std::uint32_t index : morton_order(particles)) {
      built.digits.push_back(morton_digits(particles[index].position) +
                             std::bitset<32>(built.sorted.size()).to_string());
      built.sorted.push_back(particles[index]);
    }
    built.nodes = device_.read_all<TreeNode>(tree_.nodes(), tree_.own_nodes());
    built.root = device_.read<cl_uint>(tree_.branches(), 0);
    built.moments = device_.read_all<float>(tree_.moments(), 4 * tree_.moment_quads() * tree_.own_nodes());
    built.particles = device_.read_all<glm::vec4>(tree_.particles(), count);
    built.ranks = device_.read_all<cl_ushort>(tree_.ranks(), count);
    for (std::size_t level = 0; level < TREE_LEVELS; ++level) {
      const Share run = tree_.cells_of(level);
      std::vector<cl_uint>& cells = built.cells.emplace_back(run.count);
      device_.read(tree_.cells(), run.first * sizeof(cl_uint), run.count * sizeof(cl_uint), cells.data());
    }
    return built;
  }

  /// Runs a check on trees with counts around the limits of the levels, and with many equal keys.
  void for_each_tree(const std::function<void(const BuiltTree&)>& check) {
    for (const Layout layout : {Layout::spread, Layout::lattice, Layout::coincident}) {
      for (const std::size_t count : {2049U, 1U, 2U, 32U, 33U, 65U, 256U, 257U}) {
        SCOPED_TRACE(testing::Message() << count << " particles in layout " << static_cast<int>(layout));
        check(build(layout, count));
      }
    }
  }

 private:
  ProgramCache programs_;
  Device device_{list_devices().front(), programs_};
  TreeFormat format_{{4}, 0, false, false};
  MortonSort sort_{device_, format_, form_for(device_.info())};
  Tree tree_{device_, format_, std::vector<cl_float2>(MOST_BANDS), KernelForm::gpu};
};

std::uint32_t plain_level(std::size_t count) {
  std::uint32_t level = 0;
  for (std::size_t most = LEAF_SIZE; count > most; most *= 8) ++level;
  return level;
}

/// Where a radix tree splits these particles: at the first digit in which they differ.
std::size_t plain_split(const BuiltTree& tree, Share range) {
  const std::string& first = tree.digits[range.first];
  const auto digit = static_cast<std::size_t>(std::ranges::mismatch(first, tree.digits[range.end() - 1]).in1 -
                                              first.begin());
  std::size_t split = range.first;
  while (tree.digits[split][digit] == '0') ++split;
  return split;
}

/// Expects node `number` to be the root of the radix tree over `range`, and adds its cells to `cells`.
void expect_subtree(const BuiltTree& tree, std::uint32_t number, Share range, std::uint32_t parent,
                    std::uint32_t cell_above, std::vector<std::vector<cl_uint>>& cells) {
  const TreeNode& node = tree.nodes.at(number);
  ASSERT_EQ(node.first, range.first);
  ASSERT_EQ(node.count, range.count);
  ASSERT_EQ(node.level, plain_level(range.count));
  EXPECT_EQ(node.parent, parent);
  if (parent == NO_NODE || node.level < tree.nodes[parent].level) {
    EXPECT_EQ(node.cell_above, cell_above);
    cells[node.level].push_back(number);
    cell_above = number;
  }
  if (range.count <= LEAF_SIZE) {
    EXPECT_EQ(node.children[0], range.first);
    return;
  }
  const std::size_t split = plain_split(tree, range);
  std::array sides{Share{range.first, split - range.first}, Share{split, range.end() - split}};
  if (sides[0].count < sides[1].count) std::swap(sides[0], sides[1]);
  for (std::size_t side = 0; side < 2; ++side)
    expect_subtree(tree, node.children.at(side), sides.at(side), number, cell_above, cells);
}

std::span<const Particle> particles_of(const BuiltTree& tree, const TreeNode& node) {
  return std::span(tree.sorted).subspan(node.first, node.count);
}

glm::dvec3 centre_of(const TreeNode& node) {
  return {node.sphere[0], node.sphere[1], node.sphere[2]};
}

/// A node's moments by their definition in kernels/tree/expansion.h, summed straight from its particles.
std::vector<double> plain_moments(const BuiltTree& tree, const TreeNode& node) {
  const auto monomial = [](double base, int power) { return std::pow(base, power) / std::tgamma(power + 1); };
  std::vector<double> moments;
  for (int degree = 0; degree <= expansion_order; ++degree) {
    for (int x = degree; x >= 0; --x) {
      for (int y = degree - x; y >= 0; --y) {
        double& sum = moments.emplace_back();
        for (const Particle& particle : particles_of(tree, node)) {
          const glm::dvec3 v = (centre_of(node) - particle.position) / double{node.sphere[3]};
          sum += particle.mass * monomial(v.x, x) * monomial(v.y, y) * monomial(v.z, degree - x - y);
        }
      }
    }
  }
  return moments;
}

/// Collects the highest cells under a node that straddle none of the borders, which lie between leaves.
void collect_branches(const BuiltTree& tree, std::uint32_t number, std::span<const std::uint32_t> borders,
                      std::vector<TreeNode>& branches) {
  const TreeNode& node = tree.nodes[number];
  const bool cell = node.level == 0 || node.slot != NO_NODE;
  const auto divides = [&](std::uint32_t at) { return node.first < at && at < node.first + node.count; };
  if (cell && std::ranges::none_of(borders, divides)) return branches.push_back(node);
  for (const std::uint32_t child : node.children) collect_branches(tree, child, borders, branches);
}

/// Expects node `index` of a top tree, which is numbered from `first_node`, to be linked like a whole tree's.
void expect_same_top(const BuiltTree& tree, const TreeNode& whole, std::span<const TreeNode> top,
                     std::uint32_t first_node, std::size_t index) {
  const TreeNode& node = top[index];
  ASSERT_EQ(node.first, whole.first);
  ASSERT_EQ(node.count, whole.count);
  EXPECT_EQ(node.level, whole.level);
  EXPECT_EQ(node.slot == NO_NODE, whole.slot == NO_NODE);
  if (index > 0) {
    EXPECT_EQ(top[node.parent - first_node].count, tree.nodes[whole.parent].count);
  }
  if (index > 0 && (whole.level == 0 || whole.slot != NO_NODE)) {
    EXPECT_EQ(top[node.cell_above - first_node].count, tree.nodes[whole.cell_above].count);
  }
  if (index >= top.size() / 2) return;
  for (std::size_t side = 0; side < 2; ++side)
    expect_same_top(tree, tree.nodes[whole.children.at(side)], top, first_node,
                    node.children.at(side) - first_node);
}

TEST_F(TreeBuild, HasTheLeavesLinksAndCellsOfAPlainRadixTree) {
  for_each_tree([](const BuiltTree& tree) {
    std::vector<std::vector<cl_uint>> cells(TREE_LEVELS);
    expect_subtree(tree, tree.root, {0, tree.sorted.size()}, NO_NODE, NO_NODE, cells);
    EXPECT_EQ(tree.nodes.size(), 2 * cells[0].size() - 1);
    std::uint32_t slot = 0;
    for (std::size_t level = 0; level < TREE_LEVELS; ++level) {
      EXPECT_TRUE(std::ranges::is_permutation(tree.cells[level], cells[level])) << "level " << level;
      if (level == 0) continue;
      for (const cl_uint cell : tree.cells[level]) EXPECT_EQ(tree.nodes.at(cell).slot, slot++);
    }
  });
}

TEST_F(TreeBuild, StoresTheParticlesInMortonOrder) {
  for_each_tree([](const BuiltTree& tree) {
    std::vector<glm::vec4> expected(tree.sorted.size());
    std::ranges::transform(tree.sorted, expected.begin(), [](const Particle& particle) {
      return glm::vec4(particle.position, particle.mass);
    });
    EXPECT_TRUE(tree.particles == expected);
  });
}

TEST_F(TreeBuild, GivesEachNodeItsMassCentreAndBoundingSphere) {
  for_each_tree([](const BuiltTree& tree) {
    for (const TreeNode& node : tree.nodes) {
      double mass = 0;
      glm::dvec3 weighted(0);
      double squares = 0;
      double farthest = 0;
      for (const Particle& particle : particles_of(tree, node)) {
        const double distance = glm::distance(particle.position, centre_of(node));
        mass += particle.mass;
        weighted += particle.mass * particle.position;
        squares += particle.mass * distance * distance;
        farthest = std::max(farthest, distance);
      }
      const double rounding = 2e-6 * (glm::length(centre_of(node)) + farthest) + 1e-15;
      ASSERT_EQ(node.properties[0], mass);
      ASSERT_LE(glm::distance(centre_of(node), weighted / mass), rounding);
      ASSERT_NEAR(node.properties[1], std::sqrt(squares / mass), rounding);
      ASSERT_GE(node.sphere[3], farthest - rounding);
      // A leaf's sphere is tight. A higher one holds its subcells' spheres, and so is looser at each level.
      ASSERT_LE(node.sphere[3], (1 + 2 * node.level) * farthest + rounding);
    }
  });
}

TEST_F(TreeBuild, GivesEachNodeTheMomentsOfItsParticles) {
  const BuiltTree tree = build(Layout::spread, 300);
  const std::size_t stride = tree.moments.size() / tree.nodes.size();
  for (std::size_t number = 0; number < tree.nodes.size(); ++number) {
    const std::vector<double> expected = plain_moments(tree, tree.nodes[number]);
    ASSERT_EQ(round_up(expected.size(), 4), stride);
    for (std::size_t term = 0; term < expected.size(); ++term)
      ASSERT_NEAR(tree.moments[number * stride + term], expected[term], 2e-6 * expected[0])
          << "term " << term << " of node " << number;
  }
}

TEST_F(TreeBuild, TopTreeIsLinkedLikeTheUndividedTree) {
  for_each_tree([](const BuiltTree& tree) {
    const std::vector<cl_uint>& leaves = tree.cells[0];
    for (const std::size_t workers : {1U, 2U, 7U, 1000U}) {
      std::vector<std::uint32_t> borders(workers);
      for (std::size_t worker = 0; worker < workers; ++worker)
        borders[worker] = tree.nodes[leaves[worker * leaves.size() / workers]].first;
      std::vector<TreeNode> branches;
      collect_branches(tree, tree.root, borders, branches);
      std::ranges::sort(branches, {}, &TreeNode::first);
      std::vector<std::uint32_t> ranks(branches.size());
      std::ranges::transform(branches, ranks.begin(),
                             [&](const TreeNode& node) { return tree.ranks[node.first]; });

      constexpr std::uint32_t first_node = 5000;
      const std::vector<TreeNode> top = link_top(branches, ranks, first_node, {0, SIZE_MAX}, {});
      ASSERT_EQ(top.size(), 2 * branches.size() - 1);
      expect_same_top(tree, tree.nodes[tree.root], top, first_node, 0);
    }
  });
}

}  // namespace
}  // namespace polyglow::tree_testing
