#include "app/engine/workers/worker_pool.hpp"

#include <fmt/format.h>

#include <utility>

namespace polyglow {
namespace {

std::vector<std::size_t> ranks_of(const WorkerList& workers) {
  std::vector<std::size_t> ranks;
  for (const WorkerInfo& worker : workers) ranks.push_back(worker.rank);
  return ranks;
}

}  // namespace

class WorkerPool::SharedState {
 public:
  struct Slot {
    DeviceInfo device;
    std::shared_ptr<Heartbeat> heartbeat = std::make_shared<Heartbeat>();
    std::shared_ptr<ActivityLog> activity = std::make_shared<ActivityLog>();
    bool busy = true;
    bool present = false;  ///< Its thread has started, and has neither ended nor been abandoned.
    WorkerReport report{};
  };

  SharedState(WorkerPlan pool_plan, const WorkerList& workers, std::span<const DeviceInfo> devices,
              WorkerEnvironment common, WorkerConfiguration configuration)
      : environment(std::move(common)),
        first_configuration_(std::move(configuration)),
        plan_(std::move(pool_plan)),
        first_number_(first_worker(workers, environment.cluster.place().rank)),
        exchange_(environment.cluster.connect(ranks_of(workers))),
        device_locks_(devices.size()) {
    for (const std::size_t device : plan_.devices) slots.push_back({devices[device]});
  }

  void run_thread(std::size_t rank);
  void record_failure(std::size_t rank, const std::string& cause);
  void leave(std::size_t rank);

  const WorkerEnvironment environment;
  std::mutex mutex;
  std::condition_variable for_workers;
  std::condition_variable for_caller;
  std::vector<Slot> slots;
  std::shared_ptr<const Job> job;
  std::uint64_t jobs = 0;
  std::uint64_t frame_requests = 0;
  bool shutting_down = false;
  std::vector<WorkersLost::Loss> losses;

 private:
  void attempt(std::size_t rank, const std::function<void()>& action);
  void serve(Worker& worker);

  WorkerConfiguration first_configuration_;
  WorkerPlan plan_;
  std::size_t first_number_;
  std::unique_ptr<Exchange> exchange_;
  std::vector<DeviceLock> device_locks_;  ///< There is one lock for each device.
};

WorkerPool::WorkerPool(const WorkerPlan& plan, const WorkerList& workers, std::span<const DeviceInfo> devices,
                       const WorkerEnvironment& environment, const WorkerConfiguration& configuration)
    : shared_(std::make_shared<SharedState>(plan, workers, devices, environment, configuration)) {
  SharedState& shared = *shared_;
  environment.frames.attach(plan.devices.size(), [&shared] {
    const std::scoped_lock lock(shared.mutex);
    ++shared.frame_requests;
    shared.for_workers.notify_all();
  });
  try {
    std::vector<std::shared_ptr<Heartbeat>> heartbeats;
    heartbeats.reserve(shared.slots.size());
    for (const SharedState::Slot& slot : shared.slots) heartbeats.push_back(slot.heartbeat);
    watchdog_.emplace(heartbeats, environment.fault_policy.hang_seconds, environment.fault_policy.quitting,
                      [&shared](std::size_t rank, const std::string& cause) {
                        shared.record_failure(rank, cause);
                        shared.leave(rank);
                      });
    for (std::size_t rank = 0; rank < plan.devices.size(); ++rank) {
      const std::scoped_lock lock(shared.mutex);
      threads_.emplace_back([own = shared_, rank] { own->run_thread(rank); });
      shared.slots[rank].present = true;
    }
    await_workers();
  } catch (...) {
    shut_down();
    throw;
  }
}

WorkerPool::~WorkerPool() {
  shut_down();
}

void WorkerPool::each(const Job& job) {
  throw_if_failed();
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->job = std::make_shared<const Job>(job);
    ++shared_->jobs;
    for (SharedState::Slot& slot : shared_->slots) slot.busy = true;
    shared_->for_workers.notify_all();
  }
  await_workers();
}

bool WorkerPool::true_everywhere(const std::vector<int>& answers) {
  return !shared_->environment.cluster.any(std::ranges::find(answers, 0) != answers.end());
}

std::vector<WorkerReport> WorkerPool::reports() {
  const std::scoped_lock lock(shared_->mutex);
  std::vector<WorkerReport> reports;
  for (const SharedState::Slot& slot : shared_->slots) reports.push_back(slot.report);
  return reports;
}

void WorkerPool::throw_if_failed() {
  std::unique_lock lock(shared_->mutex);
  // An abandoned worker may have woken, and dropped its job, before the watchdog's report.
  const auto abandoned = [](const SharedState::Slot& slot) { return slot.heartbeat->abandoned(); };
  if (shared_->losses.empty() && std::none_of(shared_->slots.begin(), shared_->slots.end(), abandoned))
    return;
  lock.unlock();
  // Others may turn out to have hung too.
  shut_down();
  lock.lock();
  throw WorkersLost(shared_->losses);
}

