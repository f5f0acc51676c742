// How a simulation outlives its workers.
#include <fmt/format.h>

#include <numeric>

#include "app/engine/simulation.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/engine/workers/worker_pool.hpp"
#include "compute/model/input_error.hpp"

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

const char* likely_cause(Overflow::Quantity quantity, const Parameters& parameters) {
  if (quantity != Overflow::Quantity::force && parameters.external_forces.force)
    return "Check that the scene's own force is finite wherever particles go, or use a smaller --dt";
  if (quantity == Overflow::Quantity::outside)
    return "It most likely met a point mass: give that a radius, or use a smaller --dt";
  if (quantity != Overflow::Quantity::force)
    return "The time step is most likely far too long: use a smaller --dt, and check that --G suits the "
           "input's units";
  return parameters.softening == 0
             ? "Two particles most likely met: use a --softening above 0, or a smaller --dt"
             : "Softening should prevent that, so the device may be computing wrongly: 'polyglow bench' "
               "checks it. "
               "Otherwise use a larger --softening or a smaller --dt";
}

}  // namespace

std::string Incident::words() const {
  return fmt::format("{}. After step {}, the other workers took over the particles of worker {}{}", cause,
                     step, worker,
                     resumed_from < step ? fmt::format(", and went back to step {}", resumed_from) : "");
}

void Simulation::recover() {
  surviving([&] { pool_->throw_if_failed(); });
}

void Simulation::throw_if_failed() const {
  if (end_) std::rethrow_exception(end_);
  pool_->throw_if_failed();
}

/// Does `action`, anew after each loss of workers. So it must change the course only once its jobs are done.
void Simulation::surviving(const std::function<void()>& action) {
  if (end_) std::rethrow_exception(end_);
  if (surviving_) return action();
  surviving_ = true;
  const std::shared_ptr<void> leaving(nullptr, [this](void*) { surviving_ = false; });
  for (std::optional<Goal> goal;;) {
    try {
      if (!pool_) start_pool(plan_);
      if (goal) catch_up(*goal);
      goal.reset();
      return action();
    } catch (const WorkersLost& lost) {
      if (!goal) goal = {run_state_, totals_.has_value()};
      pool_.reset();
      go_back();
      drop_workers(lost, goal->run_state.clock.step);
    } catch (...) {
      if (!pool_ && !end_) end_ = std::current_exception();
      throw;
    }
  }
}

void Simulation::go_back() {
  run_state_ = recovery_store_.kept().run_state;
  totals_.reset();
  force_error_.reset();
  kept_is_current_ = true;
}

/// Plans for the default devices among those that are left, if nobody chose the devices and no step is taken.
bool Simulation::fall_back(const WorkersLost& lost) {
  if (!default_devices_ || steps_taken() > 0) return false;
  for (const auto& loss : lost.losses()) devices_[plan_.devices[loss.worker]].unusable = loss.cause;
  WorkerPlan rest = plan_;
  rest.devices = default_devices(devices_);
  if (!devices_[rest.devices.front()].unusable.empty()) return false;
  try {
    check_memory(count(), footprint(), rest, devices_, cluster_);
  } catch (const InputError&) {
    return false;
  }
  note_incidents(lost, step());
  plan_ = rest;
  return true;
}

void Simulation::note_incidents(const WorkersLost& lost, std::uint64_t reached) {
  for (const auto& loss : lost.losses()) {
    incidents_.push_back({plan_.devices[loss.worker], loss.cause, reached, step(), loss.worker});
    if (const auto& tell = configuration_->fault_policy.on_incident) tell(incidents_.back());
  }
}

void Simulation::drop_workers(const WorkersLost& lost, std::uint64_t reached) {
  if (reached == first_step_ && fall_back(lost)) return;
  WorkerPlan rest = without(plan_, lost.losses());
  std::string obstacle = rest.devices.empty() ? "No worker is left" : "";
  while (obstacle.empty()) {
    try {
      check_memory(count(), footprint(), rest, devices_, cluster_);
      break;
    } catch (const InputError& error) {
      if (rest.shares.empty()) obstacle = fmt::format("The others cannot take over: {}", error.what());
      rest.shares.clear();
    }
  }
  if (!obstacle.empty()) {
    end_ = std::make_exception_ptr(DeviceFault(fmt::format("{}. {}{}", lost.what(), obstacle, rescue())));
    std::rethrow_exception(end_);
  }
  note_incidents(lost, reached);
  plan_ = std::move(rest);
}

/// What to add to the error.
std::string Simulation::rescue() const {
  const auto& save = configuration_->fault_policy.rescue;
  if (!save) return {};
  const auto [state, run_state] = recovery_store_.kept();
  return ". " + save(Capture(input_, *state, parameters_, run_state)) +
         ". 'polyglow doctor' tests the drivers";
}

/// The same steps give the same bits, so callers see no trace of the loss.
void Simulation::catch_up(const Goal& goal) {
  const std::stop_token& quitting = configuration_->fault_policy.quitting;
  auto& landings = recovery_store_.landings;
  for (const std::uint64_t end = goal.run_state.clock.step; step() < end;) {
    const auto landing = landings.lower_bound(step());
    const std::uint64_t whole = (landing == landings.end() ? end : std::min(landing->first, end)) - step();
    if (!settle_errors(quitting) || (whole > 0 ? take_steps(whole, parameters_.time_step, quitting)
                                               : approach(landing->second, 1, quitting)) == 0) {
      landings.erase(landings.lower_bound(step()), landings.end());
      return;
    }
  }
  if (goal.measured) {
    measure(quitting);
  } else if (goal.run_state.calibrated) {
    settle_tree(quitting);
  }
}

/// Collective. If any worker has an alarm, it returns to the kept state and throws.
void Simulation::heed(const std::vector<std::optional<Overflow>>& alarms) {
  std::vector<Overflow> raised;
  for (const auto& alarm : alarms) {
    if (alarm) raised.push_back(*alarm);
  }
  raised = cluster_.gather(raised);
  if (raised.empty()) return;
  const Overflow first = *std::min_element(raised.begin(), raised.end());
  constexpr std::array names{"position", "force", "velocity", "acceleration"};
  fail_as_not_finite(fmt::format(
      "the state is not finite at step {}: the {} of particle {} of the input overflowed{}. {}",
      step() + first.step + 1, names.at(static_cast<std::size_t>(first.quantity)), first.input_index + 1,
      first.quantity == Overflow::Quantity::position ? ", or passed 1e18 times the system's size" : "",
      likely_cause(first.quantity, parameters_)));
}

void Simulation::return_to_kept_state() {
  go_back();
  recovery_store_.landings.clear();
  load();
}

void Simulation::fail_as_not_finite(const std::string& message) {
  return_to_kept_state();
  throw NotFinite(message);
}

}  // namespace polyglow
