#include "app/engine/simulation.hpp"

#include "compute/settings/fingerprint.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "app/engine/queries/analysis_query.hpp"
#include "app/engine/queries/queries.hpp"
#include "app/engine/run/load_balancing.hpp"
#include "app/engine/workers/placement/device_choice.hpp"
#include "compute/model/input_error.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {
namespace {

RunModel checked_model(std::shared_ptr<const Snapshot> input, const Parameters& parameters,
                       const Deployment& workers) {
  check_run(*input, parameters, workers);
  return make_model(std::move(input), parameters, workers.any_draws());
}

}  // namespace

Simulation::Simulation(Snapshot input, const Parameters& parameters, std::vector<DeviceInfo> devices,
                       const WorkerPlan& plan, const std::optional<Screen>& screen, Cluster& cluster,
                       FaultPolicy fault_policy)
    : ParticleSystem(std::move(devices), plan, screen, cluster, std::move(fault_policy)),
      origin_(adapt_input(std::move(input), parameters)),
      first_parameters_(parameters),
      state_(workers_, publisher_, checked_model(origin_, parameters, workers_)),
      forces_(workers_, publisher_, state_),
      errors_(workers_, state_, forces_),
      steps_(workers_, publisher_, state_, forces_, errors_),
      replay_(state_, forces_, errors_, steps_, workers_.fault_policy().quitting) {
  cluster.require_same(fingerprint(parameters), "parameters");
  inspector().set_first_view(*origin_);
  recovery_.start();
  cluster.set_save_on_failure([this](Communicator& ranks) { return recovery_.rescue(ranks); });
}

Simulation::~Simulation() {
  cluster().set_save_on_failure({});
}

/// Does `action` so that it survives the loss of workers, and so that steps which go wrong are undone.
void Simulation::guarded(const std::function<void()>& action) {
  recovery_.run([&] {
    try {
      action();
    } catch (const StepsFailed&) {
      replay_.undo_failed_steps();
      throw;
    }
  });
}

std::size_t Simulation::advance(std::size_t steps, const std::stop_token& stop) {
  return take_steps([&] { return steps_.advance(steps, stop); });
}

std::size_t Simulation::advance_towards(double end, std::size_t steps, const std::stop_token& stop) {
  return take_steps([&] { return steps_.advance_towards(end, steps, stop); });
}

/// Takes a batch, and then balances the load and renews the recovery copy if those are due.
std::size_t Simulation::take_steps(const std::function<std::size_t()>& take_batch) {
  std::size_t steps = 0;
  // If the first step was rejected and the steps were tightened, none was taken, and it is tried again.
  for (std::optional<std::uint64_t> before; steps == 0 && before != state_.run.errors.tightenings;) {
    before = state_.run.errors.tightenings;
    guarded([&] { steps = take_batch(); });
  }
  if (steps == 0) return 0;
  const std::size_t incidents_before = incidents().size();
  recovery_.run([&] {
    if (incidents().size() == incidents_before)
      rebalance(workers_, state_, statistics().seconds_per_step * static_cast<double>(steps), steps);
    // A run that stops when it is wrong makes its copies as it passes its checks.
    if (!stops_when_wrong(parameters()) && state_.copy_is_due()) state_.keep_copy();
  });
  return steps;
}

double Simulation::lead_for(double part) const {
  const double span = clock().directed(part * parameters().time_step);
  const std::optional<Expansion>& expansion = parameters().box.expansion;
  return expansion ? span / (time() * expansion->rate(time())) : span;
}

void Simulation::check_errors(const std::stop_token& stop) {
  if (steps_taken() > 0) guarded([&] { errors_.check_now(stop); });
}

std::optional<Totals> Simulation::measure(const std::stop_token& stop) {
  std::optional<Totals> totals;
  guarded([&] { totals = forces_.totals(stop); });
  return totals;
}

std::optional<double> Simulation::force_error(const std::stop_token& stop) {
  std::optional<double> error;
  guarded([&] { error = forces_.force_error(stop); });
  return error;
}

Structure Simulation::structure() {
  Structure structure;
  recovery_.run([&] { structure = measure_structure(workers_, count(), state_.model().units); });
  return structure;
}

