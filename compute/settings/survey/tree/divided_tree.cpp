#include "compute/settings/survey/tree/divided_tree.hpp"

#include "compute/model/large_list.hpp"
#include "compute/model/ranks/collectives.hpp"

namespace polyglow {
namespace {

/// A subtree has at most this part of a slice, which bounds how unequal the ranks' runs are.
constexpr std::size_t subtrees_in_slice = 8;

std::vector<MassPoint> points_of(const Snapshot& system) {
  std::vector<MassPoint> points;
  resize_large(points, system.particles.size());
  for_each_row(points.size(), [&, first = system.first()](std::size_t row) {
    points[row] = {system.particles[row].position, system.particles[row].mass, first + row};
  });
  return points;
}

/// Returns up to `count` points that have mass, the heaviest first.
std::vector<MassPoint> heaviest_points(const MassNode& root, std::size_t count) {
  std::vector<MassPoint> found;
  const auto is_wanted = [&](double mass) { return mass > (found.size() < count ? 0 : found.back().mass); };
  walk_nodes(
      root, root.centre, [&](const MassNode& node) { return is_wanted(node.heaviest); },
      [&](const MassPoint& point) {
        if (!is_wanted(point.mass)) return;
        found.insert(std::ranges::upper_bound(found, point.mass, std::greater(), &MassPoint::mass), point);
        if (found.size() > count) found.pop_back();
      });
  return found;
}

void join_top(MassNode& node) {
  if (node.subtree) return;
  for (MassNode& child : node.children) join_top(child);
  node.join_children();
}

/// Does what sum_below() does, but takes the value of each subtree that must be opened from `of_subtree`.
template <typename Sum, typename OfSubtree>
auto sum_top(const MassNode& node, const Sum& sum, const OfSubtree& of_subtree) {
  if (const auto whole = sum.of_whole(node)) return *whole;
  if (node.subtree) return of_subtree(*node.subtree);
  const auto first = sum_top(node.children[0], sum, of_subtree);
  return first + sum_top(node.children[1], sum, of_subtree);
}

}  // namespace

DividedTree::DividedTree(const Snapshot& system)
    : ranks_(system.ranks()), points_(points_of(system)), root_{points_} {
  const Slice slice = system.slice();
  // A system that is not cut reaches its builder in input order, and so needs no sorting.
  const bool small = slice.count() <= most_on_one_rank;
  const std::size_t limit = small || !slice.divided()
                                ? slice.count()
                                : std::max(slice.of(0).count / subtrees_in_slice, points_in_leaf);
  subtrees_ = cut_top_tree(root_, slice, limit);
  if (slice.divided()) points_ = move_to_owners(subtrees_, slice);
  for (const Subtree& subtree : subtrees_) {
    if (owns(subtree) && !subtree.spills)
      subtree.root->build(small ? LeafOrder::as_cut : LeafOrder::by_index);
  }
  if (slice.divided()) share_subtrees();
  join_top(root_);
}

/// Tells every rank the boxes, the masses and the heaviest points of the others' subtrees.
void DividedTree::share_subtrees() {
  struct Summary {
    glm::dvec3 low;
    glm::dvec3 high;
    glm::dvec3 centre;
    double mass;
    double heaviest;
    double heaviest_unlisted;
    std::size_t listed;
  };
  std::vector<Summary> summaries;
  for (const Subtree& subtree : subtrees_) {
    if (!owns(subtree)) continue;
    const MassNode& root = *subtree.root;
    std::vector<MassPoint> heavy = heaviest_points(root, points_in_leaf + 1);
    const double unlisted = heavy.size() > points_in_leaf ? heavy.back().mass : 0;
    heavy.resize(std::min(heavy.size(), points_in_leaf));
    summaries.push_back({root.low, root.high, root.centre, root.mass, root.heaviest, unlisted, heavy.size()});
    listed_.insert(listed_.end(), heavy.begin(), heavy.end());
  }
  summaries = ranks_.gather(summaries);
  listed_ = ranks_.gather(listed_);
  std::span<MassPoint> rest = listed_;
  for (std::uint32_t k = 0; k < subtrees_.size(); ++k) {
    const auto& [low, high, centre, mass, heaviest, unlisted, listed] = summaries[k];
    if (!owns(subtrees_[k]))
      *subtrees_[k].root = {rest.first(listed), low, high, centre, mass, heaviest, {}, k};
    heaviest_unlisted_.push_back(unlisted);
    rest = rest.subspan(listed);
  }
}

std::vector<std::span<const MassPoint>> DividedTree::leaves() const {
  std::vector<const MassNode*> open;
  for (const Subtree& subtree : subtrees_) {
    if (owns(subtree)) open.push_back(subtree.root);
  }
  std::vector<std::span<const MassPoint>> found;
  while (!open.empty()) {
    const MassNode& node = *open.back();
    open.pop_back();
    if (node.children.empty()) found.push_back(node.leaf_points());
    for (const MassNode& child : node.children) open.push_back(&child);
  }
  return found;
}

/// Returns the other ranks that may have better points for a search, beginning with the nearest.
template <typename Search>
std::vector<std::size_t> DividedTree::ranks_to_ask(const Search& search) const {
  std::vector<std::size_t> found;
  const auto enters = [&](const MassNode& node) {
    const double squared = node.distance_squared(search.from.position);
    if (!node.subtree) return search.wants(squared, node.heaviest);
    const Subtree& subtree = subtrees_[*node.subtree];
    if (!owns(subtree) && search.wants(squared, heaviest_unlisted_[*node.subtree]) &&
        std::ranges::find(found, subtree.owner) == found.end())
      found.push_back(subtree.owner);
    return false;
  };
  walk_nodes(root_, search.from.position, enters, [](const MassPoint& /*point*/) {});
  return found;
}

/// A search goes first to the nearest rank that could improve it. Its answer usually rules out all others,
/// and those that remain are asked together.
template <typename Search>
void DividedTree::search_all(std::vector<Search>& searches) const {
  for_each_index(searches.size(), 256, [&](std::size_t k) { search_below(root_, searches[k]); });
  if (ranks_.place().size == 1) return;
  std::vector<std::optional<std::size_t>> asked_first(searches.size());
  for (const bool first_round : {true, false}) {
    std::vector<std::vector<std::size_t>> to_ask(searches.size());
    for_each_index(searches.size(), 1024, [&](std::size_t k) {
      if (first_round || asked_first[k]) to_ask[k] = ranks_to_ask(searches[k]);
    });
    std::vector<Addressed<Search>> questions;
    std::vector<std::size_t> askers;
    for (std::size_t k = 0; k < searches.size(); ++k) {
      for (const std::size_t rank : to_ask[k]) {
        if (rank == asked_first[k]) continue;
        questions.push_back({rank, searches[k]});
        askers.push_back(k);
        if (!first_round) continue;
        asked_first[k] = rank;
        break;
      }
    }
    const std::vector<Search> answers = ask_ranks(ranks_, questions, [&](Search search) {
      search_below(root_, search);
      return search;
    });
    for (std::size_t k = 0; k < answers.size(); ++k) searches[askers[k]].merge(answers[k]);
  }
}

/// The top is walked twice: to find the subtrees to ask, and then to add their answers.
template <typename Sum>
std::vector<typename Sum::Value> DividedTree::sum_all(const std::vector<Sum>& sums) const {
  using Value = decltype(sum_below(root_, sums.front()));
  struct Question {
    Sum sum;
    std::size_t subtree;
  };
  std::vector<Addressed<Question>> questions;
  for (const Sum& sum : sums) {
    sum_top(root_, sum, [&](std::size_t subtree) {
      questions.push_back({subtrees_[subtree].owner, {sum, subtree}});
      return Value();
    });
  }
  const std::vector<Value> answers = ask_ranks(ranks_, questions, [&](const Question& question) {
    return sum_below(*subtrees_[question.subtree].root, question.sum);
  });
  std::vector<Value> values;
  values.reserve(sums.size());
  auto next = answers.begin();
  for (const Sum& sum : sums)
    values.push_back(sum_top(root_, sum, [&](std::size_t /*subtree*/) { return *next++; }));
  return values;
}

void DividedTree::search(std::vector<NearestSearch>& searches) const {
  search_all(searches);
}

void DividedTree::search(std::vector<PartnerSearch>& searches) const {
  search_all(searches);
}

std::vector<PointField> DividedTree::sum(const std::vector<FieldSum>& sums) const {
  return sum_all(sums);
}

std::vector<double> DividedTree::sum(const std::vector<MassSum>& sums) const {
  return sum_all(sums);
}

}  // namespace polyglow