void WorkerPool::await_workers() {
  {
    const auto& slots = shared_->slots;
    std::unique_lock lock(shared_->mutex);
    shared_->for_caller.wait(lock, [&] {
      return std::none_of(slots.begin(), slots.end(),
                          [](const auto& slot) { return slot.present && slot.busy; });
    });
    shared_->job.reset();
  }
  throw_if_failed();
}

void WorkerPool::shut_down() {
  const auto& slots = shared_->slots;
  std::unique_lock lock(shared_->mutex);
  if (shared_->shutting_down) return;
  lock.unlock();
  shared_->environment.frames.detach();
  lock.lock();
  shared_->shutting_down = true;
  shared_->for_workers.notify_all();
  shared_->for_caller.wait(lock, [&] {
    return std::none_of(slots.begin(), slots.end(), [](const auto& slot) { return slot.present; });
  });
  lock.unlock();
  watchdog_.reset();
  for (std::size_t rank = 0; rank < threads_.size(); ++rank)
    slots[rank].heartbeat->abandoned() ? threads_[rank].detach() : threads_[rank].join();
}

void WorkerPool::SharedState::run_thread(std::size_t rank) {
  Slot& slot = slots[rank];
  Monitor monitor{slot.heartbeat, {}, slot.activity};
  if (const auto& on_start = environment.fault_policy.on_worker_start)
    on_start(slot.device.index, slot.heartbeat);
  if (const auto& trace = environment.fault_policy.trace)
    monitor.trace = [&, number = first_number_ + rank](const Span& span) {
      trace(number, slot.device.index, span);
    };
  {
    std::optional<Worker> worker;
    attempt(rank, [&] {
      worker.emplace(rank, first_number_ + rank, slot.device, plan_, environment, first_configuration_,
                     *exchange_, device_locks_[slot.device.index], monitor);
    });
    if (worker) serve(*worker);
    // After an error, a driver may hang in any call, even one that frees.
    slot.heartbeat->set_idle(false);
  }
  slot.heartbeat->set_idle(true);
  leave(rank);
}

void WorkerPool::SharedState::serve(Worker& worker) {
  Slot& slot = slots[worker.rank()];
  std::uint64_t jobs_seen = 0;
  std::uint64_t frame_requests_seen = 0;
  std::unique_lock lock(mutex);
  for (bool finished = true;;) {
    slot.report = worker.report();
    slot.report.activity = slot.activity;
    if (finished) {
      slot.busy = false;
      for_caller.notify_one();
    }
    slot.heartbeat->set_idle(true);
    for_workers.wait(
        lock, [&] { return shutting_down || jobs_seen != jobs || frame_requests_seen != frame_requests; });
    if (shutting_down) return;
    const std::shared_ptr<const Job> own = std::exchange(jobs_seen, jobs) != jobs ? job : nullptr;
    frame_requests_seen = frame_requests;
    lock.unlock();
    attempt(worker.rank(), [&] {
      slot.heartbeat->beat();
      const ActivityLog::Scope working(*slot.activity, own ? Occupation::compute : Occupation::wait);
      // A frame that is already requested must show the state before this job.
      worker.drawing().begin_frame();
      if (own) (*own)(worker);
      worker.check_launches();
      worker.drawing().finish_frame();
    });
    // After an error, this may hang like any other call to the driver.
    slot.heartbeat->set_idle(false);
    worker.scheduler().end_job();
    finished = own != nullptr;
    lock.lock();
  }
}

void WorkerPool::SharedState::attempt(std::size_t rank, const std::function<void()>& action) {
  try {
    action();
  } catch (const Halted&) {
    return;
  } catch (const ExchangeCancelled&) {
    return;
  } catch (...) {
    Heartbeat& heartbeat = *slots[rank].heartbeat;
    // This counts as a heartbeat, so the worker cannot be abandoned between the test and the report.
    heartbeat.set_idle(true);
    if (!heartbeat.abandoned()) record_failure(rank, current_failure());
  }
}

void WorkerPool::SharedState::record_failure(std::size_t rank, const std::string& cause) {
  const DeviceInfo& device = slots[rank].device;
  const std::string failure = fmt::format("device {} ({}): {}", device.index, device.name, cause);
  if (const auto& trace = environment.fault_policy.trace)
    trace(first_number_ + rank, device.index,
          {"FAILED", Activity::kernel, Track::thread, Span::Clock::now(), Span::Clock::now()});
  environment.cluster.lose_device(failure);
  {
    const std::scoped_lock lock(mutex);
    if (std::none_of(losses.begin(), losses.end(), [&](const auto& loss) { return loss.worker == rank; }))
      losses.push_back({rank, failure});
  }
  for (const Slot& slot : slots) slot.heartbeat->halt();
  exchange_->cancel();
  environment.frames.fail();
}

void WorkerPool::SharedState::leave(std::size_t rank) {
  const std::scoped_lock lock(mutex);
  slots[rank].present = false;
  for_caller.notify_one();
}

}  // namespace polyglow
