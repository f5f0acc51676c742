#include "tests/support/tree_workers.hpp"

#include <future>
#include <numeric>
#include <thread>

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {
namespace {

std::vector<std::size_t> numbers_below(std::size_t end) {
  std::vector<std::size_t> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

DeviceInfo device_for(const TreeRun& run) {
  DeviceInfo info = list_devices().front();
  if (run.replica) info.replica_limit = *run.replica ? SIZE_MAX : 0;
  return info;
}

Gravity with_shared_steps(Gravity gravity) {
  gravity.adaptive = false;
  return gravity;
}

}  // namespace

TreeWorker::TreeWorker(ProgramCache& programs, const HostState& state, const Gravity& gravity,
                       const TreeRun& run, Exchange& exchange, std::size_t number,
                       DeviceExchange::Hooks hooks)
    : run_(run),
      device_(device_for(run), programs),
      solver_(device_, gravity, run.form.value_or(form_for(device_.info()))),
      leapfrog_(device_, with_shared_steps(gravity), integrator_for(IntegratorKind::leapfrog),
                ExternalTable(device_, {}, {}, 0)),
      exchange_(device_, exchange, numbers_below(run.shares.size()), number, std::move(hooks)),
      shard_(
          solver_.load(state, Distribution::along_curve(state, split(state.count(), run.shares)), number)) {}

void TreeWorker::find_forces() {
  shard_.stand_still();
  solver_.evaluate(shard_, {true, run_.tolerance_scale}, exchange_, *this);
  device_.copy(shard_.next_forces(), shard_[Column::force], shard_.rows() * sizeof(Quad));
  solver_.keep_own_rows(shard_);
  device_.wait();
}

void TreeWorker::step() {
  take_step({.tolerance_scale = run_.tolerance_scale});
}

void TreeWorker::substep(bool first) {
  take_step({.tolerance_scale = run_.tolerance_scale, .due = shard_.count(), .first_substep = first});
}

void TreeWorker::take_step(const Evaluation& evaluation) {
  const auto predict = [&] { leapfrog_.predict(shard_, {run_.time_step}); };
  const auto commit = [&] {
    leapfrog_.commit(shard_, {run_.time_step});
    solver_.keep_own_rows(shard_);
  };
  launch("predict", predict, true);
  solver_.evaluate(shard_, evaluation, exchange_, *this);
  launch("commit", commit, true);
  device_.wait();
}

PhaseTimes TreeWorker::step_by_phase() {
  phases_.emplace();
  step();
  return *std::exchange(phases_, std::nullopt);
}

void TreeWorker::save() {
  saved_.emplace(shard_.empty_like()).assign(shard_);
}

void TreeWorker::restore() {
  shard_.assign(saved_.value());
  device_.wait();
}

LaunchScheduler::Launch TreeWorker::launch(std::string_view phase, const std::function<void()>& enqueue,
                                           bool brief) {
  uncounted_.insert(phase);
  if (phases_) device_.wait();
  const Stopwatch stopwatch;
  enqueue();
  if (!brief && !phases_) progress_transfer();
  if (!brief || phases_) device_.wait();
  if (phases_) (*phases_)[phase] += stopwatch.seconds();
  return {Outcome::timed, stopwatch.seconds()};
}

void TreeWorker::count_as(WorkKind kind) {
  for (const std::string_view phase : std::exchange(uncounted_, {})) counted_[phase].insert(kind);
}

TreeWorkers::TreeWorkers(const HostState& state, const Gravity& gravity, const TreeRun& run,
                         Exchange& exchange)
    : exchange_(exchange) {
  const auto let_others_run = [this] {
    if (!taking_turns_) return;
    turn_.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    turn_.lock();
  };
  for (std::size_t number = 0; number < run.shares.size(); ++number) {
    workers_.push_back(std::make_unique<TreeWorker>(programs_, state, gravity, run, exchange, number,
                                                    DeviceExchange::Hooks{.while_waiting = let_others_run}));
  }
}

void TreeWorkers::each(const std::function<void(TreeWorker&)>& job) {
  std::vector<std::future<void>> jobs;
  jobs.reserve(size());
  taking_turns_ = true;
  for (const auto& worker : workers_) {
    jobs.push_back(std::async(std::launch::async, [&] {
      try {
        const std::scoped_lock lock(turn_);
        job(*worker);
      } catch (const ExchangeCancelled&) {
        return;
      } catch (...) {
        exchange_.cancel();
        throw;
      }
    }));
  }
  for (std::future<void>& done : jobs) done.get();
  taking_turns_ = false;
}

void TreeWorkers::download(HostState& state) const {
  std::size_t first = 0;
  for (const auto& worker : workers_) {
    worker->shard().download(state, first);
    first += worker->shard().count();
  }
}

}  // namespace polyglow
