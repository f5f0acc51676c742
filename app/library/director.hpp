#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace polyglow {

/// A thread that does its callers' work, one call at a time. A GL context stays current on it, so the callers
/// keep their own, and may come and go.
class Director {
 public:
  Director();
  Director(const Director&) = delete;
  Director& operator=(const Director&) = delete;
  ~Director();

  /// Waits for the work, and throws what it throws.
  void call(const std::function<void()>& work);

 private:
  void serve();

  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  std::exception_ptr failure_;
  bool ending_ = false;
  std::jthread thread_;  ///< Uses all of the above.
};

}  // namespace polyglow
