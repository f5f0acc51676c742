#include "app/engine/live/live_run.hpp"

#include "compute/settings/preferences.hpp"

namespace polyglow {
namespace {

LiveStatus first_status(bool paused, bool playing) {
  LiveStatus status;
  status.paused = paused;
  status.playing = playing;
  return status;
}

}  // namespace

LiveRun::LiveRun(std::function<std::unique_ptr<Simulation>()> start, RunLimit limit, bool paused,
                 std::function<void()> on_change, std::function<void(Simulation&)> after_steps)
    : channel_(first_status(paused, false), std::move(on_change)) {
  start_thread([this, start = std::move(start), limit, after_steps = std::move(after_steps)] {
    std::unique_ptr<Simulation> simulation = start();
    auto live = std::make_unique<LiveSimulation>(*simulation, channel_, limit, after_steps);
    system_ = std::move(simulation);
    return live;
  });
}

LiveRun::LiveRun(std::function<std::unique_ptr<Playback>()> start, bool paused,
                 std::function<void()> on_change)
    : channel_(first_status(paused, true), std::move(on_change)) {
  start_thread([this, start = std::move(start)] {
    std::unique_ptr<Playback> playback = start();
    auto live = std::make_unique<LivePlayback>(*playback, channel_);
    system_ = std::move(playback);
    return live;
  });
}

void LiveRun::start_thread(std::function<std::unique_ptr<LiveSystem>()> start) {
  thread_ = std::jthread([this, start = std::move(start)] {
    try {
      for (const std::unique_ptr<LiveSystem> live = start();;) {
        const LiveChannel::Batch batch = channel_.take();
        for (const LiveChannel::Command& command : batch.commands) command(*live);
        if (batch.closed) break;
        live->work(batch.stop);
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    channel_.publish_end(failure_ != nullptr);
  });
}

std::unique_ptr<ParticleSystem> LiveRun::finish() {
  channel_.close();
  thread_.join();
  if (failure_) std::rethrow_exception(failure_);
  return std::move(system_);
}

template <typename Kind, typename Command>
void LiveRun::post_to(Command command, bool urgent) {
  channel_.post(
      [command = std::move(command)](LiveSystem& live) {
        if (auto* own = dynamic_cast<Kind*>(&live)) command(*own);
      },
      urgent);
}

void LiveRun::set_paused(bool paused) {
  channel_.post([paused](LiveSystem& live) { live.set_paused(paused); }, paused);
}

void LiveRun::step_once() {
  channel_.post(&LiveSystem::step_once, false);
}

void LiveRun::reset() {
  channel_.post(&LiveSystem::reset, true);
}

void LiveRun::deploy(WorkerPlan plan) {
  channel_.post([plan = std::move(plan)](LiveSystem& live) { live.deploy(plan); }, true);
}

void LiveRun::call(std::function<void(ParticleSystem&)> action) {
  channel_.post([action = std::move(action)](LiveSystem& live) { live.call(action); }, true);
}

std::uint64_t LiveRun::point(const View& view, glm::dvec2 pixel, bool follow) {
  const std::uint64_t number = ++questions_;
  channel_.post([=](LiveSystem& live) { live.point(number, view, pixel, follow); }, true);
  return number;
}

std::uint64_t LiveRun::seek_to(double position) {
  const std::uint64_t number = ++questions_;
  channel_.post([=](LiveSystem& live) { live.seek_to(number, position); }, true);
  return number;
}

void LiveRun::limit_rate(double steps_per_second) {
  post_to<LiveSimulation>([=](LiveSimulation& live) { live.limit_rate(steps_per_second); }, false);
}

void LiveRun::retune(const Parameters& old, const Parameters& edited) {
  const auto request = [=](const Parameters& now) {
    return Request{preferences_after_edit(old, edited, now), now.gravitational_constant};
  };
  post_to<LiveSimulation>([request](LiveSimulation& live) { live.change(request); }, true);
}

void LiveRun::choose_automatically() {
  const auto request = [](Parameters now) {
    Automatic& chosen = now.automatic;
    chosen.integrator = chosen.block_steps = chosen.time_step = chosen.step_tolerance = true;
    chosen.precision = chosen.solver = true;
    return Request{preferences_for(now), now.gravitational_constant};
  };
  post_to<LiveSimulation>([request](LiveSimulation& live) { live.change(request); }, true);
}

void LiveRun::set_force_parameter(const std::string& name, double value) {
  post_to<LiveSimulation>([=](LiveSimulation& live) { live.set_force_parameter(name, value); }, false);
}

void LiveRun::go_to(std::uint64_t step) {
  post_to<LiveSimulation>([=](LiveSimulation& live) { live.go_to(step); }, true);
}

void LiveRun::go_to_neighbour(bool later) {
  post_to<LiveSimulation>([=](LiveSimulation& live) { live.go_to_neighbour(later); }, !later);
}

void LiveRun::undo() {
  post_to<LiveSimulation>([](LiveSimulation& live) { live.undo(); }, true);
}

void LiveRun::seek(double playhead) {
  post_to<LivePlayback>([=](LivePlayback& live) { live.set_playhead(playhead); }, true);
}

void LiveRun::pace_playing(double snapshots_per_second, bool looping) {
  post_to<LivePlayback>([=](LivePlayback& live) { live.set_pace(snapshots_per_second, looping); }, false);
}

}  // namespace polyglow
