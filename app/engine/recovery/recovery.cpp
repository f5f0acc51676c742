#include "app/engine/recovery/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

WorkerPlan without(WorkerPlan plan, std::vector<WorkersLost::Loss> losses) {
  std::sort(losses.begin(), losses.end(), [](const auto& a, const auto& b) { return a.worker > b.worker; });
  for (const auto& loss : losses) {
    const auto place = static_cast<std::ptrdiff_t>(loss.worker);
    plan.devices.erase(plan.devices.begin() + place);
    if (!plan.shares.empty()) plan.shares.erase(plan.shares.begin() + place);
  }
  if (std::accumulate(plan.shares.begin(), plan.shares.end(), 0.0) == 0) plan.shares.clear();
  return plan;
}

}  // namespace

std::string Incident::words() const {
  return fmt::format("{}. After step {}, the other workers took over the particles of worker {}{}", cause,
                     step, worker,
                     resumed_from < step ? fmt::format(", and went back to step {}", resumed_from) : "");
}

void Recovery::start() {
  restart_count();
  while (!workers_.running()) {
    try {
      system_.start_workers();
    } catch (const WorkersLost& lost) {
      workers_.stop();
      if (!replace_default_devices(lost)) throw;
    }
  }
}

void Recovery::run(const std::function<void()>& action) {
  if (end_) std::rethrow_exception(end_);
  std::function<void()> repeat_lost_work;
  for (std::uint64_t reached = 0;;) {
    try {
      if (!workers_.running()) system_.start_workers();
      if (repeat_lost_work) repeat_lost_work();
      repeat_lost_work = nullptr;
      return action();
    } catch (const WorkersLost& lost) {
      // If workers are lost again while steps are being repeated, the goal is still that of the first loss.
      if (!repeat_lost_work) reached = system_.step();
      workers_.stop();
      std::function<void()> repeat = system_.roll_back();
      if (!repeat_lost_work) repeat_lost_work = std::move(repeat);
      drop_workers(lost, reached);
    } catch (...) {
      if (!workers_.running()) end_ = std::current_exception();
      throw;
    }
  }
}

/// Returns why the system does not fit on the workers of a plan, or nothing if it does.
std::optional<std::string> Recovery::why_not(const WorkerPlan& plan) const {
  try {
    check_memory(system_.count(), system_.footprint(), plan, workers_.devices(), workers_.cluster());
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Plans for the best of the devices that are left, and returns whether there are any that will do.
bool Recovery::replace_default_devices(const WorkersLost& lost) {
  if (!default_devices_) return false;
  WorkerPlan plan = workers_.plan();
  for (const auto& loss : lost.losses()) workers_.mark_unusable(plan.devices[loss.worker], loss.cause);
  plan.devices = default_devices(workers_.devices());
  if (!workers_.devices()[plan.devices.front()].unusable.empty() || why_not(plan)) return false;
  report_incidents(lost, system_.step());
  workers_.set_plan(plan);
  return true;
}

void Recovery::drop_workers(const WorkersLost& lost, std::uint64_t reached) {
  if (reached == first_step_ && replace_default_devices(lost)) return;
  WorkerPlan plan = without(workers_.plan(), lost.losses());
  std::string obstacle = "No worker is left";
  if (!plan.devices.empty()) {
    // Fixed shares are given up if the system no longer fits with them.
    if (!plan.shares.empty() && why_not(plan)) plan.shares.clear();
    const std::optional<std::string> reason = why_not(plan);
    obstacle = reason ? "The others cannot take over: " + *reason : "";
  }
  if (!obstacle.empty()) {
    end_ = std::make_exception_ptr(
        DeviceFault(fmt::format("{}. {}{}", lost.what(), obstacle, rescue(workers_.cluster()))));
    std::rethrow_exception(end_);
  }
  report_incidents(lost, reached);
  workers_.set_plan(std::move(plan));
}

void Recovery::report_incidents(const WorkersLost& lost, std::uint64_t reached) {
  for (const auto& loss : lost.losses()) {
    incidents_.push_back(
        {workers_.plan().devices[loss.worker], loss.cause, reached, system_.step(), loss.worker});
    if (const auto& report = workers_.fault_policy().on_incident) report(incidents_.back());
  }
}

std::string Recovery::rescue(Communicator& ranks) const {
  const auto& save = workers_.fault_policy().rescue;
  std::optional<Capture> copy;
  try {
    if (save) copy = system_.recovery_copy(ranks);
  } catch (const std::bad_alloc&) {
    return ". There is too little memory left to save the run";
  }
  return copy ? fmt::format(". {}. {} tests the drivers", save(*copy), command_name("doctor")) : "";
}

}  // namespace polyglow
