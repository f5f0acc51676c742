#pragma once

#include "compute/model/snapshot.hpp"
#include "compute/settings/survey/tree/queries.hpp"
#include "compute/settings/survey/tree/top_tree.hpp"

namespace polyglow {

/// The k-d tree of all particles of a system, each of whose points has its particle's input index. Every rank
/// has the top, and builds a consecutive run of the subtrees below it. The tree and the answers to all
/// queries are the same on any number of ranks.
///
/// The constructor and the queries are collective. Each rank passes queries of its own, which may be none.
class DividedTree {
 public:
  /// The root rank has the whole tree of a system up to this size.
  static constexpr std::size_t most_on_one_rank = 65536;

  explicit DividedTree(const Snapshot& system);
  DividedTree(const DividedTree&) = delete;
  DividedTree& operator=(const DividedTree&) = delete;

  /// Returns this rank's points, which follow those of the rank before it in the order of the tree.
  [[nodiscard]] std::span<const MassPoint> points() const { return points_; }
  /// Returns the points of each of this rank's leaves, as MassNode::leaf_points() gives them.
  [[nodiscard]] std::vector<std::span<const MassPoint>> leaves() const;
  [[nodiscard]] double mass() const { return root_.mass; }
  [[nodiscard]] double heaviest() const { return root_.heaviest; }

  /// These complete the searches.
  void search(std::vector<NearestSearch>& searches) const;
  void search(std::vector<PartnerSearch>& searches) const;
  [[nodiscard]] std::vector<PointField> sum(const std::vector<FieldSum>& sums) const;
  [[nodiscard]] std::vector<double> sum(const std::vector<MassSum>& sums) const;

 private:
  [[nodiscard]] bool owns(const Subtree& subtree) const { return subtree.owner == ranks_.place().rank; }
  void share_subtrees();
  template <typename Search>
  [[nodiscard]] std::vector<std::size_t> ranks_to_ask(const Search& search) const;
  template <typename Search>
  void search_all(std::vector<Search>& searches) const;
  template <typename Sum>
  [[nodiscard]] std::vector<typename Sum::Value> sum_all(const std::vector<Sum>& sums) const;

  Communicator& ranks_;
  std::vector<MassPoint> points_;
  MassNode root_;
  std::vector<Subtree> subtrees_;
  /// The heaviest points of every subtree. Here another rank's subtree is a leaf with only those, so that the
  /// particles around a few bodies find their partners with no message.
  std::vector<MassPoint> listed_;
  std::vector<double> heaviest_unlisted_;  ///< It has an entry for each subtree.
};

/// Returns the point of the particle in that row of this rank's slice.
inline MassPoint point_of(const Snapshot& system, std::size_t row) {
  return {system.particles[row].position, system.particles[row].mass, system.first() + row};
}

}  // namespace polyglow
