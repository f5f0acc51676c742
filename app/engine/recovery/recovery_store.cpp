#include "app/engine/recovery/recovery_store.hpp"

#include <algorithm>

namespace polyglow {
namespace {

/// Copies take about this fraction of a run's time.
constexpr double part_of_run = 0.01;
constexpr double shortest_gap_seconds = 0.25;

}  // namespace

void ReplayLog::forget_after(std::uint64_t step) {
  end_times.erase(end_times.lower_bound(step), end_times.end());
  step_changes.erase(step_changes.upper_bound(step), step_changes.end());
}

void RecoveryStore::restart(std::shared_ptr<const Snapshot> input, HostState state,
                            const Parameters& parameters, const RunState& run_state) {
  // States of the old shape then have nowhere to come back to, and are freed.
  spare_ = std::make_shared<Spare>();
  input_ = std::move(input);
  log_ = {};
  keep(lend(std::make_unique<HostState>(std::move(state))), parameters, run_state);
}

void RecoveryStore::restart(std::shared_ptr<const Snapshot> input, std::shared_ptr<const HostState> state,
                            const Parameters& parameters, const RunState& run_state) {
  spare_ = std::make_shared<Spare>();
  input_ = std::move(input);
  log_ = {};
  keep(std::move(state), parameters, run_state);
}

std::shared_ptr<HostState> RecoveryStore::lend(std::unique_ptr<HostState> state) const {
  return {state.release(), [home = std::weak_ptr(spare_)](HostState* released) {
            std::unique_ptr<HostState> owned(released);
            if (const std::shared_ptr<Spare> spare = home.lock()) {
              const std::scoped_lock lock(spare->mutex);
              spare->state.swap(owned);
            }
          }};
}

std::shared_ptr<HostState> RecoveryStore::take_spare() {
  std::unique_lock lock(spare_->mutex);
  std::unique_ptr<HostState> state = std::move(spare_->state);
  lock.unlock();
  const std::shared_ptr<const HostState> held = copy().state();
  return lend(state ? std::move(state) : std::make_unique<HostState>(held->empty_like(held->count())));
}

void RecoveryStore::keep(std::shared_ptr<const HostState> state, const Parameters& parameters,
                         const RunState& run_state) {
  // A copy can be made in the middle of a replay, which still needs the rest of the log.
  const std::uint64_t step = run_state.clock.step;
  std::erase_if(log_.end_times, [&](const auto& entry) { return entry.first < step; });
  std::erase_if(log_.step_changes, [&](const auto& entry) { return entry.first <= step; });
  // No rank gives up the old copy until all have the new one.
  ranks_.barrier();
  age_ = {};
  const std::scoped_lock lock(mutex_);
  copy_.emplace(input_, std::move(state), parameters, run_state);
  ++copies_;
}

Capture RecoveryStore::common_copy(Communicator& ranks) const {
  // A rank can be one copy ahead, but only until the others have left the barrier too.
  for (;;) {
    std::unique_lock lock(mutex_);
    const auto [own, number] = std::pair(copy_.value(), copies_);
    lock.unlock();
    if (ranks.all(ranks.roots(number) == number)) return own;
  }
}

Capture RecoveryStore::copy() const {
  const std::scoped_lock lock(mutex_);
  return copy_.value();
}

bool RecoveryStore::due() const {
  const std::scoped_lock lock(spare_->mutex);
  const double cost = transfer_seconds_ + (spare_->state ? 0 : allocation_seconds_);
  return age_.seconds() > std::max(cost / part_of_run, shortest_gap_seconds);
}

}  // namespace polyglow
