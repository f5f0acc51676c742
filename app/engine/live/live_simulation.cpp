#include "app/engine/live/live_simulation.hpp"

#include <algorithm>

#include "app/engine/frames/frame_schedule.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

LiveSimulation::LiveSimulation(Simulation& simulation, LiveChannel& channel, RunLimit limit,
                               std::function<void(Simulation&)> after_steps)
    : LiveSystem(simulation, channel),
      simulation_(simulation),
      limit_(limit),
      after_steps_(std::move(after_steps)),
      measurements_(simulation, status_),
      rewinder_(simulation, measurements_, limit.rewind_bytes),
      force_watch_(simulation.parameters()) {
  update_status();
}

void LiveSimulation::set_paused(bool paused) {
  LiveSystem::set_paused(paused);
  goal_.reset();
  if (seek_) arrive(std::nullopt);
  restart_rate();
}

void LiveSimulation::reset() {
  simulation_.reset();
  if (limit_reached_) limit_ = {};
  forget_results(true);
  rewinder_.restart();
}

void LiveSimulation::go_to(std::uint64_t step) {
  set_paused(true);
  status_.overflow.clear();
  if (attempt([&] { rewinder_.approach(step); }) && step > simulation_.step()) goal_ = step;
  after_steps_(simulation_);
}

void LiveSimulation::go_to_neighbour(bool later) {
  if (const auto step = rewinder_.neighbour(later)) return go_to(*step);
  later ? step_once() : set_paused(true);
}

void LiveSimulation::undo() {
  attempt([&] {
    if (!rewinder_.undo()) throw InputError("there is no change of physics to undo");
    set_paused(true);
    forget_results(false);
    force_parameters_.clear();
    since_parameter_.reset();
    after_steps_(simulation_);
  });
}

void LiveSimulation::deploy(const WorkerPlan& plan) {
  update_status();
  LiveSystem::deploy(plan);
  status_.steps_per_second = 0;
  restart_rate();
}

void LiveSimulation::change(const std::function<Request(const Parameters&)>& request) {
  attempt([&] {
    status_.deploying = true;
    update_status();
    publish();
    status_.deploying = false;
    rewinder_.change([&] {
      simulation_.change(request(simulation_.parameters()));
      // Under other forces the system has another energy, and its plots start again.
      forget_results(!simulation_.run_state().initial_totals);
    });
    since_parameter_.reset();
    status_.steps_per_second = 0;
    restart_rate();
  });
}

void LiveSimulation::forget_results(bool and_history) {
  measurements_.forget(and_history);
  status_.overflow.clear();
  single_steps_ = 0;
  goal_.reset();
}

void LiveSimulation::work(const std::stop_token& stop) {
  update_user_force();
  update_status();
  publish();
  try {
    if (seek_) {
      seek(stop);
    } else if (goal_) {
      approach_goal(stop);
    } else if ((!status_.paused || single_steps_ > 0) && !waits_for_slider()) {
      advance(stop);
    } else {
      idle(stop);
    }
  } catch (const StepsFailed& error) {
    status_.overflow = error.what();
    set_paused(true);
    rewinder_.drop_future();
    measurements_.skip_step();
  }
}

void LiveSimulation::update_user_force() {
  if (force_watch_.poll(simulation_,
                        [&](const std::function<void()>& action) { rewinder_.change(action); })) {
    ++status_.force_reloads;
    status_.force_compile_error = force_watch_.compile_error();
    if (status_.force_compile_error.empty()) status_.overflow.clear();
  }
  if (force_parameters_.empty() || !simulation_.parameters().external_forces.force) return;
  UserForce force = *simulation_.parameters().external_forces.force;
  for (ForceParameter& parameter : force.parameters) {
    if (force_parameters_.contains(parameter.name)) parameter.value = force_parameters_[parameter.name];
  }
  force_parameters_.clear();
  // The values that one drag of a slider passes are undone together.
  const bool joins = since_parameter_ && since_parameter_->seconds() < 1;
  attempt([&] { rewinder_.change([&] { simulation_.set_force(force); }, joins); });
  since_parameter_.emplace();
}

void LiveSimulation::update_status() {
  status_.parameters = simulation_.parameters();
  status_.particle_steps = simulation_.particle_steps_per_step();
  status_.sources = simulation_.sources();
  status_.warnings = simulation_.errors().warnings();
  status_.initial_totals = simulation_.run_state().initial_totals;
  status_.rewind = rewinder_.status();
  status_.rewind.goal = goal_;
}

