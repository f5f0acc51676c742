#include "app/engine/run/step_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/engine/failure.hpp"
#include "app/engine/queries/queries.hpp"
#include "compute/integrate/few_bodies.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

std::string likely_cause(Overflow::Quantity quantity, const Parameters& parameters) {
  const std::string dt = option_name("dt");
  const std::string softening = option_name("softening");
  if (quantity != Overflow::Quantity::force && parameters.external_forces.force)
    return "Check that the scene's own force is finite wherever particles go, or use a smaller " + dt;
  if (quantity == Overflow::Quantity::external)
    return "It most likely met a point mass: give that a radius, or use a smaller " + dt;
  if (quantity != Overflow::Quantity::force)
    return fmt::format(
        "The time step is most likely far too long: use a smaller {}, and check that {} suits the input's "
        "units",
        dt, option_name("G"));
  if (parameters.softening == 0)
    return fmt::format("Two particles most likely met: use a {} above 0, or a smaller {}", softening, dt);
  return fmt::format(
      "Softening should prevent that, so the device may be computing wrongly: {} checks it. Otherwise use a "
      "larger {} or a smaller {}",
      command_name("bench"), softening, dt);
}

/// `step` is the one before the batch.
std::string describe_overflow(const Overflow& overflow, std::uint64_t step, const Parameters& parameters) {
  constexpr std::array names{"position", "force", "velocity", "acceleration"};
  return fmt::format(
      "the state is not finite at step {}: the {} of particle {} of the input overflowed{}. {}",
      step + overflow.step + 1, names.at(static_cast<std::size_t>(overflow.quantity)),
      overflow.input_index + 1,
      overflow.quantity == Overflow::Quantity::position ? ", or passed 1e18 times the system's size" : "",
      likely_cause(overflow.quantity, parameters));
}

/// Steps in the scale factor cannot follow a universe that stops expanding.
void check_expansion(const Box& box, const Clock& clock, double span) {
  if (!box.comoving() || box.expansion->reaches(clock.time * std::exp(clock.directed(span)))) return;
  throw InputError(fmt::format("this universe stops expanding soon after a = {:.4g}; end the run before then",
                               clock.time));
}

}  // namespace

std::size_t StepLoop::advance(std::size_t steps, const std::stop_token& stop) {
  return errors_.check_if_due(stop) ? take_batch(steps, state_.parameters().time_step, stop) : 0;
}

std::size_t StepLoop::advance_towards(double end, std::size_t steps, const std::stop_token& stop) {
  if (!errors_.check_if_due(stop)) return 0;
  constexpr double rounding = 1e-6;
  Clock& clock = state_.run.clock;
  const double time_step = state_.parameters().time_step;
  if (clock.until(end) <= 0) return 0;
  const double counted = clock.span(clock.counted(time_step), end);
  // The count may be past the clock by rounding, and so past an end that the clock has not reached.
  const double remaining = counted > 0 ? counted : clock.until(end);
  const double left = remaining / time_step;
  if (left > 1 + rounding) {
    const double before_last = std::min(std::ceil(left - rounding) - 1, 1e9);
    return take_batch(std::min(steps, static_cast<std::size_t>(before_last)), time_step, stop);
  }

  const bool whole = left > 1 - rounding;
  if (take_batch(1, whole ? time_step : remaining, stop) == 0) return 0;
  state_.store().log().end_times[state_.step() - 1] = end;
  clock.time = end;
  // After a whole step the count goes on, as it would have in a run that did not end here.
  if (whole) return 1;
  clock.start_epoch();
  publisher_.publish(*publisher_.info(), state_.instant());
  return 1;
}

std::size_t StepLoop::take_batch(std::size_t steps, double time_step, const std::stop_token& stop) {
  if (steps == 0 || workers_.cluster().any(stop.stop_requested())) return 0;
  steps = std::min<std::uint64_t>(steps, forces_.prepare_for_steps(stop));
  if (steps == 0) return 0;
  steps = std::min<std::uint64_t>({steps, errors_.steps_until_due(), FewBodies::most_steps});
  if (const std::uint64_t stride = state_.instant().trail_stride; stride > 0)
    steps = std::min<std::uint64_t>(steps, stride - state_.step() % stride);
  check_expansion(state_.parameters().box, state_.run.clock, time_step * static_cast<double>(steps));
  const std::size_t between_frames = steps_between_frames();
  StepBatch batch{clock_for(time_step), std::clamp<std::size_t>(between_frames, 1, steps),
                  state_.run.tolerance_scale};

  const std::vector<WatchedParticle> before = errors_.read_watched();
  const Stopwatch stopwatch;
  // Short shared steps are taken outright. Others are prepared first, so that frames are drawn meanwhile.
  const bool prepared = between_frames == 0 || state_.physics().gravity.stepping != Stepping::shared;
  if (prepared && !prepare(batch, stop)) return 0;
  const UnresolvedSteps unresolved = commit(batch, prepared);
  const double seconds = stopwatch.seconds();
  const std::vector<WatchedParticle> after = errors_.read_watched(state_.run.clock.directed(time_step));
  FrameInfo frame = publisher_.collect(state_.step() + batch.steps);

  // No worker is called from here on, so a failure cannot leave the host's state half changed.
  RunState& run = state_.run;
  run.errors.unresolved = unresolved;
  errors_.note_step(before, after, time_step);
  run.clock.step += batch.steps;
  run.clock.time = run.clock.counted(state_.parameters().time_step);
  run.calibrated = false;
  state_.mark_changed();
  state_.measured = {};
  state_.statistics.seconds_per_step = seconds / static_cast<double>(batch.steps);
  publisher_.publish(std::move(frame), state_.instant());
  return batch.steps;
}

