#pragma once

#include "compute/tree/let/top_tree.hpp"
#include "compute/tree/opening.hpp"

namespace polyglow {

/// Finds which of a worker's nodes each other worker could open, as in kernels/tree/let/let_selection.cl. The
/// device outlives it.
class LetSelection {
 public:
  LetSelection(const Device& device, const TreeFormat& format);

  void find(const Tree& tree, const TopTree& top_tree, const Opening& opening, std::size_t members);
  /// A uint2 for each batch and node.
  [[nodiscard]] const cl::Buffer& bits() const { return bits_.get(); }

  /// A word has a bit for each member of a batch.
  static std::size_t batches(std::size_t members) { return divide_up(members, 32); }

 private:
  bool follow_meetings(const Tree& tree, const TopTree& top_tree, const Opening& opening);

  const Device& device_;
  cl::Kernel find_demands_;
  GrowingBuffer bits_;
  GrowingBuffer meetings_;
  GrowingBuffer next_meetings_;
  GrowingBuffer counts_;
  std::size_t capacity_ = 0;
  std::size_t passes_ = 8;  ///< As many as the last step needed.
};

}  // namespace polyglow
