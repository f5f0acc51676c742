#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

namespace polyglow {

/// Lets the workers on one device launch one at a time, in the order in which they ask. A GPU that is given
/// kernels from two contexts at once keeps interrupting one for the other, which costs it over a tenth of its
/// time.
class DeviceLock {
 public:
  /// Holds the turn until it is destroyed.
  class Turn {
   public:
    /// Waits for the turn, calling `meanwhile` every few milliseconds. With `polling`, the thread does not
    /// sleep while it is next, since waking it would leave the device idle for longer than many kernels take.
    Turn(DeviceLock& device_lock, const std::function<void()>& meanwhile, bool polling = false);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { leave(); }

   private:
    void leave();

    DeviceLock& device_lock_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable moved_;
  std::vector<const Turn*> queue_;
};

}  // namespace polyglow