/// Returns how many steps the workers may take without drawing. Drawing gets at most about half of their
/// time.
std::size_t StepLoop::steps_between_frames() {
  double seconds = workers_.frames().watched() ? 0.008 : 0.05;
  for (const WorkerReport& worker : workers_.pool().reports())
    seconds = std::clamp(worker.times.draw + worker.times.readback, seconds, 0.05);
  const double cost = state_.statistics.seconds_per_step;
  return std::ranges::min(
      workers_.cluster().gather(std::vector{cost > 0 ? static_cast<std::size_t>(seconds / cost) : 0}));
}

StepClock StepLoop::clock_for(double time_step) const {
  const Clock& clock = state_.run.clock;
  const Parameters& parameters = state_.parameters();
  const bool whole = time_step == parameters.time_step;
  const double epoch = whole ? clock.epoch_time : clock.counted(parameters.time_step);
  return {clock.directed(time_step) / state_.model().units.time, clock.logarithmic ? std::log(epoch) : epoch,
          whole ? clock.step - clock.epoch_step : 0, parameters.step_tolerance};
}

/// Has the workers prepare the batch, or a first part of it. Returns false if stopped, or if it has tightened
/// the steps instead. A rejected batch is halved until the first bad step is alone, so that the tolerance
/// changes at the same step whatever the batches are.
bool StepLoop::prepare(StepBatch& batch, const std::stop_token& stop) {
  for (;; batch.steps /= 2) {
    const bool done =
        workers_.pool().all([batch, stop](Worker& worker) { return worker.stepping().prepare(batch, stop); });
    if (done && !errors_.rejects_prepared_steps()) return true;
    workers_.pool().each([](Worker& worker) { worker.stepping().discard(); });
    if (!done) return false;
    if (batch.steps == 1) break;
  }
  errors_.tighten();
  return false;
}

/// Changes the workers' particles by the batch. Returns the run's count of unresolved steps, with those of
/// the batch added.
UnresolvedSteps StepLoop::commit(const StepBatch& batch, bool prepared) {
  publisher_.hold();
  std::vector<Overflow> overflows;
  StepResult all{.unresolved = state_.run.errors.unresolved};
  for (const StepResult& part : workers_.gather([batch, prepared](Worker& worker) {
         return prepared ? worker.stepping().commit(batch) : worker.stepping().run(batch);
       })) {
    if (part.overflow) overflows.push_back(*part.overflow);
    all.unresolved += part.unresolved;
    all.particle_steps += part.particle_steps;
  }
  if (!overflows.empty())
    throw NotFinite(describe_overflow(std::ranges::min(overflows), state_.step(), state_.parameters()));
  share_drawing_sample();

  if (!state_.parameters().adaptive()) all.particle_steps = batch.steps * state_.physics().count;
  state_.statistics.particle_steps += all.particle_steps;
  state_.statistics.particle_steps_per_step =
      static_cast<double>(all.particle_steps) / static_cast<double>(batch.steps);
  return all.unresolved;
}

/// Smoothing lengths come from the solver, or else from a sample of the system. Where no worker has all the
/// positions to take that sample from, this gathers it for them.
void StepLoop::share_drawing_sample() {
  const Physics& physics = state_.physics();
  if (!workers_.all_draw() || workers_.decomposition().workers().size() == 1 ||
      traits_of(physics.parameters.solver).smoothing_lengths ||
      physics.solver().gathers_positions(physics.gravity))
    return;
  workers_.pool().each([sample = sample_particles(workers_, Neighbourhood::sample_indices(physics.count))](
                           Worker& worker) { worker.drawing().set_sample(sample); });
}

}  // namespace polyglow
