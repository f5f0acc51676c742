#include "app/engine/live/live_measurements.hpp"

#include <algorithm>

namespace polyglow {
namespace {

/// Finding the force error costs about a step, so both this many steps and this time pass between two.
constexpr std::uint64_t force_error_gap_steps = 50;
constexpr double force_error_gap_seconds = 1;
/// The energy may cost a step too, and gets at most this fraction of the time.
constexpr double measuring_fraction = 0.03;
constexpr double shortest_totals_gap_seconds = 0.1;
/// A paused run is measured only if that takes no longer than this.
constexpr double brief_measurement_seconds = 0.25;

}  // namespace

bool LiveMeasurements::due() const {
  const double gap = std::max(shortest_totals_gap_seconds, cost_seconds_ / measuring_fraction);
  return !measured_step_ || (simulation_.step() != *measured_step_ && since_totals_.seconds() > gap);
}

bool LiveMeasurements::due_while_paused() const {
  const double cost = simulation_.statistics().seconds_per_step;
  return measured_step_ != simulation_.step() &&
         (needs_no_forces() || (cost > 0 && cost < brief_measurement_seconds));
}

bool LiveMeasurements::measure(const std::stop_token& stop) {
  const Stopwatch stopwatch;
  const auto totals = simulation_.measure(stop);
  // A measurement that needs no forces is brief, unless it happens to meet a calibration.
  cost_seconds_ =
      needs_no_forces() ? std::min(stopwatch.seconds(), 2 * cost_seconds_ + 1e-3) : stopwatch.seconds();
  const std::uint64_t step = simulation_.step();
  const bool with_error = !measured_step_ || status_.paused ||
                          (step >= force_error_step_ + force_error_gap_steps &&
                           since_force_error_.seconds() > force_error_gap_seconds);
  const auto force_error = with_error ? simulation_.force_error(stop) : status_.force_error;
  if (stop.stop_requested()) return false;

  status_.totals = totals;
  status_.force_error = force_error;
  measured_step_ = step;
  since_totals_ = {};
  if (with_error) {
    force_error_step_ = step;
    since_force_error_ = {};
  }
  const bool periodic = simulation_.parameters().box.periodic();
  if (const auto error = simulation_.errors().energy_error(); periodic && error)
    status_.box_energy_error = error;
  // The plots go from left to right in the direction of the run.
  history_.add(simulation_.clock().directed(simulation_.time()),
               simulation_.run_state().initial_totals.value(), *totals,
               simulation_.inspector().frame_info()->palette->mass, simulation_.statistics().seconds_per_step,
               periodic ? std::optional(status_.box_energy_error.value_or(0)) : std::nullopt);
  status_.history = std::make_shared<const History>(history_);
  return true;
}

void LiveMeasurements::forget(bool and_history) {
  if (and_history) history_ = {};
  if (and_history) status_.box_energy_error.reset();
  status_.history = std::make_shared<const History>(history_);
  status_.totals.reset();
  status_.force_error.reset();
  measured_step_.reset();
}

}  // namespace polyglow
