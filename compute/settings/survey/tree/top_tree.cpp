#include "compute/settings/survey/tree/top_tree.hpp"

#include <glm/common.hpp>
#include <numeric>
#include <utility>

#include "compute/model/ranks/collectives.hpp"

namespace polyglow {
namespace {

/// A node whose next step needs all ranks. If a cut leaves all points on one side, the box is fitted to them,
/// and the cut is tried once more.
struct OpenNode {
  enum class Step : std::uint8_t { cut, fit, cut_fitted };

  MassNode* node;
  Share places;
  Step step = Step::cut;
};

/// What a step finds: a cut counts the points below it, and a fit gives a box.
struct StepTally {
  std::size_t below = 0;
  glm::dvec3 low{0};
  glm::dvec3 high{0};

  StepTally operator+(const StepTally& other) const {
    return {below + other.below, glm::min(low, other.low), glm::max(high, other.high)};
  }
};

StepTally take_step(const OpenNode& open) {
  if (open.step != OpenNode::Step::fit) return {open.node->partition()};
  open.node->fit_box();
  return {0, open.node->low, open.node->high};
}

/// The slices are in the order of the indices, so these sums have the bits of a leaf that is sorted by index.
void sum_spilling_leaves(std::span<const Subtree> subtrees, Communicator& ranks) {
  std::vector<MassNode*> leaves;
  for (const Subtree& subtree : subtrees) {
    if (subtree.spills) leaves.push_back(subtree.root);
  }
  for (const MassNode* leaf : leaves) std::ranges::sort(leaf->points, {}, &MassPoint::index);
  const auto sums =
      ranks.list_in_turn(std::vector<LeafSums>(leaves.size()), [&](std::span<LeafSums> running) {
        for (std::size_t k = 0; k < leaves.size(); ++k) running[k].add(leaves[k]->points, leaves[k]->low);
      });
  for (std::size_t k = 0; k < leaves.size(); ++k) leaves[k]->take_sums(sums[k]);
}

/// Points of one subtree that go from one rank to another.
struct PointRun {
  std::size_t subtree;
  std::size_t from;
  std::size_t first;  ///< It counts from the sender's first point of the subtree.
  std::size_t count;
};

/// Returns the runs that this rank sends to each rank.
std::vector<std::vector<PointRun>> plan_runs(std::span<const Subtree> subtrees, const Slice& slice) {
  const auto [rank, size] = slice.ranks().place();
  std::vector<std::size_t> earlier;
  slice.ranks().list_in_turn(std::vector<std::size_t>(subtrees.size()),
                             [&](std::vector<std::size_t>& counts) {
                               earlier = counts;
                               for (std::size_t k = 0; k < counts.size(); ++k)
                                 counts[k] += subtrees[k].root->points.size();
                             });
  std::vector<std::vector<PointRun>> runs(size);
  for (std::size_t k = 0; k < subtrees.size(); ++k) {
    const Subtree& subtree = subtrees[k];
    const Share own{subtree.places.first + earlier[k], subtree.root->points.size()};
    const std::size_t kept_end =
        subtree.spills ? subtree.places.first + points_in_leaf : subtree.places.end();
    for (std::size_t place = own.first; place < own.end();) {
      const std::size_t to = place < kept_end ? subtree.owner : slice.owner(place);
      const std::size_t end = std::min(own.end(), place < kept_end ? kept_end : slice.of(to).end());
      runs[to].push_back({k, rank, place - own.first, end - place});
      place = end;
    }
  }
  return runs;
}

}  // namespace

std::vector<Subtree> cut_top_tree(MassNode& root, const Slice& slice, std::size_t limit) {
  std::vector<Subtree> subtrees;
  std::vector<OpenNode> next{{&root, {0, slice.count()}, OpenNode::Step::fit}};
  const auto close = [&](const OpenNode& open, bool spills) {
    subtrees.push_back({open.node, open.places, slice.owner(open.places.first), spills});
  };
  const auto go_on = [&](const OpenNode& open) {
    open.places.count > limit ? next.push_back(open) : close(open, false);
  };
  while (!next.empty()) {
    const std::vector<OpenNode> level = std::exchange(next, {});
    std::vector<StepTally> own(level.size());
    for_each_index(level.size(), 1, [&](std::size_t k) { own[k] = take_step(level[k]); });
    const std::vector<StepTally> all = reduce_each(slice.ranks(), own, std::plus());
    for (std::size_t k = 0; k < level.size(); ++k) {
      const auto [node, places, step] = level[k];
      const std::size_t below = all[k].below;
      if (step == OpenNode::Step::fit) {
        node->low = all[k].low;
        node->high = all[k].high;
        go_on({node, places, OpenNode::Step::cut_fitted});
      } else if (below > 0 && below < places.count) {
        node->divide(own[k].below);
        node->points = {};
        go_on({&node->children.front(), {places.first, below}});
        go_on({&node->children.back(), {places.first + below, places.count - below}});
      } else if (step == OpenNode::Step::cut) {
        go_on({node, places, OpenNode::Step::fit});
      } else {
        close(level[k], true);
      }
    }
  }
  std::ranges::sort(subtrees, {}, [](const Subtree& subtree) { return subtree.places.first; });
  for (std::uint32_t k = 0; k < subtrees.size(); ++k) subtrees[k].root->subtree = k;
  sum_spilling_leaves(subtrees, slice.ranks());
  return subtrees;
}

std::vector<MassPoint> move_to_owners(std::span<const Subtree> subtrees, const Slice& slice) {
  Communicator& ranks = slice.ranks();
  const std::vector<std::vector<PointRun>> sent = plan_runs(subtrees, slice);
  const auto source_of = [&](const PointRun& run) {
    return subtrees[run.subtree].root->points.subspan(run.first, run.count);
  };
  std::vector<Communicator::Outgoing> outgoing;
  for (std::size_t to = 0; to < sent.size(); ++to) {
    if (to == ranks.place().rank) continue;
    for (const PointRun& run : sent[to]) outgoing.push_back({to, std::as_bytes(source_of(run))});
  }

  std::vector<PointRun> received;
  for (const std::vector<PointRun>& runs : ranks.all_to_all(sent))
    received.insert(received.end(), runs.begin(), runs.end());
  std::ranges::stable_sort(received, {}, &PointRun::subtree);
  std::vector<std::size_t> counts(subtrees.size());
  for (const PointRun& run : received) counts[run.subtree] += run.count;
  std::vector<MassPoint> points(std::reduce(counts.begin(), counts.end()));
  std::vector<Communicator::Incoming> incoming;
  std::span<MassPoint> rest = points;
  for (const PointRun& run : received) {
    if (run.from == ranks.place().rank) {
      std::ranges::copy(source_of(run), rest.begin());
    } else {
      incoming.push_back({run.from, std::as_writable_bytes(rest.first(run.count))});
    }
    rest = rest.subspan(run.count);
  }
  ranks.transfer(outgoing, incoming);

  rest = points;
  for (std::size_t k = 0; k < subtrees.size(); ++k) {
    subtrees[k].root->points = rest.first(counts[k]);
    rest = rest.subspan(counts[k]);
  }
  return points;
}

}  // namespace polyglow
