#include "app/ui/files/background_tasks.hpp"

#include "app/engine/failure.hpp"
#include "compute/model/is_ready.hpp"
#include "compute/settings/window_spelling.hpp"
#include "platform/console.hpp"

namespace polyglow {

void BackgroundTasks::start(const std::string& activity, Task task) {
  messages_.inform(activity + "…");
  running_.push_back(std::async(std::launch::async, std::move(task)));
}

void BackgroundTasks::poll() {
  running_.remove_if([&](std::future<std::string>& task) {
    if (!is_ready(task)) return false;
    try {
      const std::string saved = spell_for_window(task.get());
      messages_.set_notice("Saved " + saved);
      print_message("saved {}\n", saved);
    } catch (const std::exception&) {
      messages_.warn("Nothing was saved: " + current_failure());
    }
    return true;
  });
}

void BackgroundTasks::finish() {
  for (const std::future<std::string>& task : running_) task.wait();
  poll();
}

}  // namespace polyglow
