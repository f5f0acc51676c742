// What a LiveRun's own thread does.
#include "app/engine/live/live_run.hpp"

#include <utility>

#include "app/engine/frames/camera/initial_camera.hpp"

namespace polyglow {
namespace {

/// Finding the tree's error costs about a step. So it is done no more often than this.
constexpr std::uint64_t check_steps = 50;
constexpr double check_seconds = 1;
/// The direct solver's energy costs one too, and gets at most this part of the time.
constexpr double measuring_part = 0.03;
constexpr double shortest_measure_gap = 0.1;
/// A paused run is measured only if that takes no longer.
constexpr double brief_seconds = 0.25;
constexpr double refresh_seconds = 0.25;

}  // namespace

LiveRun::LiveRun(Start start, RunLimit limit, bool paused, std::function<void()> on_change,
                 std::function<void(Simulation&)> after_steps, Series series)
    : on_change_(std::move(on_change)), after_steps_(std::move(after_steps)), limit_(limit) {
  status_.paused = paused;
  status_.playing = series.size > 0;
  published_ = status_;
  thread_ =
      std::jthread([this, start = std::move(start), series = std::move(series)] { direct(start, series); });
}

LiveRun::~LiveRun() {
  post([this] { finishing_ = true; }, true);
}

void LiveRun::forget_measurements() {
  status_.history = std::make_shared<const History>(history_);
  status_.overflow.clear();
  status_.totals.reset();
  status_.force_error.reset();
  measured_step_.reset();
  single_steps_ = 0;
}

/// What a request throws is told to the user, unless it has ended the run.
void LiveRun::attempt(const std::function<void()>& action) {
  try {
    action();
    status_.trouble.clear();
  } catch (const std::exception&) {
    simulation_->recover();
    status_.trouble = current_failure();
    ++status_.troubles;
  }
}

void LiveRun::update_force(ForceWatch& watch) {
  if (watch.poll(*simulation_)) {
    ++status_.force_reloads;
    status_.force_complaint = watch.complaint();
    if (watch.complaint().empty()) status_.overflow.clear();
  }
  if (turned_.empty() || !simulation_->parameters().external_forces.force) return;
  UserForce force = *simulation_->parameters().external_forces.force;
  for (ForceParameter& knob : force.parameters) {
    if (turned_.contains(knob.name)) knob.value = turned_[knob.name];
  }
  turned_.clear();
  attempt([&] { simulation_->set_force(force); });
}

void LiveRun::direct(const Start& start, const Series& series) {
  try {
    simulation_ = start();
    status_.orientation = initial_orientation(simulation_->view_settings(), simulation_->initial_landmarks());
    if (series.size > 0) player_.emplace(series, simulation_->units());
    status_.deploying = false;
    since_rate_ = {};
    ForceWatch watch(simulation_->parameters());
    for (std::stop_token stop; obey(stop);) {
      update_force(watch);
      publish();
      try {
        turn(stop);
      } catch (const StepsFailed& error) {
        status_.overflow = error.what();
        status_.paused = true;
        single_steps_ = 0;
        measured_step_ = simulation_->step();
        if (winding_) status_.arrival = {std::exchange(winding_, {})->first, 0, {}};
      }
    }
  } catch (...) {
    failure_ = std::current_exception();
    const std::scoped_lock lock(mutex_);
    published_.failed = true;
  }
  on_change_();
}

void LiveRun::turn(const std::stop_token& stop) {
  if (winding_) return arrive(stop);
  if (player_) return play(stop);
  !status_.paused || single_steps_ > 0 ? advance(stop) : rest(stop);
}

void LiveRun::arrive(const std::stop_token& stop) {
  const auto [number, position] = *winding_;
  std::optional<double> lead;
  const auto go = [&, goal = position] {
    lead = seek_frame(*simulation_, player_ ? &*player_ : nullptr, goal, stop);
  };
  player_ ? attempt(go) : go();
  if (!lead && stop.stop_requested()) return;
  if (player_) played_ = status_.playhead = std::min(position, player_->end());
  if (!player_) after_steps_(*simulation_);
  status_.arrival = {number, simulation_->progress(), lead};
  since_arrival_.emplace();
  winding_.reset();
}

void LiveRun::play(const std::stop_token& stop) {
  double& playhead = status_.playhead;
  playhead = single_steps_ > 0 ? std::floor(playhead) + static_cast<double>(std::exchange(single_steps_, 0))
                               : playhead;
  if (!status_.paused && played_ == playhead)
    playhead += std::min(since_played_.seconds(), 0.25) * snapshots_per_second_;
  if (playhead >= player_->end()) {
    playhead = looping_ && !status_.paused && played_ == player_->end() ? 0 : player_->end();
    status_.paused = status_.paused || !looping_;
  }
  if (played_ == playhead) return nap(refresh_seconds);
  const std::uint64_t troubles = status_.troubles;
  // A snapshot that is late holds the playhead up, and none is skipped for it.
  attempt([&] { player_->interval(static_cast<std::size_t>(playhead), stop); });
  since_played_ = {};
  if (troubles == status_.troubles) attempt([&] { seek_frame(*simulation_, &*player_, playhead, stop); });
  status_.unreadable = troubles != status_.troubles;
  if (status_.unreadable) status_.paused = true;
  if (!stop.stop_requested()) played_ = playhead;
  if (!status_.paused) nap(0.008);
}

/// A command ends it.
void LiveRun::nap(double seconds) {
  std::unique_lock lock(mutex_);
  commanded_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return !commands_.empty(); });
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
  Simulation& simulation = *simulation_;
  const Stopwatch stopwatch;
  const auto totals = simulation.measure(stop);
  // Those of the tree are brief, but for one that meets a calibration.
  measure_seconds_ = status_.solver == SolverKind::tree
                         ? std::min(stopwatch.seconds(), 2 * measure_seconds_ + 1e-3)
                         : stopwatch.seconds();
  const bool checking =
      !measured_step_ || status_.paused ||
      (simulation.step() >= checked_step_ + check_steps && since_check_.seconds() > check_seconds);
  const auto force_error = checking ? simulation.force_error(stop) : status_.force_error;
  if (stop.stop_requested()) return false;
  status_.totals = totals;
  status_.force_error = force_error;
  measured_step_ = simulation.step();
  since_measure_ = {};
  if (checking) {
    checked_step_ = simulation.step();
    since_check_ = {};
  }
  history_.add(simulation.time(), simulation.initial_totals().value(), *totals,
               simulation.moment()->palette->mass, simulation.seconds_per_step());
  status_.history = std::make_shared<const History>(history_);
  if (simulation_->steps_taken() == 0) since_rate_ = {};
  return true;
}

