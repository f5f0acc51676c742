#include "app/engine/live/live_system.hpp"

#include <algorithm>

#include "app/engine/frames/camera/initial_camera.hpp"
#include "app/engine/frames/frame_schedule.hpp"

namespace polyglow {

LiveSystem::LiveSystem(ParticleSystem& system, LiveChannel& channel)
    : channel_(channel), status_(channel.status()), system_(system) {
  status_.orientation = initial_orientation(system.view_settings(), system.inspector().initial_landmarks());
  status_.deploying = false;
}

void LiveSystem::set_paused(bool paused) {
  status_.paused = paused;
  single_steps_ = 0;
}

void LiveSystem::step_once() {
  status_.paused = true;
  ++single_steps_;
}

void LiveSystem::deploy(const WorkerPlan& plan) {
  status_.deploying = true;
  status_.notice.clear();
  publish();
  try {
    system_.deploy(plan);
  } catch (const std::exception& error) {
    system_.recover();
    status_.notice = error.what();
  }
  status_.deploying = false;
}

void LiveSystem::call(const std::function<void(ParticleSystem&)>& action) {
  attempt([&] { action(system_); });
}

void LiveSystem::point(std::uint64_t number, const View& view, glm::dvec2 pixel, bool follow) {
  status_.pointed = {number, {}};
  attempt([&] {
    Inspector& inspector = system_.inspector();
    const std::optional<std::size_t> found = inspector.particle_at(view, pixel);
    if (found) status_.pointed.position = inspector.read({&*found, 1}).at(0).particle.position;
    inspector.follow(follow ? found : std::nullopt);
  });
}

void LiveSystem::seek_to(std::uint64_t number, double position) {
  status_.paused = true;
  single_steps_ = 0;
  seek_ = {number, position == FrameSchedule::from_here ? progress() : position};
}

void LiveSystem::arrive(std::optional<double> lead) {
  status_.arrival = {seek_->number, progress(), lead};
  seek_.reset();
}

bool LiveSystem::attempt(const std::function<void()>& action) {
  try {
    action();
    status_.trouble.clear();
    return true;
  } catch (const std::exception&) {
    system_.recover();
    status_.trouble = current_failure();
    ++status_.troubles;
    return false;
  }
}

void LiveSystem::refresh_landmarks() {
  Inspector& inspector = system_.inspector();
  const bool due = status_.paused || since_landmarks_.seconds() > landmarks_gap_seconds_;
  if (status_.landmarks && (landmarks_frame_ == inspector.frame_info() || !due)) return;
  const Stopwatch stopwatch;
  status_.landmarks = std::make_shared<const std::vector<glm::dvec3>>(inspector.landmarks());
  status_.sample = std::make_shared<const Readings>(inspector.read_landmarks());
  landmarks_frame_ = inspector.frame_info();
  since_landmarks_ = {};
  // Fetching them from a large system must stay a small part of the time.
  landmarks_gap_seconds_ = std::max(refresh_seconds, 30 * stopwatch.seconds());
}

void LiveSystem::publish() {
  system_.recover();
  refresh_landmarks();
  status_.count = system_.count();
  status_.step = system_.step();
  status_.progress = progress();
  status_.time = system_.inspector().frame_info()->time;
  status_.plan = system_.plan();
  status_.workers = system_.workers();
  channel_.publish(status_);
}

}  // namespace polyglow
