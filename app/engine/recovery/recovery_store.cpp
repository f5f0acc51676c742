#include "app/engine/recovery/recovery_store.hpp"

#include <utility>

namespace polyglow {
namespace {

constexpr double part_of_run = 0.01;
constexpr double shortest_gap_seconds = 0.25;

}  // namespace

void RecoveryStore::keep(std::shared_ptr<HostState> state, const RunState& run_state) {
  const std::scoped_lock lock(mutex_);
  spare_ = std::exchange(state_, std::move(state));
  run_state_ = run_state;
  landings.clear();
  age_ = {};
}

void RecoveryStore::restart(std::shared_ptr<HostState> state, const RunState& run_state) {
  keep(std::move(state), run_state);
  spare_.reset();
}

void RecoveryStore::amend(const RunState& run_state) {
  const std::scoped_lock lock(mutex_);
  run_state_ = run_state;
}

RecoveryStore::Kept RecoveryStore::kept() const {
  const std::scoped_lock lock(mutex_);
  return {state_, run_state_};
}

std::shared_ptr<HostState> RecoveryStore::take_spare() {
  std::shared_ptr<HostState> spare = std::exchange(spare_, nullptr);
  // A hung worker, or a rescue, may still be reading it.
  if (spare && spare.use_count() == 1 && spare->count() == state_->count()) return spare;
  return std::make_shared<HostState>(*state_);
}

bool RecoveryStore::due() const {
  return age_.seconds() > std::max((cost_ + (spare_ ? 0 : making_)) / part_of_run, shortest_gap_seconds);
}

}  // namespace polyglow
