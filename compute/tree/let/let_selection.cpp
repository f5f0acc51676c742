#include "compute/tree/let/let_selection.hpp"

#include <algorithm>

namespace polyglow {

LetSelection::LetSelection(const Device& device, const TreeFormat& format, KernelForm form)
    : device_(device),
      skips_covered_(form == KernelForm::cpu),
      select_essential_nodes_(
          format.build(device, "let_selection.cl", skips_covered_ ? " -D SKIP_COVERED" : ""),
          "select_essential_nodes"),
      counted_(device) {}

void LetSelection::start(const Tree& tree, const TopTree& top_tree, const Opening& opening,
                         std::size_t members) {
  tree_ = &tree;
  top_tree_ = &top_tree;
  opening_ = opening;
  const std::size_t bytes = batches(members) * tree.own_nodes() * sizeof(cl_uint2);
  bits_.reserve(device_, bytes);
  complete_ = bytes == 0;
  if (complete_) return;
  device_.fill(bits(), cl_uint{0}, 0, bytes);
  covered_.reserve(device_, skips_covered_ ? bytes / 2 : 0);
  if (skips_covered_) device_.fill(covered_.get(), cl_uint{0}, 0, bytes / 2);
  capacity_ = std::max(capacity_, top_tree.first_tasks().size() + members + tree.own_nodes() / 4);
  start_from_root();
}

void LetSelection::start_from_root() {
  tasks_.reserve(device_, capacity_ * sizeof(WalkTask));
  next_tasks_.reserve(device_, capacity_ * sizeof(WalkTask));
  tasks_.write(device_, top_tree_->first_tasks());
  passes_done_ = 0;
  enqueue_passes(top_tree_->first_tasks().size(), passes_);
}

void LetSelection::enqueue_passes(std::size_t tasks, std::size_t passes) {
  const Tree& tree = *tree_;
  const cl_uint2 own{{static_cast<cl_uint>(tree.sorted_range().origin_number() + tree.own_particles().first),
                      static_cast<cl_uint>(tree.own_particles().count)}};
  const Grid grid{
      std::min<std::size_t>(capacity_, device_.info().type == DeviceType::cpu ? 1024 : 1U << 18U)};
  std::vector<cl_uint> counts(passes + 1);
  counts.front() = static_cast<cl_uint>(tasks);
  counts_.write(device_, std::span<const cl_uint>(counts));
  for (std::size_t pass = 0; pass < passes; ++pass) {
    device_.launch(select_essential_nodes_, grid, tree.nodes(), tree.moments(), tree.own_nodes(), own,
                   top_tree_->directory(), top_tree_->summaries(),
                   cl_float2{{opening_.least_softening_squared, opening_.softening_squared}},
                   opening_.tolerance, opening_.error_limits, tasks_.get(), next_tasks_.get(), capacity_,
                   counts_.get(), pass, bits(), covered_.get());
    tasks_.swap(next_tasks_);
  }
  counted_.start(counts_.get(), counts.size());
}

bool LetSelection::complete() {
  if (complete_) return true;
  const std::vector<cl_uint> counts = counted_.values();
  if (const std::size_t most = std::ranges::max(counts); most > capacity_) {
    // Tasks were lost, but the bits that were set still hold.
    capacity_ = most * 5 / 4;
    start_from_root();
    return false;
  }
  passes_done_ += static_cast<std::size_t>(std::find(counts.begin(), counts.end() - 1, 0) - counts.begin());
  if (counts.back() > 0) {
    enqueue_passes(counts.back(), 4);
    return false;
  }
  // A pass with no tasks costs far less than a second wait.
  passes_ = std::max(passes_done_ + 1, passes_ - 1);
  return complete_ = true;
}

}  // namespace polyglow
