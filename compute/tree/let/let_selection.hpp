#pragma once

#include "compute/tree/let/top_tree.hpp"
#include "compute/tree/opening.hpp"

namespace polyglow {

/// Selects the nodes of this worker that each other worker's walk could open, with the kernel of
/// kernels/tree/let/let_selection.cl. The device outlives it.
class LetSelection {
 public:
  LetSelection(const Device& device, const TreeFormat& format);

  /// Makes the selection for a run with `members` workers, once the top tree is shared.
  void find(const Tree& tree, const TopTree& top_tree, const Opening& opening, std::size_t members);
  /// The selection: a uint2 for each batch of members and each own node, with a bit for each member.
  [[nodiscard]] const cl::Buffer& bits() const { return bits_.get(); }

  /// Members are taken in batches of 32, one for each bit of a word.
  static std::size_t batches(std::size_t members) { return divide_up(members, 32); }

 private:
  bool run_tasks(const Tree& tree, const TopTree& top_tree, const Opening& opening);

  const Device& device_;
  cl::Kernel select_essential_nodes_;
  GrowingBuffer bits_;
  GrowingBuffer tasks_;
  GrowingBuffer next_tasks_;
  GrowingBuffer counts_;
  std::size_t capacity_ = 0;
  std::size_t passes_ = 8;  ///< The number of passes that the last step needed.
};

}  // namespace polyglow
