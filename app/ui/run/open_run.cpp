#include "app/ui/run/open_run.hpp"

#include <utility>

#include "compute/settings/window_spelling.hpp"

namespace polyglow {
namespace {

LiveStatus with_labels(LiveStatus status) {
  for (std::string* message :
       {&status.notice, &status.overflow, &status.trouble, &status.force_compile_error})
    *message = spell_for_window(*message);
  for (ErrorWarning& warning : status.warnings) warning.words = spell_for_window(warning.words);
  for (WorkerReport& worker : status.workers) {
    worker.idle_reason = spell_for_window(worker.idle_reason);
    if (worker.route) worker.route->fallback = spell_for_window(worker.route->fallback);
  }
  return status;
}

}  // namespace

void OpenRun::begin(InputInfo input) {
  input_ = std::move(input);
  for (std::string& note : input_.notes) note = spell_for_window(note);
  status_ = {};
  incidents_.clear();
}

bool OpenRun::poll(LiveRun& run) {
  const LiveStatus last = std::exchange(status_, with_labels(run.status()));
  // A command that succeeds removes the error of the one before.
  if (status_.trouble.empty() && !last.trouble.empty() && messages_.error() == last.trouble)
    messages_.dismiss();
  if (status_.troubles != last.troubles && !status_.trouble.empty()) messages_.warn(status_.trouble);

  const std::scoped_lock lock(mutex_);
  const std::vector<std::string> added = std::exchange(new_incidents_, {});
  incidents_.insert(incidents_.end(), added.begin(), added.end());
  return !added.empty() || status_.overflow != last.overflow;
}

void OpenRun::add_incident(const std::string& description) {
  const std::scoped_lock lock(mutex_);
  new_incidents_.push_back(spell_for_window(description));
}

}  // namespace polyglow
