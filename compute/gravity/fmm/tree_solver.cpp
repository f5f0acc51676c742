#include "compute/gravity/fmm/tree_solver.hpp"

#include <cmath>

#include "compute/gravity/fmm/tree_layout.hpp"

namespace polyglow {
namespace {

Opening opening_for(const Gravity& gravity, double tolerance_scale) {
  const double wanted = gravity.accuracy * tolerance_scale;
  // Strengths include G, and the walk's estimates do not.
  return {static_cast<float>(gravity.softening_squared()),
          static_cast<float>(0.2 * wanted / gravity.gravitational_constant),
          {{static_cast<float>(0.004 * wanted), static_cast<float>(0.1 * wanted)}},
          std::max(static_cast<float>(std::pow(gravity.least_softening(), 2)), SOFTENING_FLOOR)};
}

}  // namespace

std::size_t TreeSolver::scratch_bytes(std::size_t count, std::size_t own, double accuracy,
                                      const TreeFormat& format) {
  // Keys twice, sorted particles, places, leaf numbers and split ranks; a node for every nine; and lists.
  const std::size_t particle = format.particle_quads() * sizeof(Quad);
  const std::size_t arrays = 2 * format.key_quads() * sizeof(Quad) + particle + 4 + 4 + 2;
  const std::size_t nodes = (NODE_BYTES + format.record_quads() * sizeof(Quad)) / 9;
  const auto near_lists = static_cast<std::size_t>(format.plain() ? 0 : 40 * std::pow(1e-3 / accuracy, 0.2));
  const std::size_t alone = own * (arrays + nodes + 8 + format.bands() + near_lists) * 17 / 16;
  if (own == 0 || own == count) return alone;
  // The essential particles lie within some leaves' widths of the domain's surface. They are in the outbox,
  // the inbox and the tree. Growing the tree needs room for a second copy of its moments, and moving a border
  // for rows on their way.
  const double surface = std::pow(static_cast<double>(own), 2.0 / 3) * std::pow(1e-3 / accuracy, 0.15);
  const std::size_t essential = std::min(static_cast<std::size_t>(100 * surface), count - own);
  return alone + own * (nodes + 24) + 3 * essential * (particle + nodes) + count / 8;
}

std::size_t TreeSolver::largest_buffer(std::size_t own, const TreeFormat& format) {
  return own * std::max(format.record_quads() * sizeof(Quad) / 9, format.particle_quads() * sizeof(Quad)) *
         9 / 8;
}

TreeSolver::TreeSolver(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      format_(tree_format_for(gravity)),
      sort_(device, format_, form),
      tree_(device, format_, band_table(gravity)),
      walk_(device, format_, form),
      results_(format_.build_for_particles(device, "tree_results.cl")),
      smoothing_lengths_(results_, "smoothing_lengths"),
      record_strengths_(results_, "record_strengths"),
      deliver_(results_, "deliver"),
      find_neighbours_(results_, "find_neighbours") {
  if (gravity.adaptive) sparse_.emplace(device, gravity, form);
}

Shard TreeSolver::load(const HostState& state, const Partition& partition, std::size_t self) {
  frontier_.reset();
  if (partition.size() == 1) return {device_, state, partition.front()};
  return frontier_.emplace(device_, format_).migration.load(state, partition, self);
}

bool TreeSolver::aim(const Partition& partition) {
  return !frontier_ || frontier_->migration.aim(partition);
}

std::optional<SortedRange> TreeSolver::sort(Shard& state, DeviceExchange& exchange,
                                            LaunchScheduler& scheduler) {
  // An abandoned step may have left guests.
  state.keep(state.count());
  if (frontier_ && !frontier_->migration.migrate(state, sort_, exchange, scheduler)) return std::nullopt;
  const bool going = sort_.sort(state, scheduler);
  if (frontier_) return frontier_->migration.add_margins(going, state, sort_, exchange);
  return going ? std::optional(SortedRange{state.count(), {0, state.count()}, 0, state.count()})
               : std::nullopt;
}

bool TreeSolver::evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                          LaunchScheduler& scheduler) {
  built_ = !evaluation.due || evaluation.all_due > SparseSum::most_targets;
  if (!built_) {
    state.keep(state.count());
    return sparse_->evaluate(state, evaluation, exchange, scheduler);
  }
  opening_ = opening_for(gravity_, evaluation.tolerance_scale);
  opening_.partial = evaluation.due.has_value();
  const std::optional<SortedRange> sorted_range = sort(state, exchange, scheduler);
  if (!sorted_range) return false;
  bool going = tree_.build(state, sort_, *sorted_range, scheduler);
  const Share own = tree_.own_particles();
  if (evaluation.afresh) {
    // With no limit on its error, the walk is quick and good to a few percent.
    going = walk(going, state, false, exchange, scheduler);
    if (going)
      device_.launch(record_strengths_, {own.count}, sort_.keys(), sorted_forces(), own.first, own.count,
                     state.strengths());
  }
  return walk(going, state, true, exchange, scheduler) &&
         launch_whole(scheduler, device_, "results", 100 * static_cast<double>(own.count), [&] {
           device_.launch(smoothing_lengths_, {opening_.partial ? 0 : sorted_range->count}, tree_.particles(),
                          sorted_range->count, tree_.spare_floats());
           device_.launch(deliver_, {state.rows()}, state.rows(), tree_.places(), own.first, own.count,
                          sorted_forces(), tree_.spare_floats(), state.next_forces(), state.next_smoothing());
         });
}

/// Collective, even for a worker that is not going on.
bool TreeSolver::walk(bool going, const Shard& state, bool strengths_known, DeviceExchange& exchange,
                      LaunchScheduler& scheduler) {
  going = going && tree_.sum_moments(state, sort_, strengths_known, scheduler);
  const TreeWalk::Job job{tree_, opening_, static_cast<float>(gravity_.gravitational_constant),
                          sorted_forces(), scheduler};
  if (!frontier_) return going && walk_.walk_all(job);

  auto& [migration, top_tree, essentials] = *frontier_;
  if (!top_tree.share(going, tree_, exchange, scheduler) ||
      !essentials.begin(tree_, top_tree, opening_, exchange, scheduler))
    return false;
  scheduler.prepared();
  going = walk_.walk_interior(job);
  scheduler.carry();
  essentials.finish(tree_, exchange);
  return going && walk_.walk_boundary(job);
}

bool TreeSolver::find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  const std::optional<SortedRange> sorted_range = sort(state, exchange, scheduler);
  if (!sorted_range || !tree_.build(state, sort_, *sorted_range, scheduler)) return false;
  const Share own = tree_.own_particles();
  device_.launch(find_neighbours_, {state.rows()}, state.rows(), tree_.places(), own.first, own.count,
                 tree_.particles(), sorted_range->count, state.next_forces());
  return true;
}

void TreeSolver::settle(Shard& state) {
  if (frontier_ && built_) frontier_->migration.settle(state, tree_);
}

}  // namespace polyglow