std::optional<Analysis> Simulation::analyse(const AnalysisRequest& request, const std::stop_token& stop) {
  request.check();
  if (parameters().box.periodic())
    return Analysis{.time = time(), .box = analyse_box(current_state().in_slices(cluster()).snapshot())};
  std::optional<Analysis> analysis;
  // Unbinding works on a copy of each shard, as block steps do.
  Footprint with_copy = footprint();
  with_copy.parameters.block_steps = true;
  check_memory(count(), with_copy, plan(), workers_.devices(), cluster());
  // The first forces calibrate the solver and choose the precision.
  if (!state_.run.initial_totals && !measure(stop)) return analysis;
  recovery_.run([&] {
    analysis = analyse_system(workers_, state_.model(), state_.run.tolerance_scale, request, stop);
    discard_work_times(workers_);
  });
  if (analysis) analysis->time = time();
  return analysis;
}

Capture Simulation::current_state() {
  recovery_.run([&] { state_.download(); });
  return {state_.model().input, state_.store().copy().state(), parameters(), state_.run};
}

Particles Simulation::particles() {
  const Snapshot& input = *state_.model().input;
  Particles particles = input.particles;
  if (has_moved(state_.run, input))
    current_state().in_slices(cluster()).state()->unpack(particles, input.first(), parameters().box,
                                                         peculiar_factor(input, time()));
  return particles;
}

std::vector<Force> Simulation::forces() {
  measure();
  return current_state().in_slices(cluster()).state()->forces(state_.model().input->first());
}

std::optional<Capture> Simulation::capture() {
  return current_state().to_write(cluster());
}

Hardware Simulation::hardware() const {
  return hardware_of(plan(), workers_.devices(), cluster());
}

void Simulation::retune(const Parameters& parameters) {
  if (!(parameters.time_step > 0)) throw InputError("the time step must be above 0");
  if (clock().backwards) check_reversible(parameters.external_forces);
  const Parameters& old = state_.parameters();
  const double progress = errors_.progress();
  if (same_forces(old, parameters) && old.external_forces == parameters.external_forces) {
    // Only the steps change, so the workers keep their particles and their kernels.
    check_parameters(parameters);
    recover();
    state_.change_steps(parameters,
                        parameters.time_step == old.time_step ? state_.run : with_new_time_step(state_.run));
    errors_.restart_at_this_step();
    first_parameters_ = parameters;
  } else {
    check_run(*state_.model().input, parameters, workers_);
    restart_from(adapt_input(current_state().in_slices(cluster()).checkpoint(), parameters), parameters);
  }
  errors_.count_progress_from(progress);
  retuned_ = true;
}

void Simulation::change(const Request& request) {
  std::optional<Snapshot> now;
  const auto fetch = [&]() -> const Snapshot& {
    return now.emplace(current_state().in_slices(cluster()).checkpoint());
  };
  // Fetching may replace the parameters in a recovery, so the choice works on a copy.
  const Parameters chosen = choose_again_lazily(request, Parameters(parameters()), fetch, hardware());
  now.reset();
  retune(chosen);
}

void Simulation::set_backwards(bool backwards) {
  if (backwards == clock().backwards) return;
  if (backwards) check_reversible(parameters().external_forces);
  HostState reversed = *current_state().state();
  reversed.reverse_time();
  RunState run_state = state_.run;
  run_state.clock.start_epoch();
  run_state.clock.backwards = backwards;
  const Capture turned(state_.model().input, std::make_shared<const HostState>(std::move(reversed)),
                       parameters(), run_state);
  const Parameters first = first_parameters_;
  publisher_.clear_trail();
  restart_from(std::make_shared<const Snapshot>(turned.in_slices(cluster()).checkpoint()),
               turned.parameters());
  first_parameters_ = first;
}

void Simulation::kick(std::span<const glm::dvec3> changes) {
  if (changes.size() != count())
    throw InputError(
        fmt::format("there are {} particles and {} kicks; give one for each", count(), changes.size()));
  // The precision is chosen with the first forces, from the input's own digits.
  if (!state_.run.initial_totals) measure();
  Totals before;
  recovery_.run([&] { before = forces_.motion(); });
  HostState kicked = *current_state().state();
  kicked.kick(changes, peculiar_factor(*state_.model().input, time()));
  RunState run_state = state_.run;
  run_state.kicked = true;
  state_.restart_from(std::move(kicked), run_state, run_state.extended);
  guarded([&] { forces_.resume_after_kick(before); });
}

