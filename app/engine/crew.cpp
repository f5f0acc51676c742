#include "app/engine/crew.hpp"

#include <fmt/format.h>

#include <utility>

namespace polyglow {
namespace {

std::vector<std::size_t> ranks_of(const Roster& roster) {
  std::vector<std::size_t> ranks;
  for (const Seat& seat : roster) ranks.push_back(seat.rank);
  return ranks;
}

}  // namespace

class Crew::Quarters {
 public:
  struct Berth {
    DeviceInfo device;
    std::shared_ptr<Pulse> pulse = std::make_shared<Pulse>();
    bool busy = true;
    bool present = false;  ///< Its thread has started, and has neither ended nor been abandoned.
    WorkerReport report{};
  };

  Quarters(WorkerPlan crew_plan, const Roster& roster, std::span<const DeviceInfo> devices, Workplace common)
      : workplace(std::move(common)),
        plan_(std::move(crew_plan)),
        first_number_(first_seat(roster, workplace.cluster.place().rank)),
        exchange_(workplace.cluster.connect(ranks_of(roster))),
        turnstiles_(devices.size()) {
    for (const std::size_t device : plan_.devices) berths.push_back({devices[device]});
  }

  void live(std::size_t rank);
  void record_failure(std::size_t rank, const std::string& cause);
  void leave(std::size_t rank);

  const Workplace workplace;
  std::mutex mutex;
  std::condition_variable for_workers;
  std::condition_variable for_director;
  std::vector<Berth> berths;
  std::shared_ptr<const Job> job;
  std::uint64_t jobs = 0;
  std::uint64_t tickets = 0;
  bool dismissed = false;
  std::vector<WorkersLost::Loss> losses;

 private:
  void attempt(std::size_t rank, const std::function<void()>& action);
  void serve(Worker& worker);

