// How a Simulation finds forces, totals and errors between its steps.
#include <fmt/format.h>

#include "app/engine/simulation.hpp"
#include "app/engine/workers/worker_pool.hpp"
#include "compute/gravity/fmm/calibration.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

/// In input order.
std::vector<SampledParticle> Simulation::pick(std::span<const std::size_t> input_indices, bool as_drawn) {
  std::vector<SampledParticle> own;
  const std::vector wanted(input_indices.begin(), input_indices.end());
  for (const auto& part :
       pool_->ask([wanted, as_drawn](Worker& worker) { return worker.pick(wanted, as_drawn); }))
    own.insert(own.end(), part.begin(), part.end());
  std::vector<SampledParticle> all = cluster_.gather(own);
  std::sort(all.begin(), all.end(),
            [](const SampledParticle& a, const SampledParticle& b) { return a.input_index < b.input_index; });
  return all;
}

bool Simulation::find_forces(double tolerance_scale, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  const bool whole = pool_->all([tolerance_scale, stop](Worker& worker) {
    worker.set_tolerance_scale(tolerance_scale);
    return worker.find_forces(stop);
  });
  if (!whole) return false;
  const double seconds = stopwatch.seconds();
  if (seconds_per_step_ == 0) seconds_per_step_ = seconds;
  // Only the tree changes the picture: its first smoothing lengths, and who draws which particles.
  const bool tree = parameters_.solver == SolverKind::tree;
  if (tree) configuration_->frames.hold();
  kept_is_current_ = false;
  pool_->each([tree, first = !run_state_.initial_totals](Worker& worker) {
    if (!tree && !first) return worker.adopt_potentials();
    worker.adopt_forces(tree && first);
  });
  if (tree) show(glance(step()));
  rebalance(seconds, 0);
  return true;
}

/// Calibrates the tree if this step is due, whether or not anyone looks. It starts from the positions alone,
/// so an attempt that was stopped leaves no trace.
bool Simulation::settle_tree(const std::stop_token& stop) {
  if (run_state_.calibrated || (step() % calibration_steps != 0 && run_state_.initial_totals)) return true;
  std::optional<double> error;
  const Trial trial = [&](double scale) {
    return error = find_forces(scale, stop) ? sample_error(stop) : std::nullopt;
  };
  const auto scale =
      calibrate(parameters_.accuracy, run_state_.tolerance_scale, trial, configuration_->gravity.mixed());
  if (!scale) return false;
  run_state_.tolerance_scale = *scale;
  force_error_ = error;
  run_state_.calibrated = true;
  pool_->each([settled = *scale](Worker& worker) { worker.set_tolerance_scale(settled); });
  return true;
}

/// Gives the state its potentials, which the tree's steps leave there.
bool Simulation::settle_forces(const std::stop_token& stop) {
  return parameters_.solver == SolverKind::tree ? settle_tree(stop) : find_forces(1, stop);
}

/// Decides whether the state is extended, if this step is due. It needs forces, and a change at the start
/// voids those.
bool Simulation::settle_precision(const std::stop_token& stop) {
  if (step() < run_state_.precision_step || fixed_precision(configuration_->gravity).has_value() || interval_)
    return true;
  const auto parts = pool_->ask([time_step = parameters_.time_step / units_.time, stop](Worker& worker) {
    return worker.check_rounding(time_step, stop);
  });
  if (cluster_.any(std::find(parts.begin(), parts.end(), std::nullopt) != parts.end())) return false;
  std::vector<Headrooms> own;
  for (const auto& part : parts) own.push_back(*part);
  const PrecisionChoice choice = choose_precision(cluster_.gather(own), configuration_->gravity, count());
  if (choice.extended != run_state_.extended) change_precision(choice);
  run_state_.precision_step = step() + choice.steps;
  return true;
}

std::optional<Totals> Simulation::measure(const std::stop_token& stop) {
  surviving([&] {
    if (totals_ || !settle_forces(stop)) return;
    if (const bool was_extended = extended(); !run_state_.initial_totals) {
      if (!settle_precision(stop) || (extended() != was_extended && !settle_forces(stop))) return;
    }
    sum_totals();
  });
  return totals_;
}

void Simulation::sum_totals() {
  if (!parameters_.external_forces.empty()) {
    kept_is_current_ = false;
    pool_->each([now = time()](Worker& worker) { worker.measure_outside(now); });
  }
  ExactTotals sum;
  for (const ExactTotals& part : cluster_.gather(pool_->ask([](Worker& worker) { return worker.sum(); })))
    sum += part;
  const Totals totals = sum.rounded(units_);
  if (!std::isfinite(totals.energy())) {
    fail_as_not_finite(fmt::format(
        "the energy is not finite at step {}; use a smaller --dt or a larger --softening", step()));
  }
  totals_ = totals;
  if (!run_state_.initial_totals) run_state_.initial_totals = totals;
}

std::optional<double> Simulation::force_error(const std::stop_token& stop) {
  if (parameters_.solver == SolverKind::direct) return std::nullopt;
  surviving([&] {
    if (measure(stop) && !force_error_) force_error_ = sample_error(stop);
  });
  return totals_ ? force_error_ : std::nullopt;
}

std::optional<double> Simulation::sample_error(const std::stop_token& stop) {
  const std::vector<SampledParticle> samples = pick(spread_indices(count(), 2048));
  const auto parts = pool_->ask([samples, stop](Worker& worker) { return worker.pulls(samples, stop); });
  if (cluster_.any(std::find(parts.begin(), parts.end(), std::nullopt) != parts.end())) return std::nullopt;
  ExactPulls own(parts.front()->size());
  for (const auto& part : parts) add_pulls(own, *part);
  ExactPulls all(own.size());
  add_pulls(all, cluster_.gather(own));
  return quantile(force_errors(samples, all, configuration_->gravity), 0.99);
}

}  // namespace polyglow
