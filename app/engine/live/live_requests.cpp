// What other threads ask of a LiveRun. Each request is posted, and its own thread carries it out.
#include <utility>

#include "app/engine/live/live_run.hpp"

namespace polyglow {

void LiveRun::set_paused(bool paused) {
  post(
      [this, paused] {
        status_.paused = paused;
        single_steps_ = rate_steps_ = 0;
        since_rate_ = since_played_ = {};
        if (player_ && !paused && status_.playhead == player_->end()) status_.playhead = 0;
      },
      paused);
}

void LiveRun::step_once() {
  post(
      [this] {
        status_.paused = true;
        ++single_steps_;
      },
      false);
}

void LiveRun::reset() {
  post(
      [this] {
        status_.playhead = 0;
        if (player_) return;
        simulation_->reset();
        history_ = {};
        forget_measurements();
      },
      true);
}

void LiveRun::call(std::function<void(Simulation&)> action) {
  post([this, action = std::move(action)] { attempt([&] { action(*simulation_); }); }, true);
}

void LiveRun::retune(const Parameters& old, const Parameters& edited) {
  const bool other_constant = edited.gravitational_constant != old.gravitational_constant;
  change([=](const Parameters& now) { return preferences_after_edit(old, edited, now); },
         other_constant ? std::optional(edited.gravitational_constant) : std::nullopt);
}

void LiveRun::choose_automatically() {
  change(
      [](Parameters now) {
        Automatic& chosen = now.automatic;
        chosen.integrator = chosen.block_steps = chosen.time_step = chosen.step_tolerance = true;
        chosen.precision = chosen.solver = true;
        return preferences_for(now);
      },
      std::nullopt);
}

void LiveRun::change(const std::function<Preferences(const Parameters&)>& wanted,
                     std::optional<double> constant) {
  call([this, wanted, constant](Simulation& simulation) {
    status_.deploying = true;
    publish();
    status_.deploying = false;
    const Parameters& now = simulation.parameters();
    simulation.change({wanted(now), constant.value_or(now.gravitational_constant)});
    // Other forces have another energy.
    if (!simulation.initial_totals()) history_ = {};
    forget_measurements();
    status_.steps_per_second = 0;
    rate_steps_ = 0;
    since_rate_ = {};
  });
}

void LiveRun::set_force_parameter(const std::string& name, double value) {
  post([this, name, value] { turned_[name] = value; }, false);
}

std::uint64_t LiveRun::point(const View& view, glm::dvec2 pixel, bool watch) {
  call([this, number = ++questions_, view, pixel, watch](Simulation& simulation) {
    status_.pointed = {number, {}};
    const std::optional<std::size_t> found = simulation.particle_at(view, pixel);
    if (found) status_.pointed.position = simulation.read({&*found, 1}).at(0).particle.position;
    simulation.watch(watch ? found : std::nullopt);
  });
  return questions_;
}

std::uint64_t LiveRun::seek_to(double position) {
  post(
      [this, number = ++questions_, position] {
        status_.paused = true;
        single_steps_ = 0;
        winding_ = {number, position == FrameSchedule::from_here ? simulation_->progress() : position};
      },
      true);
  return questions_;
}

void LiveRun::seek(double playhead) {
  post([this, playhead] { status_.playhead = player_ ? std::clamp(playhead, 0.0, player_->end()) : 0; },
       true);
}

void LiveRun::pace_playing(double snapshots_per_second, bool looping) {
  post(
      [=, this] {
        snapshots_per_second_ = snapshots_per_second;
        looping_ = looping;
      },
      false);
}

void LiveRun::deploy(WorkerPlan plan) {
  post(
      [this, plan = std::move(plan)] {
        status_.deploying = true;
        status_.notice.clear();
        publish();
        try {
          simulation_->deploy(plan);
        } catch (const std::exception& error) {
          simulation_->recover();
          status_.notice = error.what();
        }
        status_.deploying = false;
        status_.steps_per_second = 0;
        rate_steps_ = 0;
        since_rate_ = {};
      },
      true);
}

void LiveRun::limit_rate(double steps_per_second) {
  post([this, steps_per_second] { rate_limit_ = steps_per_second; }, false);
}

LiveStatus LiveRun::status() {
  const std::scoped_lock lock(mutex_);
  return published_;
}

std::unique_ptr<Simulation> LiveRun::finish() {
  post([this] { finishing_ = true; }, true);
  thread_.join();
  if (failure_) std::rethrow_exception(failure_);
  return std::move(simulation_);
}

void LiveRun::post(Command command, bool urgent) {
  const std::scoped_lock lock(mutex_);
  commands_.push_back(std::move(command));
  if (urgent) interruption_.request_stop();
  commanded_.notify_one();
}

}  // namespace polyglow
