#include "tests/support/turn_taking.hpp"

#include <future>
#include <numeric>

#include "compute/comm/thread_exchange.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "compute/gravity/fmm/tree_evaluator.hpp"
#include "compute/integrate/step_kernels.hpp"

namespace polyglow {
namespace {

/// An exchange whose pause() does nothing, because a worker must not sleep while it has the device.
class NonPausingExchange final : public Exchange {
 public:
  explicit NonPausingExchange(std::size_t workers) : threads_(workers) {}

  void start(std::size_t worker, std::span<const Message> outgoing,
             std::span<const Message> incoming) override {
    threads_.start(worker, outgoing, incoming);
  }
  bool advance(std::size_t worker) override { return threads_.advance(worker); }
  void pause(std::size_t /*worker*/) override {}
  void cancel() override { threads_.cancel(); }

 private:
  ThreadExchange threads_;
};

std::vector<std::size_t> numbers_below(std::size_t end) {
  std::vector<std::size_t> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// A worker that waits for every launch and records its time. It releases the device only while it waits for
/// other workers.
class TimedWorker final : private LaunchScheduler {
 public:
  TimedWorker(const DeviceInfo& info, ProgramCache& programs, const Gravity& gravity, const TurnTaking& plan,
              Exchange& exchange, std::size_t number, std::mutex& turn)
      : plan_(plan),
        turn_(turn),
        device_(info, programs),
        solver_(device_, gravity, plan.form.value_or(form_for(info))),
        leapfrog_(device_, gravity, integrator_for(IntegratorKind::leapfrog),
                  ExternalTable(device_, {}, {}, 0)),
        device_exchange_(device_, exchange, numbers_below(plan.shares.size()), number,
                         [this] { yield_device(); }) {}

  void load(const HostState& state) {
    state_.emplace(solver_.load(state, split(state.count(), plan_.shares), device_exchange_.self()));
  }

  void find_forces() {
    const std::scoped_lock lock(turn_);
    state_->stand_still();
    solver_.evaluate(*state_, {true, plan_.tolerance_scale}, device_exchange_, *this);
    device_.copy(state_->next_forces(), (*state_)[Column::force], state_->rows() * sizeof(Quad));
    solver_.keep_own_rows(*state_);
    drain(device_.queue());
  }

  StepProfile step() {
    const std::scoped_lock lock(turn_);
    profile_ = {};
    const std::size_t received = device_exchange_.bytes_received();
    start_ = walk_start_ = now();
    launch(
        "predict", [&] { leapfrog_.predict(*state_, {plan_.time_step}); }, false);
    solver_.evaluate(*state_, {false, plan_.tolerance_scale}, device_exchange_, *this);
    launch(
        "commit",
        [&] {
          leapfrog_.commit(*state_, {plan_.time_step});
          solver_.keep_own_rows(*state_);
        },
        false);
    const Clocks end = now();
    profile_.work = end.work - start_.work;
    profile_.solving = end.work - walk_start_.work;
    profile_.late_transfer = end.transfers - walk_start_.transfers;
    profile_.count = state_->count();
    profile_.bytes_received = device_exchange_.bytes_received() - received;
    profile_.device_bytes = device_.allocated_bytes();
    return profile_;
  }

  [[nodiscard]] const Shard& state() const { return *state_; }

 private:
  struct Clocks {
    double work = 0;
    double transfers = 0;
  };

  [[nodiscard]] Clocks now() const {
    return {lifetime_.seconds() - device_exchange_.idle_seconds(),
            device_exchange_.idle_seconds() - yielded_seconds_};
  }

  void yield_device() {
    const Stopwatch stopwatch;
    turn_.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    turn_.lock();
    yielded_seconds_ += stopwatch.seconds();
  }

  [[nodiscard]] double launch_seconds() const override { return 1; }

  Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool /*brief*/) override {
    const Stopwatch stopwatch;
    enqueue();
    drain(device_.queue());
    profile_.phases[phase] += stopwatch.seconds();
    if (profile_.preparing > 0 && now().transfers == walk_start_.transfers)
      profile_.interior += stopwatch.seconds();
    return {Outcome::timed, stopwatch.seconds()};
  }

  void prepared() override {
    walk_start_ = now();
    profile_.preparing = walk_start_.work - start_.work + walk_start_.transfers - start_.transfers;
  }

  TurnTaking plan_;
  std::mutex& turn_;
  Device device_;
  TreeEvaluator solver_;
  StepKernels leapfrog_;
  DeviceExchange device_exchange_;
  std::optional<Shard> state_;
  Stopwatch lifetime_;
  double yielded_seconds_ = 0;
  Clocks start_;
  Clocks walk_start_;
  StepProfile profile_;
};

}  // namespace

std::vector<std::vector<StepProfile>> profile_steps(HostState& state, const Gravity& gravity,
                                                    const TurnTaking& plan) {
  const DeviceInfo info = list_devices().front();
  ProgramCache programs;
  NonPausingExchange exchange(plan.shares.size());
  std::mutex turn;
  std::vector<std::unique_ptr<TimedWorker>> workers;
  workers.reserve(plan.shares.size());
  for (std::size_t number = 0; number < plan.shares.size(); ++number) {
    workers.push_back(std::make_unique<TimedWorker>(info, programs, gravity, plan, exchange, number, turn));
  }
  const auto each = [&](const std::function<void(std::size_t)>& job) {
    std::vector<std::future<void>> jobs;
    jobs.reserve(plan.shares.size());
    for (std::size_t number = 0; number < plan.shares.size(); ++number) {
      jobs.push_back(std::async(std::launch::async, [&, number] {
        try {
          job(number);
        } catch (const ExchangeCancelled&) {
          return;
        } catch (...) {
          exchange.cancel();
          throw;
        }
      }));
    }
    for (std::future<void>& done : jobs) done.get();
  };

  for (const auto& worker : workers) worker->load(state);
  if (!plan.known_forces) each([&](std::size_t number) { workers[number]->find_forces(); });
  std::vector profiles(plan.steps, std::vector<StepProfile>(plan.shares.size()));
  for (auto& step : profiles) each([&](std::size_t number) { step[number] = workers[number]->step(); });
  std::size_t first = 0;
  for (const auto& worker : workers) {
    worker->state().download(state, first);
    first += worker->state().count();
  }
  return profiles;
}

}  // namespace polyglow
