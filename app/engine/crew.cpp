#include "app/engine/crew.hpp"

#include <fmt/core.h>

#include <atomic>
#include <utility>

#include "app/engine/failure.hpp"

namespace polyglow {
namespace {

std::vector<std::size_t> ranks_of(const Roster& roster) {
  std::vector<std::size_t> ranks;
  for (const Seat& seat : roster) ranks.push_back(seat.rank);
  return ranks;
}

}  // namespace

Crew::Crew(const WorkerPlan& plan, const Roster& roster, std::span<const DeviceInfo> devices,
           const Workplace& workplace)
    : frames_(workplace.frames),
      cluster_(workplace.cluster),
      first_number_(first_seat(roster, cluster_.place().rank)),
      exchange_(cluster_.connect(ranks_of(roster))),
      turnstiles_(devices.size()),
      busy_(plan.devices.size()),
      reports_(busy_) {
  frames_.attach(plan.devices.size(), [this] {
    const std::scoped_lock lock(mutex_);
    ++tickets_;
    for_workers_.notify_all();
  });
  try {
    for (std::size_t rank = 0; rank < plan.devices.size(); ++rank) {
      threads_.emplace_back([this, rank, plan, &workplace, info = devices[plan.devices[rank]]] {
        live(rank, info, plan, workplace);
      });
    }
    await_workers();
  } catch (...) {
    dismiss();
    throw;
  }
}

Crew::~Crew() {
  dismiss();
}

void Crew::each(const Job& job) {
  throw_if_failed();
  {
    const std::scoped_lock lock(mutex_);
    job_ = &job;
    ++jobs_;
    busy_ = threads_.size();
    for_workers_.notify_all();
  }
  await_workers();
}

bool Crew::all(const std::function<bool(Worker&)>& job) {
  std::atomic<bool> failed = false;
  each([&](Worker& worker) {
    if (!job(worker)) failed = true;
  });
  return !cluster_.any(failed);
}

std::vector<WorkerReport> Crew::reports() {
  const std::scoped_lock lock(mutex_);
  return reports_;
}

void Crew::throw_if_failed() {
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) throw std::runtime_error(failure_);
}

void Crew::await_workers() {
  {
    std::unique_lock lock(mutex_);
    for_director_.wait(lock, [&] { return busy_ == 0; });
  }
  throw_if_failed();
}

void Crew::dismiss() {
  frames_.detach();
  {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
    for_workers_.notify_all();
  }
  threads_.clear();
}

void Crew::live(std::size_t rank, const DeviceInfo& info, const WorkerPlan& plan,
                const Workplace& workplace) {
  std::optional<Worker> worker;
  try {
    worker.emplace(rank, first_number_ + rank, info, plan, workplace, *exchange_, turnstiles_[info.index]);
  } catch (...) {
    record_failure(info);
  }
  {
    const std::scoped_lock lock(mutex_);
    if (--busy_ == 0) for_director_.notify_one();
  }
  if (worker) serve(*worker, info);
}

void Crew::serve(Worker& worker, const DeviceInfo& info) {
  std::uint64_t jobs = 0;
  std::uint64_t tickets = 0;
  std::unique_lock lock(mutex_);
  while (true) {
    for_workers_.wait(lock, [&] { return dismissed_ || jobs != jobs_ || tickets != tickets_; });
    if (dismissed_) return;
    const Job* job = std::exchange(jobs, jobs_) != jobs_ ? job_ : nullptr;
    tickets = tickets_;
    const bool sound = failure_.empty();
    lock.unlock();
    try {
      if (sound) {
        // A ticket that is out shows the state before this job.
        worker.begin_frame();
        if (job != nullptr) (*job)(worker);
        worker.finish_frame();
      }
    } catch (...) {
      record_failure(info);
    }
    lock.lock();
    reports_[worker.rank()] = worker.report();
    if (job != nullptr && --busy_ == 0) for_director_.notify_one();
  }
}

void Crew::record_failure(const DeviceInfo& info) {
  const std::string failure = fmt::format("device {} ({}): {}", info.index, info.name, current_failure());
  cluster_.fail(1, failure);
  {
    const std::scoped_lock lock(mutex_);
    if (failure_.empty()) failure_ = failure;
  }
  exchange_->cancel();
  frames_.fail();
}

}  // namespace polyglow
