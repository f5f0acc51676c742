#include "app/engine/workers/device_lock.hpp"

#include <thread>

namespace polyglow {

DeviceLock::Turn::Turn(DeviceLock& device_lock, const std::function<void()>& meanwhile, bool polling)
    : device_lock_(device_lock) {
  std::unique_lock lock(device_lock.mutex_);
  device_lock.queue_.push_back(this);
  const auto first = [&] { return device_lock.queue_.front() == this; };
  const auto awake = [&] { return first() || (polling && device_lock.queue_[1] == this); };
  const auto await_turn = [&] {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(4);
    device_lock.moved_.wait_until(lock, end, awake);
    while (!first() && std::chrono::steady_clock::now() < end) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
    return first();
  };
  while (!await_turn()) {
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

void DeviceLock::Turn::leave() {
  const std::scoped_lock lock(device_lock_.mutex_);
  std::erase(device_lock_.queue_, this);
  device_lock_.moved_.notify_all();
}

}  // namespace polyglow
