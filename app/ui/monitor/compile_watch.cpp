#include "app/ui/monitor/compile_watch.hpp"

namespace polyglow {

void CompileWatch::add(std::size_t device, const std::shared_ptr<const Heartbeat>& heartbeat) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(workers_, [](const auto& worker) { return worker.second.expired(); });
  workers_.emplace_back(device, heartbeat);
}

void CompileWatch::poll() {
  // Shorter compilations are not shown, and nor are shorter gaps between two.
  constexpr double brief_seconds = 0.4;
  const std::scoped_lock lock(mutex_);
  for (const auto& [device, watched] : workers_) {
    const std::shared_ptr<const Heartbeat> heartbeat = watched.lock();
    if (!heartbeat || !heartbeat->compiling() || heartbeat->abandoned()) continue;
    if (!since_first_) since_first_.emplace();
    if (since_first_->seconds() > brief_seconds) name_ = devices_[device].product_name();
    since_last_ = {};
    return;
  }
  if (since_last_.seconds() < brief_seconds) return;
  since_first_.reset();
  name_.clear();
}

}  // namespace polyglow
