// How a Simulation takes steps.
#include <numeric>

#include "app/engine/simulation.hpp"
#include "app/engine/workers/worker_pool.hpp"
#include "compute/gravity/fmm/calibration.hpp"
#include "compute/integrate/few_bodies.hpp"

namespace polyglow {

std::size_t Simulation::advance(std::size_t steps, const std::stop_token& stop) {
  return stepping([&] { return take_steps(steps, parameters_.time_step, stop); }, stop);
}

std::size_t Simulation::advance_towards(double end, std::size_t steps, const std::stop_token& stop) {
  return stepping([&] { return approach(end, steps, stop); }, stop);
}

/// Takes steps, and then does what is due between them.
std::size_t Simulation::stepping(const std::function<std::size_t()>& take, const std::stop_token& stop) {
  std::size_t steps = 0;
  // No step is taken if the first was rejected, and then it is tried again.
  for (std::optional<std::uint64_t> before; steps == 0 && before != tightenings();) {
    before = tightenings();
    surviving([&] { steps = settle_errors(stop) ? take() : 0; });
  }
  if (steps == 0) return 0;
  const std::size_t incidents = incidents_.size();
  surviving([&] {
    if (incidents_.size() == incidents) rebalance(seconds_per_step_ * static_cast<double>(steps), steps);
    // A run that stops when it is wrong keeps only states that have just passed a check.
    if (!stops_when_wrong(parameters_) && cluster_.any(cluster_.leads() && recovery_store_.due()))
      keep_state();
  });
  return steps;
}

std::size_t Simulation::approach(double end, std::size_t steps, const std::stop_token& stop) {
  constexpr double rounding = 1e-6;
  Clock& clock = run_state_.clock;
  const double start = clock.counted(parameters_.time_step);
  const double left = (end - start) / parameters_.time_step;
  if (end <= time() || left <= 0) return 0;
  if (left > 1 + rounding) {
    const double before_last = std::min(std::ceil(left - rounding) - 1, 1e9);
    return take_steps(std::min(steps, static_cast<std::size_t>(before_last)), parameters_.time_step, stop);
  }
  const bool whole = left > 1 - rounding;
  if (take_steps(1, whole ? parameters_.time_step : end - start, stop) == 0) return 0;
  recovery_store_.landings[step() - 1] = end;
  clock.time = end;
  // After a whole step the count goes on, as it would have in a run that did not end here.
  if (!whole) clock.start_epoch();
  if (!whole) show(*moment_);
  return 1;
}

/// How many steps workers may take without drawing. Drawing gets at most about half of their time.
std::size_t Simulation::batch_steps() {
  double seconds = configuration_->frames.watched() ? 0.008 : 0.05;
  for (const WorkerReport& worker : pool_->reports()) {
    seconds = std::clamp(worker.times.draw + worker.times.readback, seconds, 0.05);
  }
  const std::vector<std::size_t> batches = cluster_.gather(
      std::vector{seconds_per_step_ > 0 ? static_cast<std::size_t>(seconds / seconds_per_step_) : 0});
  return *std::min_element(batches.begin(), batches.end());
}

StepClock Simulation::beat_of(double time_step) const {
  const Clock& clock = run_state_.clock;
  const bool whole = time_step == parameters_.time_step;
  return {time_step / units_.time, whole ? clock.epoch_time : clock.counted(parameters_.time_step),
          whole ? clock.step - clock.epoch_step : 0};
}

/// Has the workers take up to that many steps on the side, where they can be drawn around. Returns how many,
/// or 0 if stopped or if it has tightened them. Rejected steps are halved in number until the first bad one
/// is alone, so that the tolerance changes at the same step whatever the batches are.
std::size_t Simulation::prepare_steps(std::size_t steps, const StepClock& beat, const std::stop_token& stop) {
  for (;;) {
    if (!pool_->all([beat, steps, stop](Worker& worker) {
          worker.set_clock(beat.epoch, beat.number);
          return worker.prepare_step(beat.length, stop, steps);
        }))
      return 0;
    if (!reject_prepared_steps()) return steps;
    if (steps > 1) {
      steps /= 2;
    } else {
      keep_state();
      tighten();
      return 0;
    }
  }
}

/// Takes the steps `at_once`, or else commits those that are prepared. Returns the run's unresolved steps
/// with theirs.
UnresolvedSteps Simulation::move_pool(std::size_t steps, const StepClock& beat, bool at_once) {
  configuration_->frames.hold();
  const auto ends = pool_->ask([beat, steps, at_once](Worker& worker) {
    if (at_once) {
      worker.set_clock(beat.epoch, beat.number);
      worker.run_steps(steps, beat.length);
    } else {
      worker.commit_step(beat.length);
    }
    const UnresolvedSteps unresolved = worker.unresolved();
    return std::tuple(worker.take_alarm(), worker.take_particle_steps(), unresolved);
  });
  std::vector<std::optional<Overflow>> alarms;
  std::vector<std::uint64_t> counts;
  std::vector<UnresolvedSteps> unresolved;
  for (const auto& [alarm, particle_steps, own] : ends) {
    unresolved.push_back(own);
    alarms.push_back(alarm);
    counts.push_back(particle_steps);
  }
  heed(alarms);
  share_sample();
  counts = parameters_.adaptive() ? cluster_.gather(counts) : std::vector<std::uint64_t>{steps * count()};
  const std::uint64_t taken = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  particle_steps_ += taken;
  evaluations_per_step_ = static_cast<double>(taken) / static_cast<double>(steps);
  UnresolvedSteps all = run_state_.errors.unresolved;
  for (const UnresolvedSteps& part : cluster_.gather(unresolved)) all += part;
  return all;
}

std::size_t Simulation::take_steps(std::size_t steps, double time_step, const std::stop_token& stop) {
  // The first kick needs the forces at the start.
  if (steps == 0 || cluster_.any(stop.stop_requested()) || (!run_state_.initial_totals && !measure(stop)))
    return 0;
  if (parameters_.solver == SolverKind::tree) {
    if (!settle_tree(stop)) return 0;
    steps = std::min(steps, calibration_steps - step() % calibration_steps);
  }
  if (!settle_precision(stop)) return 0;
  if (run_state_.precision_step > step()) steps = std::min(steps, run_state_.precision_step - step());
  // A step that is far too long does its harm at once, so the first is checked.
  if (checks_errors() && run_state_.errors.next_step == 0) run_state_.errors.next_step = step() + 1;
  if (const std::uint64_t check = run_state_.errors.next_step; check > step()) {
    // The step before a check is taken alone, if particles are watched through it.
    const bool alone = check > step() + 1 && !error_check().watched().empty();
    steps = std::min(steps, check - step() - (alone ? 1 : 0));
  }
  if (has_trails()) steps = std::min(steps, trail_stride() - step() % trail_stride());
  const std::size_t batch = batch_steps();
  steps = std::clamp<std::size_t>(batch, 1, std::min(steps, FewBodies::most_steps));
  const std::vector<WatchedParticle> before = read_watched();
  const Stopwatch stopwatch;
  const StepClock beat = beat_of(time_step);
  const bool at_once = batch > 0 && configuration_->gravity.stepping == Stepping::shared;
  if (!at_once) steps = prepare_steps(steps, beat, stop);
  if (steps == 0) return 0;
  const UnresolvedSteps unresolved = move_pool(steps, beat, at_once);
  const double seconds = stopwatch.seconds();
  const std::vector<WatchedParticle> after = read_watched();
  FrameInfo moment = glance(step() + steps);
  run_state_.errors.unresolved = unresolved;
  if (!before.empty()) {
    Parameters taken = parameters_;
    taken.time_step = time_step;
    const double rounding = parameters_.precision == Precision::fp64 || extended() ? 0x1p-44 : 0x1p-23;
    error_check().note_step(before, after, taken, rounding, run_state_.errors);
  }
  kept_is_current_ = false;
  run_state_.clock.step += steps;
  run_state_.clock.time = run_state_.clock.counted(parameters_.time_step);
  run_state_.calibrated = false;
  totals_.reset();
  force_error_.reset();
  seconds_per_step_ = seconds / static_cast<double>(steps);
  show(std::move(moment));
  return steps;
}

/// With no steps, it drops the efforts so far.
void Simulation::rebalance(double seconds, std::size_t steps) {
  if (!division_->balances()) return;
  const std::vector<WorkTime> efforts = pool_->ask([](Worker& worker) { return worker.take_effort(); });
  if (steps == 0 || step() < steady_from_ + steps || !division_->observe(efforts, seconds, steps)) return;
  const Partition partition = division_->partition();
  if (pool_->all([partition](Worker& worker) { return worker.aim(partition); })) {
    // One step sets the borders, and the next migrates.
    steady_from_ = step() + 2;
    return;
  }
  store();
  load();
}

}  // namespace polyglow
