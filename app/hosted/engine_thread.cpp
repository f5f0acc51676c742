#include "app/hosted/engine_thread.hpp"

#include <cfenv>
#include <utility>

namespace polyglow {

EngineThread::EngineThread() : thread_([this] { serve(); }) {}

EngineThread::~EngineThread() {
  const std::scoped_lock lock(mutex_);
  ending_ = true;
  changed_.notify_all();
}

void EngineThread::call(const std::function<void()>& work, const std::function<void()>& while_waiting) {
  // The exception is kept apart from the task, so that only the calling thread ever destroys it.
  std::exception_ptr failure;
  std::unique_lock lock(mutex_);
  const std::future<void> done = calls_
                                     .emplace_back([&] {
                                       try {
                                         work();
                                       } catch (...) {
                                         failure = std::current_exception();
                                       }
                                     })
                                     .get_future();
  lock.unlock();
  changed_.notify_all();
  while (while_waiting && done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
    while_waiting();
  done.wait();
  if (failure) std::rethrow_exception(failure);
}

void EngineThread::serve() {
  // A new thread inherits the rounding mode and the floating-point traps of the thread that made it, and
  // would pass them on to the workers.
  std::fesetenv(FE_DFL_ENV);
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !calls_.empty() || ending_; });
    if (calls_.empty()) return;
    std::packaged_task<void()> next = std::move(calls_.front());
    calls_.pop_front();
    lock.unlock();
    next();
  }
}

}  // namespace polyglow
