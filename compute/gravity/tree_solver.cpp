#include "compute/gravity/tree_solver.hpp"

#include <cmath>

#include "compute/gravity/expansion_tables.hpp"

namespace polyglow {
namespace {

float softening_squared(const Gravity& gravity) {
  return std::max(static_cast<float>(gravity.softening * gravity.softening), SOFTENING_FLOOR);
}

/// The fastest for each accuracy, as measured on a GPU and a CPU.
int order_for(double accuracy) {
  if (accuracy > 3e-3) return 4;
  return accuracy > 2e-4 ? 5 : 6;
}

}  // namespace

std::size_t TreeSolver::bytes_per_source(double accuracy) {
  // Keys twice, sorted particles, places, leaf numbers and split ranks; a node for every nine; and lists.
  constexpr std::size_t arrays = 3 * 16 + 4 + 4 + 2;
  const std::size_t nodes = (NODE_BYTES + expansion_bytes(order_for(accuracy))) / 9;
  return (arrays + nodes + 8) * 17 / 16;
}

TreeSolver::TreeSolver(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      order_(order_for(gravity.accuracy)),
      group_size_(form == KernelForm::gpu ? LEAF_SIZE : 1),
      tree_(device, order_),
      walk_(device.build(form == KernelForm::gpu ? "walk_gpu.cl" : "walk_cpu.cl", Precision::fp32, {},
                         expansion_tables(order_))),
      walk_cells_(walk_, "walk_cells"),
      walk_leaves_(walk_, "walk_leaves"),
      results_(device.build("tree_results.cl", Precision::fp32)),
      smoothing_lengths_(results_, "smoothing_lengths"),
      record_strengths_(results_, "record_strengths"),
      deliver_(results_, "deliver"),
      chunks_used_(device.allocate(sizeof(cl_uint))) {
  // A cell costs very roughly as much as this many interactions.
  const double cells_per_second = device.info().nominal_rate / 200'000;
  pacers_.emplace_back("leaves", cells_per_second);
  pacers_.resize(TIERS, {"cells", cells_per_second});
}

bool TreeSolver::evaluate(const ForceRequest& request, Interlude& interlude) {
  const std::size_t count = request.source_count;
  aim_ = gravity_.accuracy * request.tolerance_scale;
  const bool idle = request.part.count == 0;
  bool going = !idle && tree_.build(request.sources, count, request.part, interlude);
  // Another worker may be waiting for this one's rows, even if they are of no use.
  const auto walk_and_gather = [&](bool strengths_known) {
    going = going && walk(request, strengths_known, interlude);
    interlude.all_gather(going ? sorted_forces() : cl::Buffer(), sizeof(cl_float4));
  };

  if (!request.strengths_known) {
    // With no limit on its error, the walk is quick and good to a few percent.
    walk_and_gather(false);
    if (going)
      device_.launch(record_strengths_, {count}, tree_.keys(), sorted_forces(), count, request.strengths);
  }
  walk_and_gather(true);
  if (!going) return idle;
  return launch_whole(interlude, device_, "results", 100 * static_cast<double>(count), [&] {
    device_.launch(smoothing_lengths_, {count}, tree_.particles(), count, tree_.spare_floats());
    device_.launch(deliver_, {request.target_count}, request.targets, request.target_count, tree_.places(),
                   sorted_forces(), tree_.spare_floats(), request.forces, request.smoothing);
  });
}

template <typename... Arguments>
void TreeSolver::enqueue_walk(cl::Kernel& kernel, std::size_t first, std::size_t count,
                              const Arguments&... arguments) {
  // Strengths include G, and the walk's estimates do not.
  const auto tolerance = static_cast<float>(0.2 * aim_ / gravity_.gravitational_constant);
  const auto angle_for = [&](double part) { return static_cast<float>(std::pow(part * aim_, 1.0 / order_)); };
  const cl_float2 safe_angles{{angle_for(0.004), angle_for(0.1)}};
  device_.launch(kernel, {.width = count * group_size_, .group = group_size_}, tree_.nodes(), tree_.moments(),
                 locals_.get(), heads_.get(), entries_.get(), links_.get(), softening_squared(gravity_),
                 tolerance, safe_angles, first, count, arguments...);
  device_.queue().flush();
}

bool TreeSolver::walk(const ForceRequest& request, bool strengths_known, Interlude& interlude) {
  if (!tree_.sum_moments(request.strengths, strengths_known, interlude) ||
      !walk_cells(request.part, interlude))
    return false;
  const Share leaves = tree_.wanted_leaves();
  return pacers_.front().run(
      interlude, {.items = leaves.count, .granule = 256}, [&](std::size_t first, std::size_t count) {
        enqueue_walk(walk_leaves_, leaves.first + first, count, tree_.particles(),
                     static_cast<float>(gravity_.gravitational_constant), sorted_forces());
      });
}

bool TreeSolver::walk_cells(Share part, Interlude& interlude) {
  locals_.reserve(device_, tree_.slot_count() * expansion_bytes(order_));
  heads_.reserve(device_, tree_.slot_count() * sizeof(cl_uint2));
  chunk_capacity_ = std::max(chunk_capacity_, 4 * tree_.slot_count());
  while (true) {
    entries_.reserve(device_, chunk_capacity_ * LIST_CHUNK * sizeof(cl_uint));
    links_.reserve(device_, chunk_capacity_ * sizeof(cl_uint));
    device_.queue().enqueueFillBuffer(chunks_used_, cl_uint{0}, 0, sizeof(cl_uint));
    for (std::size_t tier = TIERS - 1; tier > 0; --tier) {
      const Share slots = tree_.slots(tier);
      const auto enqueue = [&](std::size_t first, std::size_t count) {
        enqueue_walk(walk_cells_, slots.first + first, count, tree_.cells(), part.first, part.end(),
                     chunks_used_, chunk_capacity_);
      };
      if (!pacers_[tier].run(interlude, {.items = slots.count, .granule = 256}, enqueue)) return false;
    }
    const std::size_t used = device_.read<cl_uint>(chunks_used_, 0);
    if (used <= chunk_capacity_) return true;
    // Lists were cut short, so the walk is void, and the count may be too low as well.
    chunk_capacity_ = std::min(used, 2 * chunk_capacity_) * 5 / 4;
  }
}

}  // namespace polyglow
