#pragma once

#include "compute/tree/let/top_tree.hpp"
#include "compute/tree/opening.hpp"

namespace polyglow {

/// Selects the nodes of this worker that each other worker's walk could open, with the kernel of
/// kernels/tree/let/let_selection.cl. The device outlives it.
class LetSelection {
 public:
  LetSelection(const Device& device, const TreeFormat& format, KernelForm form);

  /// Enqueues the selection for a run with `members` workers, once the top tree is shared. It takes about as
  /// many passes, and as much room, as the last one needed. All that it is given must last until complete().
  void start(const Tree& tree, const TopTree& top_tree, const Opening& opening, std::size_t members);
  /// Waits for those passes, and returns whether they sufficed. If not, it enqueues more, and must be asked
  /// again.
  bool complete();

  /// The selection: a uint2 for each batch of members and each own node, with a bit for each member.
  [[nodiscard]] const cl::Buffer& bits() const { return bits_.get(); }

  /// Members are taken in batches of 32, one for each bit of a word.
  static std::size_t batches(std::size_t members) { return divide_up(members, 32); }

 private:
  void start_from_root();
  void enqueue_passes(std::size_t tasks, std::size_t passes);

  const Device& device_;
  /// A CPU takes its tasks one after another, so later ones can skip what earlier ones have selected.
  bool skips_covered_;
  cl::Kernel select_essential_nodes_;
  GrowingBuffer bits_;
  GrowingBuffer covered_;
  GrowingBuffer tasks_;
  GrowingBuffer next_tasks_;
  GrowingBuffer counts_;
  Readback<cl_uint> counted_;
  const Tree* tree_ = nullptr;
  const TopTree* top_tree_ = nullptr;
  Opening opening_;
  bool complete_ = true;
  std::size_t passes_done_ = 0;  ///< The passes of this selection that have had tasks.
  std::size_t capacity_ = 0;
  std::size_t passes_ = 16;  ///< The number of passes with which a selection starts.
};

}  // namespace polyglow