void LiveSimulation::seek(const std::stop_token& stop) {
  goal_.reset();
  rewinder_.approach_progress(seek_->position);
  const std::optional<double> lead = seek_frame(simulation_, seek_->position, stop,
                                                [&](std::uint64_t steps) { return take_steps(steps, stop); });
  if (!lead && stop.stop_requested()) return;
  after_steps_(simulation_);
  arrive(lead);
  since_seek_.emplace();
}

std::size_t LiveSimulation::take_steps(std::uint64_t wanted, const std::stop_token& stop) {
  const std::size_t taken = simulation_.advance(std::min(wanted, rewinder_.steps_allowed()), stop);
  if (taken > 0) rewinder_.note_steps();
  return taken;
}

void LiveSimulation::approach_goal(const std::stop_token& stop) {
  if (take_steps(*goal_ - simulation_.step(), stop) > 0) after_steps_(simulation_);
  if (simulation_.step() >= *goal_) goal_.reset();
}

bool LiveSimulation::measure(const std::stop_token& stop) {
  if (!measurements_.measure(stop)) return false;
  // The first forces are no part of the rate of steps.
  if (simulation_.steps_taken() == 0) since_rate_ = {};
  return true;
}

/// Each value of a slider that is followed by steps needs a state of its own, and too many would push out all
/// others.
bool LiveSimulation::waits_for_slider() const {
  return since_parameter_ && since_parameter_->seconds() < 0.5 && rewinder_.is_crowded();
}

RunLimit LiveSimulation::limit_ahead() const {
  const double direction = simulation_.clock().backwards ? -1 : 1;
  const bool ahead = (limit_.steps && simulation_.step() < *limit_.steps) ||
                     (limit_.time && direction * (*limit_.time - simulation_.time()) > 0);
  return ahead || !limit_reached_ ? limit_ : RunLimit();
}

void LiveSimulation::advance(const std::stop_token& stop) {
  if (measurements_.due() && !measure(stop)) return;
  const RunLimit limit = limit_ahead();
  const auto pause_at_limit = [&] {
    if (limit.steps != simulation_.step() && limit.time != simulation_.time()) return false;
    limit_reached_ = true;
    LiveSystem::set_paused(true);
    simulation_.check_errors(stop);
    return true;
  };
  if (pause_at_limit()) return;

  std::size_t wanted = status_.paused ? 1 : static_cast<std::size_t>(std::clamp(rate_limit_ / 100, 1.0, 1e6));
  if (limit.steps) wanted = std::min(wanted, *limit.steps - simulation_.step());
  if (const bool backwards = simulation_.clock().backwards; limit.time) {
    simulation_.head_for(*limit.time);
    if (simulation_.clock().backwards != backwards) rewinder_.restart();
  }
  const Stopwatch stopwatch;
  const std::size_t taken =
      limit.time ? simulation_.advance_towards(*limit.time, std::min(wanted, rewinder_.steps_allowed()), stop)
                 : take_steps(wanted, stop);
  if (taken == 0) return;
  // The step that meets the limit is shorter than the others.
  if (limit.time) simulation_.time() == *limit.time ? rewinder_.pin() : rewinder_.note_steps();
  after_steps_(simulation_);

  if (status_.paused) {
    single_steps_ -= taken;
    if (status_.steps_per_second == 0) status_.steps_per_second = 1 / stopwatch.seconds();
    return;
  }
  if (const double early = static_cast<double>(taken) / rate_limit_ - stopwatch.seconds(); early > 0)
    channel_.wait(early);
  count_steps(taken);
  if (limit_reached_) pause_at_limit();
}

/// The rate is found once a second, and at once if there is none yet.
void LiveSimulation::count_steps(std::size_t steps) {
  rate_steps_ += steps;
  const double seconds = since_rate_.seconds();
  if (seconds > 1 || status_.steps_per_second == 0)
    status_.steps_per_second = static_cast<double>(rate_steps_) / seconds;
  if (seconds > 1) restart_rate();
}

void LiveSimulation::restart_rate() {
  rate_steps_ = 0;
  since_rate_ = {};
}

void LiveSimulation::idle(const std::stop_token& stop) {
  // Between the frames of a video, measuring would only slow the recording.
  const bool recording = since_seek_ && since_seek_->seconds() < 1 && measurements_.any_taken();
  if (!recording && measurements_.due_while_paused()) {
    measure(stop);
  } else {
    channel_.wait(refresh_seconds);
  }
}

}  // namespace polyglow
