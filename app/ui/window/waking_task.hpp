#pragma once

#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "app/ui/window/window.hpp"
#include "compute/model/is_ready.hpp"

namespace polyglow {

/// Work on another thread, which wakes the window when it is done. Its destructor waits for the work.
template <typename Result>
class WakingTask {
 public:
  void start(std::function<Result()> work) {
    std::packaged_task<Result()> task(std::move(work));
    result_ = task.get_future();
    thread_ = std::jthread([task = std::move(task)]() mutable {
      task();
      Window::wake();
    });
  }

  [[nodiscard]] bool running() const { return result_.valid(); }
  /// Returns the result once, when it is ready, or throws what the work threw.
  std::optional<Result> take() {
    return running() && is_ready(result_) ? std::optional(result_.get()) : std::nullopt;
  }

 private:
  std::future<Result> result_;
  std::jthread thread_;
};

}  // namespace polyglow
