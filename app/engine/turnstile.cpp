#include "app/engine/turnstile.hpp"

namespace polyglow {

Turnstile::Turn::Turn(Turnstile& turnstile, const std::function<void()>& meanwhile) : turnstile_(turnstile) {
  std::unique_lock lock(turnstile.mutex_);
  turnstile.queue_.push_back(this);
  const auto first = [&] { return turnstile.queue_.front() == this; };
  while (!turnstile.moved_.wait_for(lock, std::chrono::milliseconds(4), first)) {
    lock.unlock();
    try {
      meanwhile();
    } catch (...) {
      leave();
      throw;
    }
    lock.lock();
  }
}

void Turnstile::Turn::leave() {
  const std::scoped_lock lock(turnstile_.mutex_);
  std::erase(turnstile_.queue_, this);
  turnstile_.moved_.notify_all();
}

}  // namespace polyglow