void LiveRun::advance(const std::stop_token& stop) {
  Simulation& simulation = *simulation_;
  const bool due = !measured_step_ || (simulation.step() != *measured_step_ &&
                                       since_measure_.seconds() >
                                           std::max(shortest_measure_gap, measure_seconds_ / measuring_part));
  if (due && !measure(stop)) return;
  if (limit_.steps == simulation.step() || (limit_.time && simulation.time() >= *limit_.time)) {
    limit_ = {};
    status_.paused = true;
    single_steps_ = 0;
    return simulation.check_errors(stop);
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

  if (const double early = static_cast<double>(taken) / rate_limit_ - stopwatch.seconds(); early > 0)
    nap(early);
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
  // Between the frames of a video, the devices have better things to do.
  const bool filming = since_arrival_ && since_arrival_->seconds() < 1 && measured_step_;
  if (brief && !filming && measured_step_ != simulation_->step()) {
    measure(stop);
    return;
  }
  // It wakes now and then to pass on the times of frames, and any failure in drawing them.
  nap(refresh_seconds);
}

void LiveRun::publish() {
  Simulation& simulation = *simulation_;
  simulation.recover();
  if (!status_.landmarks || (landmark_moment_ != simulation.moment() &&
                             (status_.paused || since_landmarks_.seconds() > landmark_seconds_))) {
    const Stopwatch stopwatch;
    status_.landmarks = std::make_shared<const std::vector<glm::dvec3>>(simulation.landmarks());
    status_.sample = std::make_shared<const Readings>(simulation.survey());
    landmark_moment_ = simulation.moment();
    since_landmarks_ = {};
    // Fetching them from a large system must stay a small part of the time.
    landmark_seconds_ = std::max(refresh_seconds, 30 * stopwatch.seconds());
  }
  status_.count = simulation.count();
  status_.particle_steps = simulation.particle_steps_per_step();
  status_.sources = simulation.sources();
  status_.step = simulation.step();
  status_.time = simulation.moment()->time;
  status_.parameters = simulation.parameters();
  status_.warnings = simulation.warnings();
  status_.solver = status_.parameters.solver;
  status_.plan = simulation.plan();
  status_.workers = simulation.workers();
  status_.initial_totals = simulation.initial_totals();

  std::unique_lock lock(mutex_);
  // While it runs, each new picture wakes the window anyway.
  const bool news = status_.paused != published_.paused || status_.deploying != published_.deploying ||
                    status_.trouble != published_.trouble || (status_.paused && status_ != published_);
  published_ = status_;
  lock.unlock();
  if (news) on_change_();
}

}  // namespace polyglow
