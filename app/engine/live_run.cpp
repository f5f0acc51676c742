#include "app/engine/live_run.hpp"

#include <utility>

#include "app/engine/staging.hpp"

namespace polyglow {
namespace {

/// Measuring the direct solver's energy, or the tree's error, costs about a step. So it is done no more often
/// than this.
constexpr std::uint64_t measure_steps = 50;
constexpr double measure_seconds = 1;
/// A paused run is measured only if that takes no longer.
constexpr double brief_seconds = 0.25;
constexpr double refresh_seconds = 0.25;

}  // namespace

LiveRun::LiveRun(Start start, RunLimit limit, bool paused, std::function<void()> on_change,
                 std::function<void(Simulation&)> after_steps)
    : on_change_(std::move(on_change)), after_steps_(std::move(after_steps)), limit_(limit) {
  status_.paused = paused;
  published_ = status_;
  thread_ = std::jthread([this, start = std::move(start)] { direct(start); });
}

LiveRun::~LiveRun() {
  post([this] { finishing_ = true; }, true);
}

void LiveRun::set_paused(bool paused) {
  post(
      [this, paused] {
        status_.paused = paused;
        single_steps_ = rate_steps_ = 0;
        since_rate_ = {};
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
        simulation_->reset();
        status_.overflow.clear();
        status_.totals.reset();
        status_.force_error.reset();
        measured_step_.reset();
        single_steps_ = 0;
      },
      true);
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

void LiveRun::direct(const Start& start) {
  try {
    simulation_ = start();
    status_.orientation = staged_orientation(simulation_->staging(), simulation_->initial_landmarks());
    status_.solver = simulation_->parameters().solver;
    status_.deploying = false;
    since_rate_ = {};
    for (std::stop_token stop; obey(stop);) {
      publish();
      try {
        if (!status_.paused || single_steps_ > 0) {
          advance(stop);
        } else {
          rest(stop);
        }
      } catch (const NotFinite& error) {
        status_.overflow = error.what();
        status_.paused = true;
        single_steps_ = 0;
        measured_step_ = simulation_->step();
      }
    }
  } catch (...) {
    failure_ = std::current_exception();
    const std::scoped_lock lock(mutex_);
    published_.failed = true;
  }
  on_change_();
}

/// Carries out the waiting commands, and renews the token that the next urgent one will stop.
bool LiveRun::obey(std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const std::deque<Command> commands = std::exchange(commands_, {});
  if (interruption_.stop_requested()) interruption_ = {};
  stop = interruption_.get_token();
  lock.unlock();
  for (const Command& command : commands) command();
  return !finishing_;
}

/// Returns false if stopped.
bool LiveRun::measure(const std::stop_token& stop) {
  const auto totals = simulation_->measure(stop);
  const auto force_error = simulation_->force_error(stop);
  if (stop.stop_requested()) return false;
  status_.totals = totals;
  status_.force_error = force_error;
  measured_step_ = simulation_->step();
  since_measure_ = {};
  if (simulation_->steps_taken() == 0) since_rate_ = {};
  return true;
}

void LiveRun::advance(const std::stop_token& stop) {
  Simulation& simulation = *simulation_;
  const bool due = !measured_step_ || (simulation.step() >= *measured_step_ + measure_steps &&
                                       since_measure_.seconds() > measure_seconds);
  if (due && !measure(stop)) return;
  if (limit_.steps == simulation.step() || (limit_.time && simulation.time() >= *limit_.time)) {
    limit_ = {};
    status_.paused = true;
    single_steps_ = 0;
    return;
  }

  std::size_t wanted = status_.paused ? 1 : static_cast<std::size_t>(std::clamp(rate_limit_ / 100, 1.0, 1e6));
  if (limit_.steps) wanted = std::min(wanted, *limit_.steps - simulation.step());
  const Stopwatch stopwatch;
  const std::size_t taken =
      limit_.time ? simulation.advance_towards(*limit_.time, wanted, stop) : simulation.advance(wanted, stop);
  if (taken > 0) after_steps_(simulation);
  if (status_.paused) {
    single_steps_ -= taken;
    if (taken > 0 && status_.steps_per_second == 0) status_.steps_per_second = 1 / stopwatch.seconds();
    return;
  }

  const std::chrono::duration<double> early(static_cast<double>(taken) / rate_limit_ - stopwatch.seconds());
  if (early.count() > 0) {
    std::unique_lock lock(mutex_);
    commanded_.wait_for(lock, early, [&] { return !commands_.empty(); });
  }
  rate_steps_ += taken;
  if (taken == 0) return;
  const bool settled = since_rate_.seconds() > 1;
  if (settled || status_.steps_per_second == 0) {
    status_.steps_per_second = static_cast<double>(rate_steps_) / since_rate_.seconds();
  }
  if (settled) {
    rate_steps_ = 0;
    since_rate_ = {};
  }
}

void LiveRun::rest(const std::stop_token& stop) {
  const double cost = simulation_->seconds_per_step();
  const bool brief = status_.solver == SolverKind::tree || (cost > 0 && cost < brief_seconds);
  if (brief && measured_step_ != simulation_->step()) {
    measure(stop);
    return;
  }
  // It wakes now and then to pass on the times of frames, and any failure in drawing them.
  std::unique_lock lock(mutex_);
  commanded_.wait_for(lock, std::chrono::duration<double>(refresh_seconds),
                      [&] { return !commands_.empty(); });
}

void LiveRun::publish() {
  Simulation& simulation = *simulation_;
  simulation.recover();
  if (!status_.landmarks || (landmark_step_ != simulation.step() &&
                             (status_.paused || since_landmarks_.seconds() > landmark_seconds_))) {
    const Stopwatch stopwatch;
    status_.landmarks = std::make_shared<const std::vector<glm::dvec3>>(simulation.landmarks());
    landmark_step_ = simulation.step();
    since_landmarks_ = {};
    // Fetching them from a large system must stay a small part of the time.
    landmark_seconds_ = std::max(refresh_seconds, 30 * stopwatch.seconds());
  }
  status_.count = simulation.count();
  status_.step = simulation.step();
  status_.time = simulation.time();
  status_.plan = simulation.plan();
  status_.workers = simulation.workers();
  status_.initial_totals = simulation.initial_totals();

  std::unique_lock lock(mutex_);
  // While it runs, each new picture wakes the window anyway.
  const bool news = status_.paused != published_.paused || status_.deploying != published_.deploying ||
                    (status_.paused && status_ != published_);
  published_ = status_;
  lock.unlock();
  if (news) on_change_();
}

}  // namespace polyglow
