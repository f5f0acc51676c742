#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

namespace polyglow {

/// A thread that does its callers' work, one call at a time and in their order. A GL context stays current on
/// it, so the callers' own contexts are never touched, and any thread may call or exit.
class EngineThread {
 public:
  EngineThread();
  EngineThread(const EngineThread&) = delete;
  EngineThread& operator=(const EngineThread&) = delete;
  ~EngineThread();

  /// Runs the work on the thread, waits for it, and rethrows what it throws. Meanwhile the calling thread
  /// calls `while_waiting`, if there is one, twenty times a second. That must not throw, and may call this
  /// again.
  void call(const std::function<void()>& work, const std::function<void()>& while_waiting = {});

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> calls_;
  bool ending_ = false;
  std::jthread thread_;  ///< It is last, because it uses all of the members above.
};

/// An object that is made, used and destroyed on an EngineThread of its own.
template <typename Object>
class OnThread {
 public:
  /// `make` makes the object in the place that it is given.
  explicit OnThread(const std::function<void(std::optional<Object>&)>& make,
                    const std::function<void()>& while_waiting = {}) {
    thread_.call([&] { make(object_); }, while_waiting);
  }
  OnThread(const OnThread&) = delete;
  OnThread& operator=(const OnThread&) = delete;
  ~OnThread() {
    thread_.call([&] { object_.reset(); });
  }

  /// Returns what the work returns for the object.
  template <typename Work>
  auto call(const Work& work, const std::function<void()>& while_waiting = {}) {
    using Answer = std::invoke_result_t<Work, Object&>;
    if constexpr (std::is_void_v<Answer>) {
      thread_.call([&] { work(*object_); }, while_waiting);
    } else {
      std::optional<Answer> answer;
      thread_.call([&] { answer.emplace(work(*object_)); }, while_waiting);
      return std::move(*answer);
    }
  }

 private:
  std::optional<Object> object_;
  EngineThread thread_;
};

}  // namespace polyglow
