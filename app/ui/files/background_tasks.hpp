#pragma once

#include <functional>
#include <future>
#include <list>
#include <string>

#include "app/ui/window/messages.hpp"

namespace polyglow {

/// Writes files on other threads, and shows how each write ended. Only the main thread calls it, and the
/// messages outlive it. Its destructor waits for the writes.
class BackgroundTasks {
 public:
  /// It writes a file, on any thread, and returns a description of what it saved.
  using Task = std::function<std::string()>;

  explicit BackgroundTasks(Messages& messages) : messages_(messages) {}
  BackgroundTasks(const BackgroundTasks&) = delete;
  BackgroundTasks& operator=(const BackgroundTasks&) = delete;
  ~BackgroundTasks() { finish(); }

  /// `activity` is shown while the task runs, as in "Saving run.hdf5".
  void start(const std::string& activity, Task task);
  /// Reports the tasks that have ended.
  void poll();
  /// Waits for all tasks, and reports them.
  void finish();
  [[nodiscard]] bool running() const { return !running_.empty(); }

 private:
  Messages& messages_;
  std::list<std::future<std::string>> running_;
};

}  // namespace polyglow
