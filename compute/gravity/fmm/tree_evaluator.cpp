#include "compute/gravity/fmm/tree_evaluator.hpp"

#include <cmath>
#include <utility>

#include "compute/gravity/fmm/tree_layout.hpp"

namespace polyglow {
namespace {

using WorkKind = LaunchScheduler::WorkKind;

/// The reference of a calibration is this many times as far from the truth as the accuracy allows. Its errors
/// add to the tree's in quadrature, so they change what is measured by well under a per cent.
constexpr double reference_error = 1.0 / 32;

Opening opening_for(const Gravity& gravity, double tolerance_scale) {
  const double wanted = gravity.accuracy * tolerance_scale;
  const double tolerance = 0.2 * wanted;
  // A source that gives this share of a target's acceleration is allowed half the error.
  constexpr double dominant_share = 1.0 / 16;
  // In a box, a source may pull thousands of times harder than the net force, and so neither dominates it nor
  // is harmless at any fixed error of its own. The limits there are those of rounding.
  const cl_float4 error_limits =
      gravity.periodic ? cl_float4{{1e-8F, 1e-8F, 0, 0}}
                       : cl_float4{{static_cast<float>(0.004 * wanted), static_cast<float>(0.1 * wanted),
                                    static_cast<float>(tolerance / dominant_share), 0}};
  // The particles' last accelerations include G, and the walk's error estimates do not.
  return {static_cast<float>(gravity.softening_squared()),
          static_cast<float>(tolerance / gravity.gravitational_constant), error_limits,
          std::max(static_cast<float>(std::pow(gravity.least_softening(), 2)), SOFTENING_FLOOR)};
}

}  // namespace

TreeEvaluator::TreeEvaluator(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      form_(form),
      format_(tree_format_for(gravity)),
      sort_(device, format_, form),
      tree_(device, format_, band_table(gravity), form),
      walk_(device, format_, form),
      row_order_(device, gravity.adaptive),
      results_(format_.build_for_particles(device, "tree_results.cl")),
      smoothing_lengths_(results_, "smoothing_lengths"),
      record_acceleration_sizes_(results_, "record_acceleration_sizes"),
      scatter_results_(results_, "scatter_results"),
      find_neighbours_(results_, "find_neighbours") {
  if (gravity.adaptive) sparse_.emplace(device, gravity, format_, tree_, form);
  if (gravity.periodic) tree_.limit_nodes(std::size_t{1} << NODE_DIGITS);
}

void TreeEvaluator::change_softenings(const Gravity& gravity) {
  gravity_ = gravity;
  tree_.set_bands(band_table(gravity));
}

Shard TreeEvaluator::load(const HostState& state, const Distribution& distribution, std::size_t self) {
  distributed_.reset();
  replica_.reset();
  essential_.reset();
  if (distribution.partition.size() == 1) return {device_, state, distribution.partition.front()};
  distributed_.emplace(device_, format_, state, distribution);
  return {device_, state, distribution.rows_of(state, self)};
}

bool TreeEvaluator::shift_borders(const Partition& partition) {
  return !distributed_ || distributed_->borders.shift(partition);
}

/// Migrates, sorts and builds. Returns nothing if all workers know that the step is abandoned, and otherwise
/// whether this one is still active.
std::optional<bool> TreeEvaluator::build(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  probed_ = false;
  // An abandoned step may have left incoming rows.
  state.keep(state.count());
  if (!distributed_) {
    const std::size_t count = state.count();
    if (shares_buffers()) state.swap_next_forces(sort_.spare_storage());
    const bool sorted = sort_.sort(state, scheduler);
    if (shares_buffers()) state.swap_next_forces(sort_.spare_storage());
    return sorted && tree_.build(state, sort_, {count, {0, count}, 0, count}, scheduler);
  }

  auto& [borders, migration, wants_replica, domain] = *distributed_;
  const auto migrated = migration.migrate(state, borders, sort_, wants_replica, exchange, scheduler);
  if (!migrated) return std::nullopt;
  domain = migrated->domain;
  const bool active = sort_.sort(state, scheduler);

  if (migrated->unanimous) {
    if (!replica_) replica_.emplace(device_, format_);
    if (!gather_replica(active, state, exchange, scheduler)) return std::nullopt;
    const std::size_t count = borders.whole_count();
    return tree_.build(replica_->keys(), {count, domain.places, 0, count}, scheduler);
  }
  if (!essential_) essential_.emplace(device_, format_, form_, gravity_.images());
  auto sorted_range = migration.add_margins(active, state, sort_, domain, borders, exchange);
  if (!sorted_range) return std::nullopt;
  sorted_range->reach = gravity_.reach;
  if (gravity_.reach > 0 && sorted_range->count >= gravity_.reach)
    throw std::length_error("its domain has too many particles for so large a system; use more workers");
  return tree_.build(state, sort_, *sorted_range, scheduler);
}

bool TreeEvaluator::gather_replica(bool active, const Shard& state, DeviceExchange& exchange,
                                   LaunchScheduler& scheduler) {
  if (!replica_->gather(active, state, sort_, distributed_->domain, distributed_->borders, tree_, exchange))
    return false;
  scheduler.count_as(WorkKind::preparing);
  return true;
}

bool TreeEvaluator::evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                             LaunchScheduler& scheduler) {
  built_ = !sparse_ || !sparse_->suits(evaluation);
  if (!built_) return sparse_->evaluate(state, evaluation.due.value(), exchange, scheduler);
  // A batch may have many steps and substeps, and the last one's walk is not yet counted.
  scheduler.count_as(WorkKind::solving);
  opening_ = opening_for(gravity_, evaluation.tolerance_scale);
  opening_.partial = evaluation.due.has_value();
  opening_.due_share = static_cast<double>(evaluation.due.value_or(state.count()) + 1) /
                       static_cast<double>(state.count() + 1);
  opening_.periodic = gravity_.periodic;
  opening_.mean_density = evaluation.mean_density;
  size_limits_ = evaluation.size_limits;
  const std::optional<bool> built = build(state, exchange, scheduler);
  if (!built) return false;
  bool active = *built;
  const Share own = tree_.own_particles();
  if (evaluation.from_scratch) {
    active = walk_roughly(active, state, exchange, scheduler);
    if (replica_ && !gather_replica(active, state, exchange, scheduler)) return false;
  }
  return walk(active, state, true, exchange, scheduler) &&
         launch_whole(scheduler, device_, "results", 100 * static_cast<double>(own.count), [&] {
           device_.launch(smoothing_lengths_, {opening_.partial ? 0 : own.count}, tree_.particles(),
                          tree_.sorted_range().count, own.first, own.count, tree_.spare_floats());
           scatter_results(state, shares_buffers() ? tree_.particles() : state.next_forces());
           if (shares_buffers()) state.swap_next_forces(tree_.particle_storage());
         });
}

void TreeEvaluator::scatter_results(const Shard& state, const cl::Buffer& forces) {
  const Share own = tree_.own_particles();
  device_.launch(scatter_results_, {state.rows()}, state.rows(), tree_.places(), own.first, own.count,
                 sorted_forces(state), tree_.spare_floats(), forces, state.next_smoothing());
}

/// The acceptance criterion needs the size of each acceleration. A walk with no limit on its error is quick,
/// and finds that to a few percent.
bool TreeEvaluator::walk_roughly(bool active, const Shard& state, DeviceExchange& exchange,
                                 LaunchScheduler& scheduler) {
  if (!walk(active, state, false, exchange, scheduler)) return false;
  const Share own = tree_.own_particles();
  device_.launch(record_acceleration_sizes_, {state.rows()}, state.rows(), tree_.places(), own.first,
                 own.count, sorted_forces(state), size_limits_, state.acceleration_sizes());
  return true;
}

std::optional<SampleForces> TreeEvaluator::find_reference(Shard& state, std::span<const cl_uint> rows,
                                                          std::span<const float> sizes,
                                                          DeviceExchange& exchange,
                                                          LaunchScheduler& scheduler) {
  if (!reference_) {
    Gravity finer = gravity_;
    finer.accuracy *= reference_error;
    reference_.emplace(device_, finer, format_, tree_, form_);
  }
  state.stand_still();
  sample_rows().set_rows(rows);
  sample_rows().mark_due(state, sizes);
  if (!reference_->evaluate(state, rows.size(), exchange, scheduler)) return std::nullopt;
  return sample_rows().read(state.next_forces(), false);
}

bool TreeEvaluator::begin_probes(Shard& state, std::span<const cl_uint> rows, DeviceExchange& exchange,
                                 LaunchScheduler& scheduler) {
  opening_ = opening_for(gravity_, 1);
  if (!build(state, exchange, scheduler).value() || !walk_roughly(true, state, exchange, scheduler) ||
      !tree_.sum_moments(sort_.keys(), state.acceleration_sizes(), true, scheduler))
    return false;
  sample_rows().set_rows(rows);
  sample_rows().find_leaves();
  return true;
}

std::optional<SampleForces> TreeEvaluator::probe(const Shard& state, double tolerance_scale,
                                                 LaunchScheduler& scheduler) {
  opening_ = opening_for(gravity_, tolerance_scale);
  if (!walk_.walk_some(walk_job(state, scheduler), sample_rows().leaves(), sample_rows().leaves_run()))
    return std::nullopt;
  return sample_rows().read(sorted_forces(state), true);
}

bool TreeEvaluator::finish_probes(Shard& state, LaunchScheduler& scheduler) {
  if (!walk_.walk_every_leaf(walk_job(state, scheduler))) return false;
  scatter_results(state, state[Column::force]);
  probed_ = true;
  return true;
}

/// Collective, even on a worker that has abandoned the step and is no longer `active`.
bool TreeEvaluator::walk(bool active, const Shard& state, bool strengths_known, DeviceExchange& exchange,
                         LaunchScheduler& scheduler) {
  if (active && essential_) essential_->top_tree.choose_summaries(tree_);
  active = active && tree_.sum_moments(replica_ ? replica_->keys() : sort_.keys(),
                                       replica_ ? replica_->acceleration_sizes() : state.acceleration_sizes(),
                                       strengths_known, scheduler);
  if (active && replica_) tree_.check_root();
  if (replica_) scheduler.count_as(WorkKind::repeated);
  const TreeWalk::Job job = walk_job(state, scheduler);
  if (!essential_) {
    active = active && walk_.walk_all(job);
    // Waiting for the moments before the walk would leave the device idle.
    if (active && !replica_) tree_.check_root();
    return active;
  }

  auto& [top_tree, essential_tree] = *essential_;
  if (!top_tree.share(active, tree_, exchange, scheduler) ||
      !essential_tree.begin(tree_, top_tree, opening_, exchange, scheduler))
    return false;
  scheduler.count_as(WorkKind::preparing);
  if (form_ == KernelForm::cpu) {
    // The cores that would hide the transfer are the ones that make it.
    essential_tree.finish(tree_, top_tree, exchange);
    return walk_.walk_all(job);
  }
  active = walk_.walk_early(job);
  scheduler.progress_transfer();
  // Walking the interior first hides the rest of the transfer, but some cells are then walked twice.
  const bool interior_first = exchange.has_open_round() && !scheduler.shares_device();
  active = active && (!interior_first || walk_.walk_interior(job));
  essential_tree.finish(tree_, top_tree, exchange);
  return active && (interior_first ? walk_.walk_boundary(job) : walk_.walk_rest(job));
}

bool TreeEvaluator::find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  if (!std::exchange(probed_, false) && !build(state, exchange, scheduler).value_or(false)) return false;
  const Share own = tree_.own_particles();
  device_.launch(find_neighbours_, {state.rows()}, state.rows(), tree_.places(), own.first, own.count,
                 tree_.particles(), tree_.sorted_range().count, state.next_forces());
  return true;
}

void TreeEvaluator::keep_own_rows(Shard& state) {
  if (!built_ || (!opening_.partial && row_order_.renew_if_due(state, tree_))) return;
  if (distributed_) distributed_->migration.keep_own_rows(state, tree_);
}

}  // namespace polyglow