void Simulation::set_force(const UserForce& force) {
  if (parameters().external_forces.force) {
    check_external_forces({.force = force});
    return recovery_.run([&] { state_.change_user_force(force); });
  }
  Request request{preferences_for(parameters()), parameters().gravitational_constant};
  request.wanted.external_forces.force = force;
  change(request);
}

void Simulation::replace(Snapshot input) {
  const Parameters chosen = choose_for_other_particles(untightened(), input, hardware());
  check_run(input, chosen, workers_);
  publisher_.clear_trail();
  publisher_.follow(std::nullopt);
  restart_from(adapt_input(std::move(input), chosen), chosen);
  origin_ = state_.model().input;
  retuned_ = false;
  inspector().set_first_view(*origin_);
  recovery_.restart_count();
}

void Simulation::reset() {
  publisher_.clear_trail();
  if (Parameters first = untightened();
      retuned_ || first != parameters() || state_.model().input != origin_) {
    // What was chosen from a later state may not suit the first.
    if (retuned_) first = choose_for_other_particles(first, *origin_, hardware());
    restart_from(origin_->restart ? adapt_input(*origin_, first) : origin_, first);
    retuned_ = state_.model().input != origin_;
    return;
  }
  const Gravity before = state_.physics().gravity;
  errors_.restart();
  state_.restart_from_input();
  recovery_.run([&] { state_.physics().gravity == before ? state_.load() : state_.reconfigure_workers(); });
}

/// The user's force may have changed since the first parameters, and stays as it is now.
Parameters Simulation::untightened() const {
  Parameters first = first_parameters_;
  first.external_forces = parameters().external_forces;
  return first;
}

SavedState Simulation::save_state() {
  std::shared_ptr<const HostState> particles;
  recovery_.run([&] { particles = state_.separate_copy(); });
  return {state_.model(),     particles,          state_.run,        errors_.saved_progress(),
          errors_.warnings(), publisher_.trail(), first_parameters_, retuned_};
}

void Simulation::restore(const SavedState& saved) {
  const Physics& physics = saved.model.physics;
  const bool same = saved.model.input == state_.model().input &&
                    physics.gravity == state_.physics().gravity &&
                    physics.parameters.external_forces == parameters().external_forces;
  const auto set_state = [&] {
    state_.return_to(saved.particles, saved.run);
    errors_.resume(saved.progress, saved.warnings, same);
    publisher_.set_trail(saved.trail);
  };
  if (same) {
    // The workers keep their kernels.
    state_.exchange_model(saved.model);
    set_state();
    recovery_.run([&] { state_.load(); });
  } else {
    switch_model(saved.model, set_state);
  }
  first_parameters_ = saved.first_parameters;
  retuned_ = saved.retuned;
}

/// Starts from an adapted input.
void Simulation::restart_from(std::shared_ptr<const Snapshot> input, const Parameters& parameters) {
  switch_model(make_model(std::move(input), parameters, workers_.any_draws()),
               [&] { state_.restart_from_input(); });
  first_parameters_ = state_.parameters();
}

/// Goes on under another model, from the state that `set_state` gives the host. If the workers cannot take
/// it, this goes back to the present state and throws.
void Simulation::switch_model(RunModel model, const std::function<void()>& set_state) {
  const Capture before = current_state();
  // A worker's contexts and drawing kernels are made for one precision.
  if (model.physics.parameters.precision != before.parameters().precision) workers_.stop();
  RunModel previous = state_.exchange_model(std::move(model));
  errors_.restart();
  try {
    set_state();
    workers_.running() ? state_.reconfigure_workers() : state_.start_workers();
  } catch (const std::exception&) {
    workers_.stop();
    state_.exchange_model(std::move(previous));
    state_.restart_from(*before.state(), before.run_state(), before.run_state().extended);
    recover();
    throw;
  }
}

void Simulation::attach(const Screen& screen) {
  recovery_.run([&] { state_.download(); });
  RunModel model = state_.model();
  model.palette = palette_for(model, true);
  RunModel undrawn = state_.exchange_model(std::move(model));
  const std::optional<Screen> previous = workers_.exchange_screen(screen);
  try {
    state_.start_workers();
  } catch (const std::exception&) {
    workers_.exchange_screen(previous);
    state_.exchange_model(std::move(undrawn));
    recover();
    throw;
  }
}

}  // namespace polyglow
