#include "app/engine/run/force_control.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/engine/failure.hpp"
#include "app/engine/queries/force_error.hpp"
#include "app/engine/queries/queries.hpp"
#include "app/engine/run/load_balancing.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {

std::uint64_t ForceControl::prepare_for_steps(const std::stop_token& stop) {
  // The first kick needs the forces at the start.
  if ((!state_.run.initial_totals && !totals(stop)) || !calibrate_if_due(stop) ||
      !choose_precision_if_due(stop) || !change_softenings_if_due(stop))
    return 0;
  // A box's typical acceleration and its softenings may change after any step.
  const Gravity& gravity = state_.physics().gravity;
  if (gravity.periodic && traits_of(gravity.solver).approximate) {
    box_.follow_accelerations();
    return 1;
  }
  if (gravity.comoving && state_.parameters().softening_redshift > -1) return 1;
  const std::uint64_t step = state_.step();
  std::uint64_t steps = state_.run.precision_step > step ? state_.run.precision_step - step : UINT64_MAX;
  if (const auto interval = state_.physics().solver().calibration_interval(state_.physics().gravity))
    steps = std::min(steps, *interval - step % *interval);
  return steps;
}

/// Finds the forces at the present positions, from those alone.
bool ForceControl::find_forces(double tolerance_scale, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  if (!workers_.pool().all([tolerance_scale, stop](Worker& worker) {
        return worker.forces().evaluate(tolerance_scale, stop);
      }))
    return false;
  if (state_.statistics.seconds_per_step == 0) state_.statistics.seconds_per_step = stopwatch.seconds();

  const SolverTraits& solver = traits_of(state_.parameters().solver);
  const bool first = !state_.run.initial_totals;
  // The picture changes with the first smoothing lengths, and with who draws which particles.
  const bool changes_picture = solver.smoothing_lengths || solver.migrates;
  if (changes_picture) publisher_.hold();
  state_.mark_changed();
  // An exact solver's accelerations are already in the state, unless no step has been taken.
  workers_.pool().each(
      [whole = first || solver.approximate, smoothing = first && solver.smoothing_lengths](Worker& worker) {
        if (!whole) return worker.forces().adopt_potentials();
        worker.forces().adopt_forces(smoothing);
        if (smoothing) worker.drawing().use_shard_smoothing();
      });
  if (changes_picture) publisher_.publish(state_.instant());
  discard_work_times(workers_);
  return true;
}

bool ForceControl::calibrate_if_due(const std::stop_token& stop) {
  const Physics& physics = state_.physics();
  const auto interval = physics.solver().calibration_interval(state_.physics().gravity);
  if (!interval || state_.run.calibrated || (state_.step() % *interval != 0 && state_.run.initial_totals))
    return true;

  std::optional<double> error;
  const auto reference = ForceErrorSample::quickest_for(physics);
  ForceErrorSample sample(workers_, physics, reference);
  const auto last = state_.run.initial_totals ? std::optional(state_.run.tolerance_scale) : std::nullopt;
  const auto forces_at = [&](double tried) { return find_forces(tried, stop); };
  const auto scale = physics.gravity.periodic
                         ? box_.calibrate(sample, last, forces_at, stop)
                         : physics.solver().calibrate(physics.gravity, last, [&](double tried) {
                             return error = forces_at(tried) ? sample.measure(stop) : std::nullopt;
                           });
  if (!scale) return false;
  state_.run.tolerance_scale = *scale;
  if (physics.gravity.periodic && box_.change_order_if_due()) return calibrate_if_due(stop);
  state_.run.calibrated = true;
  // The error that is reported is always that against direct sums.
  state_.measured.force_error = reference == ForceErrorSample::Reference::direct ? error : std::nullopt;
  discard_work_times(workers_);
  return true;
}

/// Makes sure that the state has the potentials of the present positions.
bool ForceControl::find_potentials(const std::stop_token& stop) {
  if (!state_.run.initial_totals) box_.follow_softenings();
  if (!calibrate_if_due(stop)) return false;
  const bool from_step =
      state_.run.initial_totals && traits_of(state_.parameters().solver).potentials_from_steps;
  return state_.run.calibrated || from_step || find_forces(state_.run.tolerance_scale, stop);
}

