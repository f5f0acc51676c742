// How a Simulation finds forces, totals and errors between its steps.
#include <fmt/format.h>

#include "app/engine/crew.hpp"
#include "app/engine/simulation.hpp"
#include "compute/gravity/calibration.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

/// In input order.
std::vector<Specimen> Simulation::pick(std::span<const std::size_t> input_indices, bool as_drawn) {
  std::vector<Specimen> own;
  const std::vector wanted(input_indices.begin(), input_indices.end());
  for (const auto& part :
       crew_->ask([wanted, as_drawn](Worker& worker) { return worker.pick(wanted, as_drawn); }))
    own.insert(own.end(), part.begin(), part.end());
  std::vector<Specimen> all = cluster_.gather(own);
  std::sort(all.begin(), all.end(),
            [](const Specimen& a, const Specimen& b) { return a.input_index < b.input_index; });
  return all;
}

bool Simulation::find_forces(double tolerance_scale, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  const bool whole = crew_->all([tolerance_scale, stop](Worker& worker) {
    worker.set_tolerance_scale(tolerance_scale);
    return worker.find_forces(stop);
  });
  if (!whole) return false;
  const double seconds = stopwatch.seconds();
  if (seconds_per_step_ == 0) seconds_per_step_ = seconds;
  // Only the tree changes the picture: its first smoothing lengths, and who draws which particles.
  const bool tree = parameters_.solver == SolverKind::tree;
  if (tree) workplace_->frames.hold();
  kept_is_current_ = false;
  crew_->each([tree, first = !course_.initial_totals](Worker& worker) {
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
  if (course_.calibrated || (step() % calibration_steps != 0 && course_.initial_totals)) return true;
  std::optional<double> error;
  const Trial trial = [&](double scale) {
    return error = find_forces(scale, stop) ? sample_error(stop) : std::nullopt;
  };
  const auto scale =
      calibrate(parameters_.accuracy, course_.tolerance_scale, trial, workplace_->gravity.mixed());
  if (!scale) return false;
  course_.tolerance_scale = *scale;
  force_error_ = error;
  course_.calibrated = true;
  crew_->each([settled = *scale](Worker& worker) { worker.set_tolerance_scale(settled); });
  return true;
}

/// Gives the state its potentials, which the tree's steps leave there.
bool Simulation::settle_forces(const std::stop_token& stop) {
  return parameters_.solver == SolverKind::tree ? settle_tree(stop) : find_forces(1, stop);
}

/// Decides whether the state is extended, if this step is due. It needs forces, and a change at the start
/// voids those.
bool Simulation::settle_precision(const std::stop_token& stop) {
  if (step() < course_.precision_step || fixed_precision(workplace_->gravity).has_value() || passage_)
    return true;
  const auto parts = crew_->ask([time_step = parameters_.time_step / units_.time, stop](Worker& worker) {
    return worker.check_rounding(time_step, stop);
  });
  if (cluster_.any(std::find(parts.begin(), parts.end(), std::nullopt) != parts.end())) return false;
  std::vector<Headrooms> own;
  for (const auto& part : parts) own.push_back(*part);
  const PrecisionChoice choice = choose_precision(cluster_.gather(own), workplace_->gravity, count());
  if (choice.extended != course_.extended) change_precision(choice);
  course_.precision_step = step() + choice.steps;
  return true;
}

std::optional<Totals> Simulation::measure(const std::stop_token& stop) {
  surviving([&] {
    if (totals_ || !settle_forces(stop)) return;
    if (const bool was_extended = extended(); !course_.initial_totals) {
      if (!settle_precision(stop) || (extended() != was_extended && !settle_forces(stop))) return;
    }
    sum_totals();
  });
  return totals_;
}

void Simulation::sum_totals() {
  if (!parameters_.surroundings.empty()) {
    kept_is_current_ = false;
    crew_->each([now = time()](Worker& worker) { worker.measure_outside(now); });
  }
  ExactTotals sum;
  for (const ExactTotals& part : cluster_.gather(crew_->ask([](Worker& worker) { return worker.sum(); })))
    sum += part;
  const Totals totals = sum.rounded(units_);
  if (!std::isfinite(totals.energy())) {
    fail_as_not_finite(fmt::format(
        "the energy is not finite at step {}; use a smaller --dt or a larger --softening", step()));
  }
  totals_ = totals;
  if (!course_.initial_totals) course_.initial_totals = totals;
}

std::optional<double> Simulation::force_error(const std::stop_token& stop) {
  if (parameters_.solver == SolverKind::direct) return std::nullopt;
  surviving([&] {
    if (measure(stop) && !force_error_) force_error_ = sample_error(stop);
  });
  return totals_ ? force_error_ : std::nullopt;
}

std::optional<double> Simulation::sample_error(const std::stop_token& stop) {
  const std::vector<Specimen> specimens = pick(spread_indices(count(), 2048));
  const auto parts = crew_->ask([specimens, stop](Worker& worker) { return worker.pulls(specimens, stop); });
  if (cluster_.any(std::find(parts.begin(), parts.end(), std::nullopt) != parts.end())) return std::nullopt;
  ExactPulls own(parts.front()->size());
  for (const auto& part : parts) add_pulls(own, *part);
  ExactPulls all(own.size());
  add_pulls(all, cluster_.gather(own));
  return quantile(force_errors(specimens, all, workplace_->gravity), 0.99);
}

}  // namespace polyglow
