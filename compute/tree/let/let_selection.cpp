#include "compute/tree/let/let_selection.hpp"

#include <algorithm>

namespace polyglow {

LetSelection::LetSelection(const Device& device, const TreeFormat& format)
    : device_(device),
      select_essential_nodes_(format.build(device, "let_selection.cl"), "select_essential_nodes") {}

void LetSelection::find(const Tree& tree, const TopTree& top_tree, const Opening& opening,
                        std::size_t members) {
  const std::size_t bytes = batches(members) * tree.own_nodes() * sizeof(cl_uint2);
  bits_.reserve(device_, bytes);
  if (bytes == 0) return;
  device_.fill(bits(), cl_uint{0}, 0, bytes);
  capacity_ = std::max(capacity_, members + tree.own_nodes() / 4);
  while (!run_tasks(tree, top_tree, opening)) {
  }
}

/// Launches passes until no task is left. Returns false if a queue overflowed. The bits set so far still
/// hold, and the next try has more room.
bool LetSelection::run_tasks(const Tree& tree, const TopTree& top_tree, const Opening& opening) {
  tasks_.reserve(device_, capacity_ * sizeof(WalkTask));
  next_tasks_.reserve(device_, capacity_ * sizeof(WalkTask));
  tasks_.write(device_, top_tree.first_tasks());
  const cl_uint2 own{{static_cast<cl_uint>(tree.sorted_range().origin + tree.own_particles().first),
                      static_cast<cl_uint>(tree.own_particles().count)}};
  const Grid grid{
      std::min<std::size_t>(capacity_, device_.info().type == DeviceType::cpu ? 1024 : 1U << 18U)};

  std::vector counts{static_cast<cl_uint>(top_tree.first_tasks().size())};
  std::size_t needed = 0;
  // Several passes are launched at a time, since reading a count leaves the device idle.
  for (std::size_t run = passes_; counts.back() > 0; run = 2) {
    counts = {counts.back()};
    counts.resize(run + 1);
    counts_.write(device_, std::span<const cl_uint>(counts));
    for (std::size_t pass = 0; pass < run; ++pass) {
      device_.launch(select_essential_nodes_, grid, tree.nodes(), tree.moments(), tree.own_nodes(), own,
                     top_tree.directory(), top_tree.summaries(),
                     cl_float2{{opening.least_softening_squared, opening.softening_squared}},
                     opening.tolerance, opening.error_floors, tasks_.get(), next_tasks_.get(), capacity_,
                     counts_.get(), pass, bits());
      tasks_.swap(next_tasks_);
    }
    counts = device_.read_all<cl_uint>(counts_.get(), counts.size());
    if (const std::size_t most = std::ranges::max(counts); most > capacity_) {
      capacity_ = most * 5 / 4;
      return false;
    }
    needed += static_cast<std::size_t>(std::find(counts.begin(), counts.end() - 1, 0) - counts.begin());
  }
  passes_ = std::max<std::size_t>(needed, 1);
  return true;
}

}  // namespace polyglow
