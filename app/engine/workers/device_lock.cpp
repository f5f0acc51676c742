#include "app/engine/workers/device_lock.hpp"

namespace polyglow {

DeviceLock::Turn::Turn(DeviceLock& device_lock, const std::function<void()>& meanwhile)
    : device_lock_(device_lock) {
  std::unique_lock lock(device_lock.mutex_);
  device_lock.queue_.push_back(this);
  const auto first = [&] { return device_lock.queue_.front() == this; };
  while (!device_lock.moved_.wait_for(lock, std::chrono::milliseconds(4), first)) {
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
