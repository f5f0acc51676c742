#include "app/engine/workers/interop/pairing_turn.hpp"

#include <condition_variable>
#include <mutex>

namespace polyglow {
namespace {

struct PairingTurns {
  std::mutex mutex;
  std::condition_variable ended;
  std::shared_ptr<Heartbeat> holder;
};

/// It is never destroyed, because an abandoned worker may wake while the process exits.
PairingTurns& pairing_turns() {
  static PairingTurns& turns = *new PairingTurns;
  return turns;
}

}  // namespace

PairingTurn::PairingTurn(std::shared_ptr<Heartbeat> heartbeat) : heartbeat_(std::move(heartbeat)) {
  PairingTurns& turns = pairing_turns();
  std::unique_lock lock(turns.mutex);
  const auto is_free = [&] { return !turns.holder || turns.holder->abandoned(); };
  while (!turns.ended.wait_for(lock, std::chrono::milliseconds(20), is_free)) heartbeat_->beat();
  turns.holder = heartbeat_;
}

PairingTurn::~PairingTurn() {
  PairingTurns& turns = pairing_turns();
  const std::scoped_lock lock(turns.mutex);
  if (turns.holder == heartbeat_) turns.holder.reset();
  turns.ended.notify_all();
}

}  // namespace polyglow
