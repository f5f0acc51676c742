#include "app/engine/workers/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <future>

#include "app/engine/failure.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

constexpr double quitting_seconds = 5;
constexpr double compiler_allowance = 10;

/// An abandoned thread outlives whatever made it.
std::atomic<bool>& any_abandoned() {
  static constinit std::atomic<bool> flag = false;
  return flag;
}

}  // namespace

Watchdog::Watchdog(std::vector<std::shared_ptr<Heartbeat>> heartbeats, double hang_seconds,
                   std::stop_token quitting, Report report)
    : heartbeats_(std::move(heartbeats)),
      hang_seconds_(hang_seconds),
      quitting_(std::move(quitting)),
      report_(std::move(report)),
      silences_(heartbeats_.size()),
      thread_([this](const std::stop_token& stop) {
        // It counts its own polls and reads no clock, so that it does not take a suspended process for a hung
        // one.
        const std::chrono::duration<double> gap(std::min(hang_seconds_ / 8, 0.25));
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        while (!stopped.wait_for(lock, stop, gap, [&] { return stop.stop_requested(); })) poll(gap.count());
      }) {}

void Watchdog::poll(double seconds_passed) {
  double limit = quitting_.stop_requested() ? std::min(hang_seconds_, quitting_seconds) : hang_seconds_;
  // A driver that compiles for one worker may keep the others waiting.
  if (std::any_of(heartbeats_.begin(), heartbeats_.end(), [](const auto& heartbeat) {
        return heartbeat->compiling() && !heartbeat->idle() && !heartbeat->abandoned();
      }))
    limit *= compiler_allowance;
  for (std::size_t worker = 0; worker < heartbeats_.size(); ++worker) {
    Heartbeat& heartbeat = *heartbeats_[worker];
    Silence& silence = silences_[worker];
    const std::uint64_t beats = heartbeat.beats();
    if (beats != silence.beats || heartbeat.idle() || heartbeat.abandoned()) {
      silence = {beats};
      continue;
    }
    silence.seconds += seconds_passed;
    const char* call = heartbeat.call();
    if (silence.seconds < limit || !heartbeat.abandon(beats)) continue;
    any_abandoned() = true;
    report_(worker, fmt::format("it hung{} for {:.3g} s ({} allows a slow device more)",
                                call != nullptr ? std::string(" in ") + call : "", silence.seconds,
                                option_name("hang_seconds")));
  }
}

void run_watched(const FaultPolicy& fault_policy,
                 const std::function<void(const std::shared_ptr<Heartbeat>&)>& work) {
  const auto heartbeat = std::make_shared<Heartbeat>();
  std::promise<std::string> hang;
  std::future<std::string> cause = hang.get_future();
  const Watchdog watchdog({heartbeat}, fault_policy.hang_seconds, fault_policy.quitting,
                          [&](std::size_t, const std::string& words) { hang.set_value(words); });
  std::packaged_task<void()> task([work, heartbeat] { work(heartbeat); });
  std::future<void> done = task.get_future();
  std::thread thread(std::move(task));
  while (!heartbeat->abandoned() &&
         done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
  }
  heartbeat->set_idle(true);
  if (heartbeat->abandoned()) {
    thread.detach();
    throw DeviceFault(cause.get());
  }
  thread.join();
  done.get();
}

bool has_abandoned_workers() {
  return any_abandoned();
}

}  // namespace polyglow
