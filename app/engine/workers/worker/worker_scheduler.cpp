#include "app/engine/workers/worker/worker_scheduler.hpp"

#include <algorithm>

namespace polyglow {

void WorkerScheduler::set_exchange(DeviceExchange* exchange) {
  exchange_ = exchange;
  if (exchange != nullptr) return;
  recent_ = {};
  bytes_received_per_step_ = 0;
}

DeviceExchange::Hooks WorkerScheduler::exchange_hooks() {
  const auto while_waiting = [this] {
    turn_.reset();
    const double before = drawing_.kernel_seconds();
    drawing_.serve_frame();
    drawn_while_waiting_ += drawing_.kernel_seconds() - before;
  };
  return {while_waiting, [this] { take_turn(); }};
}

void WorkerScheduler::take_turn() {
  if (turn_) return;
  const Timeline::Scope scope(device_.timeline(), "its turn");
  const Stopwatch queueing;
  const auto waiting = device_.occupied(Occupation::wait);
  const auto meanwhile = [this] {
    device_.heartbeat().beat();
    drawing_.serve_frame();
    if (exchange_ != nullptr) exchange_->advance();
  };
  turn_.emplace(lock_, meanwhile, device_.info().type != DeviceType::cpu);
  queued_seconds_ += queueing.seconds();
}

void WorkerScheduler::end_job() noexcept {
  turn_.reset();
  if (exchange_ != nullptr) exchange_->abandon();
}

double WorkerScheduler::waited_seconds() const {
  return exchange_->idle_seconds() - drawn_while_waiting_;
}

/// Returns the time since the last call, without drawing and without waiting for other workers.
double WorkerScheduler::take_busy_seconds() {
  const double busy = life_.seconds() - drawing_.kernel_seconds() - waited_seconds();
  return std::max(busy - std::exchange(counted_seconds_, busy), 0.0);
}

bool WorkerScheduler::timed(std::size_t steps, const std::function<bool()>& work) {
  const WorkTime before = work_time_;
  const double waited = waited_seconds();
  const double transferring = exchange_->transfer_seconds();
  const double queued = queued_seconds_;
  const std::size_t received = exchange_->bytes_received();
  take_busy_seconds();
  take_turn();
  const bool done = work();
  device_.wait();
  turn_.reset();
  if (!done) {
    work_time_ = before;
    return false;
  }

  count_as(WorkKind::solving);
  const double compute = work_time_.total() - before.total();
  bytes_received_per_step_ = (exchange_->bytes_received() - received) / steps;
  spent_.compute += std::max(compute - (queued_seconds_ - queued), 0.0);
  spent_.exchange += exchange_->transfer_seconds() - transferring;
  WorkerTimes::smooth(recent_.compute, compute / static_cast<double>(steps));
  WorkerTimes::smooth(recent_.exchange, (waited_seconds() - waited) / static_cast<double>(steps));
  return true;
}

void WorkerScheduler::add_to(WorkerReport& report) const {
  report.times.compute = recent_.compute;
  report.times.exchange = recent_.exchange;
  report.spent.compute = spent_.compute;
  report.spent.exchange = spent_.exchange;
  report.bytes_received_per_step = bytes_received_per_step_;
}

double WorkerScheduler::launch_seconds() const {
  // Long launches waste the least time, but short ones let a moving camera be answered sooner.
  return drawing_.drew_within(0.1) ? 0.008 : 0.024;
}

LaunchScheduler::Launch WorkerScheduler::launch(std::string_view /*phase*/,
                                                const std::function<void()>& enqueue, bool brief) {
  take_turn();
  drawing_.begin_frame();
  if (stop_.stop_requested()) return {Outcome::abandoned};
  const Stopwatch stopwatch;
  enqueue();
  const bool drew = drawing_.finish_frame();
  if (!brief) {
    progress_transfer();
    device_.wait();
  }
  return {drew ? Outcome::disturbed : Outcome::timed, stopwatch.seconds()};
}

void WorkerScheduler::progress_transfer() {
  if (exchange_ != nullptr) exchange_->progress_while_busy();
}

void WorkerScheduler::count_as(WorkKind kind) {
  const double seconds = take_busy_seconds();
  switch (kind) {
    case WorkKind::preparing:
      work_time_.preparing += seconds;
      break;
    case WorkKind::repeated:
      work_time_.repeated += seconds;
      break;
    case WorkKind::solving:
      work_time_.solving += seconds;
      break;
  }
}

}  // namespace polyglow
