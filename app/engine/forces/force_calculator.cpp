#include "app/engine/forces/force_calculator.hpp"

#include "app/engine/queries/queries.hpp"
#include "app/engine/run/loading.hpp"
#include "app/engine/run/run_model.hpp"
#include "app/engine/workers/placement/device_choice.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {

ForceCalculator::ForceCalculator(std::vector<DeviceInfo> devices, const WorkerPlan& plan)
    : workers_(std::move(devices), plan, std::nullopt, single_process(), {}),
      recovery_(*this, workers_, plan.by_default) {}

Footprint ForceCalculator::footprint() const {
  const Gravity& gravity = physics().gravity;
  Footprint footprint(physics().parameters, gravity.softening_levels.size(), gravity.extended);
  footprint.tracers = gravity.tracers;
  return footprint;
}

void ForceCalculator::start_workers() {
  loaded_.reset();
  // A worker that hung may still write to the old state.
  state_.reset();
  workers_.start(configuration_);
  started_precision_ = configuration_.precision();
}

bool ForceCalculator::find(const ForceProblem& problem, const Preferences& wanted, const ForceArrays& out,
                           const std::stop_token& stop) {
  configuration_ =
      configure(problem, wanted, hardware_of(workers_.plan(), workers_.devices(), workers_.cluster()));
  if (problem.wanted_rows() == 0) return true;
  if (configuration_.precision() != started_precision_) workers_.stop();
  bool found = false;
  recovery_.run([&] {
    Gravity& gravity = configuration_.physics->gravity;
    const std::optional<bool> fixed = fixed_precision(physics());
    gravity.extended = fixed.value_or(false);
    load(problem);
    found = evaluate(problem, stop);
    if (found && !fixed) {
      const auto choice = find_needed_precision(
          workers_, physics(), physics().parameters.time_step / configuration_.units.time, stop);
      gravity.extended = choice && choice->extended;
      if (gravity.extended) load(problem);
      found = choice && (!gravity.extended || evaluate(problem, stop));
    }
    if (found) read(problem, out);
  });
  return found;
}

/// Whether the worker's shard and solver suit this problem once they have its positions and masses.
/// Softenings and residues have columns of their own, and the direct solver notes which rows are tracers as
/// it loads them.
bool ForceCalculator::only_positions_differ() const {
  const Gravity& gravity = physics().gravity;
  return alone() && loaded_ && loaded_->count == count() && loaded_->gravity == gravity && !gravity.mixed() &&
         !gravity.extended && (!gravity.tracers || traits_of(gravity.solver).migrates);
}

void ForceCalculator::load(const ForceProblem& problem) {
  if (only_positions_differ()) {
    pack_positions(problem, configuration_.units, configuration_.precision(),
                   workers_.pool().ask([](Worker& worker) { return worker.forces().staging(); }).front());
    return workers_.pool().each([](Worker& worker) { worker.forces().load_staged_positions(); });
  }
  check_memory(count(), footprint(), workers_.plan(), workers_.devices());
  loaded_.reset();
  state_ = std::make_shared<HostState>(HostState::at_rest(count(), physics().parameters));
  state_->set_extended(physics().gravity.extended);
  state_->set_units(configuration_.units);
  for_each_row(count(), [&](std::size_t row) {
    state_->place(row, problem.position(row), problem.mass(row));
    state_->soften(
        row, row < problem.softenings.size() ? problem.softenings[row] : physics().parameters.softening);
  });
  workers_.divide(count(), footprint());
  workers_.pool().each([next = configuration_](Worker& worker) { worker.reconfigure(next); });
  const auto load =
      std::make_shared<const WorkerLoad>(prepare_load(state_, workers_, physics().gravity, false));
  workers_.pool().each([load](Worker& worker) { worker.load(*load); });
  loaded_ = physics();
}

/// Leaves the forces in the shards. An approximate solver is calibrated on the rows that are wanted.
bool ForceCalculator::evaluate(const ForceProblem& problem, const std::stop_token& stop) {
  const auto find_forces = [&](double scale) {
    if (!workers_.pool().all([scale, stop](Worker& worker) { return worker.forces().evaluate(scale, stop); }))
      return false;
    workers_.pool().each([in_place = alone()](Worker& worker) {
      in_place ? worker.forces().adopt_forces_in_place() : worker.forces().adopt_forces(false);
    });
    return true;
  };
  if (!physics().solver().calibration_interval(physics().gravity)) return find_forces(1);
  const auto reference = ForceErrorSample::quickest_for(physics());
  ForceErrorSample sample(workers_, physics(), reference, problem.first_wanted_row());
  if (alone() && reference == ForceErrorSample::Reference::walk) return evaluate_by_probes(sample, stop);
  const auto trial = [&](double scale) { return find_forces(scale) ? sample.measure(stop) : std::nullopt; };
  return physics().solver().calibrate(physics().gravity, std::nullopt, trial).has_value();
}

/// Gives the same forces, but each trial finds only those of the sample.
bool ForceCalculator::evaluate_by_probes(ForceErrorSample& sample, const std::stop_token& stop) {
  WorkerPool& pool = workers_.pool();
  const std::vector<cl_uint> rows(sample.indices().begin(), sample.indices().end());
  const auto trial = [&](double scale) {
    const auto probed = pool.ask([scale](Worker& worker) { return worker.forces().probe(scale); }).front();
    return probed ? sample.measure(*probed, stop) : std::nullopt;
  };
  return pool.all([rows, stop](Worker& worker) { return worker.forces().begin_probes(rows, stop); }) &&
         physics().solver().calibrate(physics().gravity, std::nullopt, trial) &&
         pool.all([](Worker& worker) { return worker.forces().finish_probes(); });
}

void ForceCalculator::read(const ForceProblem& problem, const ForceArrays& out) {
  const auto unpack = [&](std::span<const std::byte> rows, const HostState* order) {
    unpack_forces(rows, order, configuration_.units, configuration_.precision(), problem.first_wanted_row(),
                  out);
  };
  if (alone())
    return unpack(workers_.pool().ask([](Worker& worker) { return worker.forces().stage_forces(); }).front(),
                  nullptr);
  download_state(workers_, state_, count());
  unpack({state_->row(Column::force, 0), count() * row_bytes(Column::force, state_->precision())},
         state_.get());
}

}  // namespace polyglow
