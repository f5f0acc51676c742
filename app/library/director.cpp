#include "app/library/director.hpp"

#include <cfenv>
#include <utility>

namespace polyglow {

Director::Director() : thread_([this] { serve(); }) {}

Director::~Director() {
  const std::scoped_lock lock(mutex_);
  ending_ = true;
  changed_.notify_all();
}

void Director::call(const std::function<void()>& work) {
  const std::scoped_lock turn(turn_);
  std::unique_lock lock(mutex_);
  work_ = &work;
  changed_.notify_all();
  changed_.wait(lock, [&] { return work_ == nullptr; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Director::serve() {
  // A thread inherits its maker's rounding and traps, and hands them on to the workers.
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
