#include "app/engine/run/distributed_state.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/engine/queries/queries.hpp"
#include "app/engine/run/loading.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

DistributedState::DistributedState(Deployment& workers, FramePublisher& publisher, RunModel model)
    : workers_(workers), publisher_(publisher), store_(workers.cluster()) {
  exchange_model(std::move(model));
  restart_from_input();
}

Footprint DistributedState::footprint() const {
  return footprint_of(*model_.input, parameters(), physics().gravity.softening_levels.size(), run.extended,
                      physics().gravity.tracers);
}

Instant DistributedState::instant() const {
  if (!publisher_.has_trails()) return {step(), run.clock.time};
  // The marks of a trail are a small fraction of a crossing time apart. In external fields, the bodies' own
  // mass may say nothing of their speed.
  const double steps = 0.02 * model_.units.crossing_time(model_.palette->mass) / parameters().time_step;
  const double most = parameters().external_forces.empty() ? 1e9 : 4;
  return {step(), run.clock.time, static_cast<std::uint64_t>(std::clamp(std::ceil(steps), 1.0, most))};
}

RunModel DistributedState::exchange_model(RunModel model) {
  publisher_.describe(
      {model.input, model.units, model.palette, model.physics.parameters.gravitational_constant});
  return std::exchange(model_, std::move(model));
}

void DistributedState::restart_from_input() {
  const Stopwatch stopwatch;
  const RunState run_state = first_run_state(model_);
  restart_from(first_state(model_, workers_.cluster()), run_state,
               fixed_precision(physics()).value_or(run_state.extended));
  store_.note_allocation(stopwatch.seconds());
}

void DistributedState::restart_from(HostState state, RunState run_state, bool extended) {
  if (std::exchange(run_state.extended, extended) != extended) {
    state.set_extended(extended);
    // Until there are forces, no step has been taken, and the input still has every digit of the state.
    if (extended && !run_state.initial_totals) state.take_residues(*model_.input);
  }
  model_.physics.gravity.extended = extended;
  store_.restart(model_.input, std::move(state), parameters(), run_state);
  roll_back();
}

void DistributedState::return_to(std::shared_ptr<const HostState> state, const RunState& run_state) {
  store_.restart(model_.input, std::move(state), parameters(), run_state);
  roll_back();
}

void DistributedState::roll_back() {
  const Capture copy = store_.copy();
  run = copy.run_state();
  model_.physics.parameters = copy.parameters();
  model_.physics.gravity.clustered = run.clustered;
  measured = {};
  copy_is_current_ = true;
}

void DistributedState::start_workers() {
  workers_.start(configuration());
  if (const auto& force = parameters().external_forces.force) install(*force);
  redistribute();
}

void DistributedState::reconfigure_workers() {
  publisher_.hold();
  workers_.pool().each([next = configuration()](Worker& worker) { worker.reconfigure(next); });
  if (const auto& force = parameters().external_forces.force) install(*force);
  redistribute();
}

void DistributedState::redistribute() {
  workers_.divide(physics().count, footprint());
  statistics.seconds_per_step = 0;
  load();
}

void DistributedState::load() {
  const SolverTraits& solver = traits_of(parameters().solver);
  // Where particles migrate, the first step finds the borders and the sizes of its buffers.
  first_typical_step = step() + (solver.migrates ? 1 : 0);
  publisher_.hold();
  const Stopwatch stopwatch;
  const auto load = std::make_shared<WorkerLoad>(prepare_load(
      store_.copy().state(), workers_, physics().gravity, solver.smoothing_lengths && run.initial_totals));
  load->step = step();
  load->box_scales = run.box_scales;
  workers_.pool().each([load](Worker& worker) {
    worker.scheduler().take_work_time();
    worker.load(*load);
  });
  store_.note_transfer(stopwatch.seconds());
  publisher_.publish(instant());
}

void DistributedState::download() {
  if (copy_is_current_) return;
  const Stopwatch stopwatch;
  const std::shared_ptr<HostState> state = store_.take_spare();
  download_state(workers_, state, physics().count);
  store_.keep(state, parameters(), run);
  store_.note_transfer(stopwatch.seconds());
  copy_is_current_ = true;
}

void DistributedState::keep_copy() {
  const Stopwatch stopwatch;
  download();
  statistics.keeping_seconds += stopwatch.seconds();
}

std::shared_ptr<const HostState> DistributedState::separate_copy() {
  std::shared_ptr<const HostState> held = store_.copy().state();
  if (copy_is_current_) return held;
  const auto state = std::make_shared<HostState>(held->empty_like(held->count()));
  download_state(workers_, state, physics().count);
  return state;
}

bool DistributedState::copy_is_due() const {
  return workers_.cluster().any(workers_.cluster().is_root() && store_.due());
}

void DistributedState::change_steps(const Parameters& parameters, const RunState& run_state) {
  model_.physics.parameters = parameters;
  run = run_state;
  // With block steps, the cost of a step changes with its length.
  statistics.seconds_per_step = 0;
  if (copy_is_current_) {
    store_.amend(parameters, run);
  } else {
    store_.log().step_changes.insert_or_assign(step(), ReplayLog::StepChange{parameters, run});
  }
}

void DistributedState::change_user_force(const UserForce& force) {
  // Steps that were repeated after a failure would feel the new force, so the copy must be of this step.
  download();
  install(force);
  model_.physics.parameters.external_forces.force = force;
  store_.amend(parameters(), run);
  measured.totals.reset();
}

/// Compiles a user's force on every worker of every process, and adopts it on all of them or on none.
void DistributedState::install(const UserForce& force) {
  std::string error;
  for (const auto& own :
       workers_.pool().ask([force](Worker& worker) { return worker.stepping().compile_force(force); }))
    error = own.value_or(error);
  if (workers_.cluster().any(!error.empty()))
    throw InputError(error.empty() ? "the force does not compile on another rank's device" : error);
  workers_.pool().each([force](Worker& worker) { worker.stepping().adopt_force(force); });
}

}  // namespace polyglow
