#include "app/library/engine_thread.hpp"

#include <cfenv>
#include <utility>

namespace polyglow {

EngineThread::EngineThread() : thread_([this] { serve(); }) {}

EngineThread::~EngineThread() {
  const std::scoped_lock lock(mutex_);
  ending_ = true;
  changed_.notify_all();
}

void EngineThread::call(const std::function<void()>& work) {
  const std::scoped_lock one_caller(caller_mutex_);
  std::unique_lock lock(mutex_);
  work_ = &work;
  changed_.notify_all();
  changed_.wait(lock, [&] { return work_ == nullptr; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void EngineThread::serve() {
  // A new thread inherits the rounding mode and the floating-point traps of the thread that made it, and
  // would pass them on to the workers.
  std::fesetenv(FE_DFL_ENV);
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return work_ != nullptr || ending_; });
    if (work_ == nullptr) return;
    try {
      (*work_)();
    } catch (...) {
      failure_ = std::current_exception();
    }
    work_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace polyglow