  WorkerPlan plan_;
  std::size_t first_number_;
  std::unique_ptr<Exchange> exchange_;
  std::vector<Turnstile> turnstiles_;  ///< By device.
};

Crew::Crew(const WorkerPlan& plan, const Roster& roster, std::span<const DeviceInfo> devices,
           const Workplace& workplace)
    : quarters_(std::make_shared<Quarters>(plan, roster, devices, workplace)) {
  Quarters& quarters = *quarters_;
  workplace.frames.attach(plan.devices.size(), [&quarters] {
    const std::scoped_lock lock(quarters.mutex);
    ++quarters.tickets;
    quarters.for_workers.notify_all();
  });
  try {
    std::vector<std::shared_ptr<Pulse>> pulses;
    pulses.reserve(quarters.berths.size());
    for (const Quarters::Berth& berth : quarters.berths) pulses.push_back(berth.pulse);
    watchdog_.emplace(pulses, workplace.oversight.hang_seconds, workplace.oversight.quitting,
                      [&quarters](std::size_t rank, const std::string& cause) {
                        quarters.record_failure(rank, cause);
                        quarters.leave(rank);
                      });
    for (std::size_t rank = 0; rank < plan.devices.size(); ++rank) {
      const std::scoped_lock lock(quarters.mutex);
      threads_.emplace_back([own = quarters_, rank] { own->live(rank); });
      quarters.berths[rank].present = true;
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
    const std::scoped_lock lock(quarters_->mutex);
    quarters_->job = std::make_shared<const Job>(job);
    ++quarters_->jobs;
    for (Quarters::Berth& berth : quarters_->berths) berth.busy = true;
    quarters_->for_workers.notify_all();
  }
  await_workers();
}

bool Crew::all(const std::function<bool(Worker&)>& job) {
  const std::vector<int> done = ask([job](Worker& worker) { return job(worker) ? 1 : 0; });
  return !quarters_->workplace.cluster.any(std::find(done.begin(), done.end(), 0) != done.end());
}

std::vector<WorkerReport> Crew::reports() {
  const std::scoped_lock lock(quarters_->mutex);
  std::vector<WorkerReport> reports;
  for (const Quarters::Berth& berth : quarters_->berths) reports.push_back(berth.report);
  return reports;
}

void Crew::throw_if_failed() {
  std::unique_lock lock(quarters_->mutex);
  // An abandoned worker may have woken, and dropped its job, before the watchdog's report.
  const auto abandoned = [](const Quarters::Berth& berth) { return berth.pulse->abandoned(); };
  if (quarters_->losses.empty() &&
      std::none_of(quarters_->berths.begin(), quarters_->berths.end(), abandoned))
    return;
  lock.unlock();
  // Others may turn out to have hung too.
  dismiss();
  lock.lock();
  throw WorkersLost(quarters_->losses);
}

void Crew::await_workers() {
  {
    const auto& berths = quarters_->berths;
    std::unique_lock lock(quarters_->mutex);
    quarters_->for_director.wait(lock, [&] {
      return std::none_of(berths.begin(), berths.end(),
                          [](const auto& berth) { return berth.present && berth.busy; });
    });
    quarters_->job.reset();
  }
  throw_if_failed();
}

void Crew::dismiss() {
  const auto& berths = quarters_->berths;
  std::unique_lock lock(quarters_->mutex);
  if (quarters_->dismissed) return;
  lock.unlock();
  quarters_->workplace.frames.detach();
  lock.lock();
  quarters_->dismissed = true;
  quarters_->for_workers.notify_all();
  quarters_->for_director.wait(lock, [&] {
    return std::none_of(berths.begin(), berths.end(), [](const auto& berth) { return berth.present; });
  });
  lock.unlock();
  watchdog_.reset();
  for (std::size_t rank = 0; rank < threads_.size(); ++rank)
    berths[rank].pulse->abandoned() ? threads_[rank].detach() : threads_[rank].join();
}

void Crew::Quarters::live(std::size_t rank) {
  Berth& berth = berths[rank];
  Monitor monitor{berth.pulse};
  if (const auto& trace = workplace.oversight.trace)
    monitor.trace = [&, number = first_number_ + rank](const Span& span) {
      trace(number, berth.device.index, span);
    };
  {
    std::optional<Worker> worker;
    attempt(rank, [&] {
      worker.emplace(rank, first_number_ + rank, berth.device, plan_, workplace, *exchange_,
                     turnstiles_[berth.device.index], monitor);
    });
    if (worker) serve(*worker);
    // After an error, a driver may hang in any call, even one that frees.
    berth.pulse->set_resting(false);
  }
  berth.pulse->set_resting(true);
  leave(rank);
}

void Crew::Quarters::serve(Worker& worker) {
  Berth& berth = berths[worker.rank()];
  std::uint64_t jobs_seen = 0;
  std::uint64_t tickets_seen = 0;
  std::unique_lock lock(mutex);
  for (bool finished = true;;) {
    berth.report = worker.report();
    if (finished) {
      berth.busy = false;
      for_director.notify_one();
    }
    berth.pulse->set_resting(true);
    for_workers.wait(lock, [&] { return dismissed || jobs_seen != jobs || tickets_seen != tickets; });
    if (dismissed) return;
    const std::shared_ptr<const Job> own = std::exchange(jobs_seen, jobs) != jobs ? job : nullptr;
    tickets_seen = tickets;
    lock.unlock();
    attempt(worker.rank(), [&] {
      berth.pulse->beat();
      // A ticket that is out shows the state before this job.
      worker.begin_frame();
      if (own) (*own)(worker);
      worker.check_launches();
      worker.finish_frame();
    });
    finished = own != nullptr;
    lock.lock();
  }
}

void Crew::Quarters::attempt(std::size_t rank, const std::function<void()>& action) {
  try {
    action();
  } catch (const Halted&) {
    return;
  } catch (const ExchangeCancelled&) {
    return;
  } catch (...) {
    Pulse& pulse = *berths[rank].pulse;
    // This counts as a beat, so it is not abandoned between the test and the report.
    pulse.set_resting(true);
    if (!pulse.abandoned()) record_failure(rank, current_failure());
  }
}

void Crew::Quarters::record_failure(std::size_t rank, const std::string& cause) {
  const DeviceInfo& device = berths[rank].device;
  const std::string failure = fmt::format("device {} ({}): {}", device.index, device.name, cause);
  if (const auto& trace = workplace.oversight.trace)
    trace(first_number_ + rank, device.index,
          {"FAILED", Activity::kernel, Track::thread, Span::Clock::now(), Span::Clock::now()});
  workplace.cluster.lose_device(failure);
  {
    const std::scoped_lock lock(mutex);
    if (std::none_of(losses.begin(), losses.end(), [&](const auto& loss) { return loss.worker == rank; }))
      losses.push_back({rank, failure});
  }
  for (const Berth& berth : berths) berth.pulse->halt();
  exchange_->cancel();
  workplace.frames.fail();
}

void Crew::Quarters::leave(std::size_t rank) {
  const std::scoped_lock lock(mutex);
  berths[rank].present = false;
  for_director.notify_one();
}

}  // namespace polyglow
