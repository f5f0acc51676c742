#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace polyglow {

/// A thread that does its callers' work, one call at a time. A GL context stays current on it, so the
/// callers' own contexts are never touched, and any thread may call or exit.
class EngineThread {
 public:
  EngineThread();
  EngineThread(const EngineThread&) = delete;
  EngineThread& operator=(const EngineThread&) = delete;
  ~EngineThread();

  /// Runs the work on the thread, waits for it, and rethrows what it throws. Any thread may call this.
  void call(const std::function<void()>& work);

 private:
  void serve();

  std::mutex caller_mutex_;  ///< A caller holds it for the whole of its call.
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  std::exception_ptr failure_;
  bool ending_ = false;
  std::jthread thread_;  ///< It is last, because it uses all of the members above.
};

}  // namespace polyglow
