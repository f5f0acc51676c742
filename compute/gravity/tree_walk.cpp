#include "compute/gravity/tree_walk.hpp"

#include "compute/gravity/expansion_tables.hpp"

namespace polyglow {

TreeWalk::TreeWalk(const Device& device, int order, KernelForm form)
    : device_(device),
      group_size_(form == KernelForm::gpu ? LEAF_SIZE : 1),
      walk_(device.build(form == KernelForm::gpu ? "walk_gpu.cl" : "walk_cpu.cl", Precision::fp32, {},
                         expansion_tables(order))),
      walk_cells_(walk_, "walk_cells"),
      walk_leaves_(walk_, "walk_leaves"),
      chunks_used_(device.allocate(sizeof(cl_uint))),
      sorting_(device.build("inland.cl", Precision::fp32)),
      find_inland_lists_(sorting_, "find_inland_lists"),
      mark_inland_cells_(sorting_, "mark_inland_cells"),
      order_cells_(sorting_, "order_cells"),
      prefix_sum_(device) {
  // A cell costs very roughly as much as this many interactions.
  const double cells_per_second = device.info().nominal_rate / 200'000;
  pacers_.emplace_back("leaves", cells_per_second);
  pacers_.resize(TIERS, {"cells", cells_per_second});
}

bool TreeWalk::walk_all(const Job& job) {
  return walk_late(job, {&job.tree.cells(), {job.tree.cells_of(0), job.tree.cells_of(1)}}, false);
}

bool TreeWalk::walk_inland(const Job& job) {
  const double cost = 300 * static_cast<double>(job.tree.own_nodes());
  return walk_cells(job, {&job.tree.cells()}, false) &&
         launch_whole(job.interlude, device_, "inland", cost, [&] { find_inland(job.tree); }) &&
         walk_late(job, inland_, true);
}

bool TreeWalk::walk_coast(const Job& job) {
  return walk_late(job, coast_, true);
}

bool TreeWalk::walk_late(const Job& job, const LateCells& late, bool early_done) {
  return walk_cells(job, late, early_done) && walk_tier(job, 0, *late.list, late.tiers[0]);
}

bool TreeWalk::walk_cells(const Job& job, const LateCells& late, bool early_done) {
  const Tree& tree = job.tree;
  for (;; early_done = false) {
    if (!early_done) {
      chunk_capacity_ = std::max(chunk_capacity_, 4 * tree.slot_count());
      locals_.reserve(device_, tree.slot_count() * tree.moment_quads() * sizeof(Quad));
      heads_.reserve(device_, tree.slot_count() * sizeof(cl_uint2));
      entries_.reserve(device_, chunk_capacity_ * LIST_CHUNK * sizeof(cl_uint));
      links_.reserve(device_, chunk_capacity_ * sizeof(cl_uint));
      device_.queue().enqueueFillBuffer(chunks_used_, cl_uint{0}, 0, sizeof(cl_uint));
      for (std::size_t tier = TIERS - 1; tier >= EARLY_TIER; --tier) {
        if (!walk_tier(job, tier, tree.cells(), tree.cells_of(tier))) return false;
      }
    }
    if (!walk_tier(job, 1, *late.list, late.tiers[1])) return false;
    const std::size_t used = device_.read<cl_uint>(chunks_used_, 0);
    if (used <= chunk_capacity_) return true;
    // Lists were cut short, so the walk is void, and the count may be too low as well.
    chunk_capacity_ = std::min(used, 2 * chunk_capacity_) * 5 / 4;
  }
}

bool TreeWalk::walk_tier(const Job& job, std::size_t tier, const cl::Buffer& list, Share run) {
  const Tree& tree = job.tree;
  return pacers_[tier].run(
      job.interlude, {.items = run.count, .granule = 256}, [&](std::size_t first, std::size_t count) {
        const auto launch = [&](cl::Kernel& kernel, const auto&... arguments) {
          device_.launch(kernel, {.width = count * group_size_, .group = group_size_}, tree.nodes(),
                         tree.moments(), locals_.get(), heads_.get(), entries_.get(), links_.get(),
                         job.opening.softening_squared, job.opening.tolerance, job.opening.safe_angles, list,
                         run.first + first, arguments...);
        };
        if (tier == 0) {
          launch(walk_leaves_, tree.particles(), job.gravitational_constant, job.forces);
        } else {
          launch(walk_cells_, chunks_used_, chunk_capacity_);
        }
        device_.queue().flush();
      });
}

void TreeWalk::find_inland(const Tree& tree) {
  const std::size_t leaves = tree.cells_of(0).count;
  const std::size_t count = tree.cells_of(1).end();
  const std::size_t first_slot = count - leaves;
  const std::size_t early = tree.slot_count() - first_slot;
  const cl::Buffer& lists = inland_lists_.reserve(device_, early * sizeof(cl_uint));
  const cl::Buffer& marks = marks_.reserve(device_, PrefixSum::bytes(count));
  const cl::Buffer& ordered = ordered_.reserve(device_, count * sizeof(cl_uint));
  inland_ = coast_ = {&ordered};
  if (count == 0) return;
  device_.launch(find_inland_lists_, {early}, heads_.get(), entries_.get(), links_.get(), first_slot, early,
                 tree.own_nodes(), lists);
  device_.launch(mark_inland_cells_, {count}, tree.nodes(), tree.cells(), count, first_slot, lists, marks);
  prefix_sum_.enqueue(marks, count);
  device_.launch(order_cells_, {count}, tree.cells(), count, marks, ordered);

  const std::size_t inland_leaves = device_.read<cl_uint>(marks, (leaves - 1) * sizeof(cl_uint));
  const std::size_t inland = device_.read<cl_uint>(marks, (count - 1) * sizeof(cl_uint));
  inland_.tiers = {Share{0, inland_leaves}, Share{inland_leaves, inland - inland_leaves}};
  const Share coastal_leaves{inland, leaves - inland_leaves};
  coast_.tiers = {coastal_leaves, Share{coastal_leaves.end(), count - coastal_leaves.end()}};
}

}  // namespace polyglow
