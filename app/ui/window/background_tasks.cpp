#include "app/ui/window/background_tasks.hpp"

#include <fmt/format.h>

#include "app/engine/failure.hpp"
#include "platform/console.hpp"

namespace polyglow {

void BackgroundTasks::finish() {
  for (const std::future<std::string>& errand : running_) errand.wait();
  poll();
}

void BackgroundTasks::start(const std::string& doing, std::function<std::string()> errand) {
  tell(doing + "…");
  running_.push_back(std::async(std::launch::async, std::move(errand)));
}

void BackgroundTasks::poll() {
  running_.remove_if([&](std::future<std::string>& errand) {
    if (errand.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    try {
      const std::string saved = errand.get();
      news_ = "Saved " + saved;
      since_news_ = {};
      print_message("saved {}\n", saved);
    } catch (const std::exception&) {
      complain("Nothing was saved: " + current_failure());
    }
    return true;
  });
  constexpr double news_seconds = 6;
  if (running_.empty() && since_news_.seconds() > news_seconds) news_.clear();
}

void BackgroundTasks::tell(std::string words) {
  news_ = std::move(words);
  since_news_ = {};
  trouble_.clear();
}

void BackgroundTasks::complain(std::string words) {
  print_message("warning: {}\n", words);
  trouble_ = std::move(words);
  news_.clear();
}

}  // namespace polyglow