/// Follows the softenings in the course of a run. The energy that this changes does not count as an error.
bool ForceControl::change_softenings_if_due(const std::stop_token& stop) {
  if (!box_.softenings_are_due()) return true;
  const std::optional<Totals> before = totals(stop);
  if (!before) return false;
  // From here on a stop would leave forces that do not suit the softenings.
  box_.follow_softenings();
  find_forces(state_.run.tolerance_scale, {});
  state_.measured = {};
  state_.run.errors.cosmic_energy.balance -=
      state_.scale_factor() * (totals({}).value().potential - before->potential);
  return true;
}

/// Decides whether the state has residues. That needs forces, and a change before the first step discards
/// them.
bool ForceControl::choose_precision_if_due(const std::stop_token& stop) {
  if (state_.step() < state_.run.precision_step || fixed_precision(state_.physics()).has_value()) return true;
  const auto choice = find_needed_precision(
      workers_, state_.physics(), state_.parameters().time_step / std::abs(state_.model().units.time), stop);
  if (!choice) return false;
  if (choice->extended != state_.run.extended) change_precision(*choice);
  state_.run.precision_step = state_.step() + choice->steps;
  return true;
}

void ForceControl::change_precision(const PrecisionChoice& choice) {
  Footprint wanted = state_.footprint();
  wanted.extended = choice.extended;
  check_memory(state_.physics().count, wanted, workers_.plan(), workers_.devices(), workers_.cluster());

  // Before the first step, the input has more digits than the workers do.
  const bool begun = state_.run.initial_totals.has_value();
  if (begun) state_.download();
  RunState run_state = begun ? state_.run : first_run_state(state_.model());
  run_state.precision_step = state_.step() + choice.steps;
  state_.restart_from(
      begun ? *state_.store().copy().state() : first_state(state_.model(), workers_.cluster()), run_state,
      choice.extended);
  state_.reconfigure_workers();
}

std::optional<Totals> ForceControl::totals(const std::stop_token& stop) {
  if (state_.measured.totals) return state_.measured.totals;
  if (!find_potentials(stop)) return std::nullopt;
  if (const bool was_extended = state_.run.extended; !state_.run.initial_totals) {
    if (!choose_precision_if_due(stop) || (state_.run.extended != was_extended && !find_potentials(stop)))
      return std::nullopt;
  }
  if (!state_.parameters().external_forces.empty()) {
    state_.mark_changed();
    workers_.pool().each(
        [now = state_.run.clock.time](Worker& worker) { worker.stepping().measure_external(now); });
  }

  Totals sum = sum_totals(workers_).rounded(state_.model().units);
  sum.potential /= state_.scale_factor();
  if (!std::isfinite(sum.energy()))
    throw NotFinite(fmt::format("the energy is not finite at step {}; use a smaller {} or a larger {}",
                                state_.step(), option_name("dt"), option_name("softening")));
  if (!state_.run.initial_totals) {
    state_.run.initial_totals = sum;
    state_.run.errors.cosmic_energy = {state_.scale_factor(), sum.kinetic,
                                       -state_.scale_factor() * sum.energy()};
  }
  return state_.measured.totals = sum;
}

std::optional<double> ForceControl::force_error(const std::stop_token& stop) {
  if (!traits_of(state_.parameters().solver).approximate || !totals(stop)) return std::nullopt;
  if (!state_.measured.force_error)
    state_.measured.force_error =
        ForceErrorSample(workers_, state_.physics(), ForceErrorSample::Reference::direct).measure(stop);
  return state_.measured.force_error;
}

Totals ForceControl::motion() {
  return sum_totals(workers_).rounded(state_.model().units);
}

void ForceControl::resume_after_kick(const Totals& before) {
  state_.redistribute();
  if (state_.physics().gravity.jerks) {
    workers_.pool().each([](Worker& worker) { worker.forces().evaluate(1, {}); });
    state_.mark_changed();
    workers_.pool().each([](Worker& worker) { worker.forces().adopt_forces(false); });
    state_.download();
  }
  const Totals after = motion();
  RunState run_state = state_.run;
  run_state.initial_totals->kinetic += after.kinetic - before.kinetic;
  run_state.initial_totals->momentum += after.momentum - before.momentum;
  if (run_state.errors.first_energy) *run_state.errors.first_energy += after.kinetic - before.kinetic;
  run_state.errors.cosmic_energy.advance(state_.scale_factor(), before);
  run_state.errors.cosmic_energy.kinetic = after.kinetic;
  run_state.errors.cosmic_energy.balance -= state_.scale_factor() * (after.kinetic - before.kinetic);
  state_.change_steps(state_.parameters(), run_state);
}

}  // namespace polyglow
