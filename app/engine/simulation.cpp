#include "app/engine/simulation.hpp"

#include <numeric>

#include "app/engine/frames/first_look.hpp"
#include "app/engine/workers/placement/device_choice.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/engine/workers/worker_pool.hpp"
#include "compute/gravity/softening_levels.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/softening.hpp"

namespace polyglow {
namespace {

/// Under other parameters, a restart keeps only its clock and its look. So does one with no state.
std::shared_ptr<const Snapshot> suited(Snapshot input, const Parameters& parameters) {
  if (const auto old = input.restart; old && !old->suits(parameters)) {
    auto restart = std::make_shared<Restart>(Restart{parameters,
                                                     choose_units(input.particles, parameters),
                                                     {old->run_state.clock},
                                                     {first_spacings(input), first_landmarks(input)}});
    // The clock was counted in the old steps.
    restart->parameters.time_step = old->parameters.time_step;
    HostState(input.particles, restart->units, parameters, input.softenings).save(*restart);
    input.restart = std::move(restart);
  }
  return std::make_shared<const Snapshot>(std::move(input));
}

Units units_for(const Snapshot& input, const Parameters& parameters) {
  return input.restart ? input.restart->units : choose_units(input.particles, parameters);
}

HostState first_state(const Snapshot& input, const Units& units, const Parameters& parameters) {
  return input.restart ? HostState(input.particles, *input.restart)
                       : HostState(input.particles, units, parameters, input.softenings);
}

RunState first_course(const Snapshot& input, const Parameters& parameters) {
  if (!input.restart) return {.clock = {.epoch_time = input.time, .time = input.time}};
  RunState run_state = input.restart->run_state;
  if (parameters.time_step != input.restart->parameters.time_step) {
    run_state.clock.start_epoch();
    run_state.precision_step = 0;
    run_state.errors.next_step = 0;
  }
  return run_state;
}

/// Passes the parameters on, once it is known that such a simulation can be made.
const Parameters& checked(const Parameters& parameters, const Snapshot& input, const WorkerPlan& plan,
                          std::span<const DeviceInfo> devices, Cluster& cluster) {
  check_parameters(parameters);
  if (parameters.block_steps && parameters.integrator == IntegratorKind::leapfrog &&
      softening_range(input, parameters).least == 0)
    throw InputError(
        "leapfrog's block steps are set by the softening, which is 0; use a --softening above 0, or "
        "--integrator hermite");
  check_memory(input.particles.size(),
               footprint_of(input, parameters, count_softenings(input, parameters),
                            input.restart && input.restart->run_state.extended),
               plan, devices, cluster);
  return parameters;
}

std::unique_ptr<WorkerConfiguration> make_configuration(const Snapshot& input, const Units& units,
                                                        const Parameters& parameters,
                                                        const std::optional<Screen>& screen,
                                                        FrameChannel& unwatched, Cluster& cluster,
                                                        FaultPolicy fault_policy) {
  struct Supplies {
    ProgramCache programs;
    Palette palette;
  };
  const auto supplies = std::make_shared<Supplies>();
  if (screen) supplies->palette = make_palette(input, first_spacings(input), units);
  add_obstacles(supplies->palette, parameters.external_forces.obstacles, units);
  if (!fault_policy.stores_kernels) supplies->programs.stop_storing();
  return std::make_unique<WorkerConfiguration>(
      WorkerConfiguration{.programs = supplies->programs,
                          .frames = screen ? screen->frames : unwatched,
                          .compositor = screen ? std::optional(screen->compositor) : std::nullopt,
                          .palette = supplies->palette,
                          .units = units,
                          .gravity = gravity_in(units, parameters, input),
                          .cluster = cluster,
                          .fault_policy = std::move(fault_policy),
                          .owner = supplies,
                          .parameters = parameters,
                          .count = input.particles.size()});
}

/// Processes with different systems would disagree on the sizes of their messages, or silently on the result.
void check_agreement(const HostState& state, const Parameters& parameters, Cluster& cluster) {
  if (cluster.place().size == 1) return;
  std::size_t digest = std::hash<std::string>()(fingerprint(parameters));
  for (const Column column : {Column::position, Column::velocity}) {
    const std::string_view bytes(reinterpret_cast<const char*>(state.row(column, 0)),
                                 state.count() * row_bytes(column, state.precision()));
    digest = 31 * digest + std::hash<std::string_view>()(bytes);
  }
  if (cluster.gather(std::vector{digest}).front() != digest) {
    throw InputError(
        "its particles or parameters are not those of rank 0; give every rank the same input and options");
  }
}

}  // namespace

Simulation::Simulation(Snapshot input, const Parameters& parameters, std::vector<DeviceInfo> devices,
                       const WorkerPlan& plan, const std::optional<Screen>& screen, Cluster& cluster,
                       FaultPolicy fault_policy)
    : cluster_(cluster),
      origin_(suited(std::move(input), parameters)),
      input_(origin_),
      parameters_(checked(parameters, *input_, plan, devices, cluster)),
      devices_(std::move(devices)),
      units_(units_for(*input_, parameters)),
      landmark_indices_(choose_landmarks(input_->particles)),
      configuration_(make_configuration(*input_, units_, parameters, screen, unwatched_, cluster,
                                        std::move(fault_policy))),
      run_state_(first_course(*input_, parameters)),
      first_step_(step()) {
  start_over();
  check_agreement(*recovery_store_.kept().state, parameters_, cluster);
  all_draw_ = !cluster.any(!screen);
  plan_ = plan;
  default_devices_ = std::exchange(plan_.by_default, false);
  while (!pool_) {
    try {
      start_pool(plan_);
    } catch (const WorkersLost& lost) {
      pool_.reset();
      if (!fall_back(lost)) throw;
    }
  }
  cluster_.set_rescue([this] { return rescue(); });
}

Simulation::~Simulation() {
  cluster_.set_rescue({});
}

void Simulation::deploy(const WorkerPlan& plan) {
  check_memory(count(), footprint(), plan, devices_, cluster_);
  default_devices_ = false;
  surviving([&] { store(); });
  if (!cluster_.any(plan.devices != plan_.devices || plan.interop != plan_.interop ||
                    plan.kernels != plan_.kernels)) {
    plan_ = plan;
    surviving([&] { share_out(plan_); });
    return;
  }
  const WorkerPlan previous = plan_;
  try {
    start_pool(plan);
  } catch (const std::exception&) {
    pool_.reset();
    plan_ = previous;
    recover();
    throw;
  }
}

void Simulation::start_pool(const WorkerPlan& plan) {
  pool_.reset();
  pool_ =
      std::make_unique<WorkerPool>(plan, gather_workers(plan, devices_, cluster_), devices_, *configuration_);
  if (const auto& force = parameters_.external_forces.force) install(*force);
  share_out(plan);
}

void Simulation::refit_pool() {
  configuration_->frames.hold();
  pool_->each([configuration = std::make_shared<WorkerConfiguration>(*configuration_)](Worker& worker) {
    worker.refit(configuration);
  });
  if (const auto& force = parameters_.external_forces.force) install(*force);
  share_out(plan_);
}

/// On all workers, or on none.
void Simulation::install(const UserForce& force) {
  std::string complaint;
  for (const auto& own : pool_->ask([force](Worker& worker) { return worker.rehearse(force); }))
    complaint = own.value_or(complaint);
  if (cluster_.any(!complaint.empty()))
    throw InputError(complaint.empty() ? "the force does not compile on another rank's device" : complaint);
  pool_->each([force](Worker& worker) { worker.adopt_force(force); });
}

void Simulation::set_force(const UserForce& force) {
  if (!parameters_.external_forces.force) {
    Request request{preferences_for(parameters_), parameters_.gravitational_constant};
    request.wanted.external_forces.force = force;
    return change(request);
  }
  check_external_forces({.force = force});
  surviving([&] {
    // Steps that are repeated after a failure would feel the new force.
    store();
    install(force);
  });
  parameters_.external_forces.force = force;
  totals_.reset();
}

void Simulation::share_out(const WorkerPlan& plan) {
  plan_ = plan;
  division_.emplace(count(), footprint(), plan, devices_, cluster_);
  seconds_per_step_ = 0;
  load();
}

Footprint Simulation::footprint() const {
  return footprint_of(*input_, parameters_, configuration_->gravity.softening_levels.size(), extended());
}

void Simulation::start_over() {
  const Stopwatch stopwatch;
  error_check_.reset();
  energy_error_.reset();
  warnings_.clear();
  progress_origin_ = {};
  steps_per_progress_ = 1;
  const RunState run_state = first_course(*input_, parameters_);
  restart_at(first_state(*input_, units_, parameters_), run_state,
             fixed_precision(configuration_->gravity).value_or(run_state.extended));
  recovery_store_.note_making(stopwatch.seconds());
}

/// Makes this the kept state, with residues or without, and returns to it. Workers must load it next.
void Simulation::restart_at(HostState state, RunState run_state, bool with_residues) {
  if (std::exchange(run_state.extended, with_residues) != with_residues) {
    state.set_extended(with_residues);
    // Until there are forces, the input still has every digit of the state.
    if (with_residues && !run_state.initial_totals) state.take_residues(input_->particles);
  }
  configuration_->gravity.extended = with_residues;
  recovery_store_.restart(std::make_shared<HostState>(std::move(state)), run_state);
  go_back();
}

void Simulation::change_precision(const PrecisionChoice& choice) {
  Footprint wanted = footprint();
  wanted.extended = choice.extended;
  check_memory(count(), wanted, plan_, devices_, cluster_);
  const bool begun = run_state_.initial_totals.has_value();
  if (begun) store();
  RunState run_state = begun ? run_state_ : first_course(*input_, parameters_);
  run_state.precision_step = step() + choice.steps;
  restart_at(begun ? *recovery_store_.kept().state : first_state(*input_, units_, parameters_), run_state,
             choice.extended);
  refit_pool();
}

void Simulation::retune(const Parameters& parameters) {
  if (!(parameters.time_step > 0)) throw InputError("the time step must be above 0");
  if (std::clamp(parameters.accuracy, least_accuracy, largest_accuracy) != parameters.accuracy)
    throw InputError("the accuracy must be from 1e-5 to 0.1; for a smaller error, use the direct solver");
  checked(parameters, *input_, plan_, devices_, cluster_);
  restart_from(suited(Capture(input_, *stored(), parameters_, run_state_).checkpoint(), parameters),
               parameters);
}

void Simulation::change(const Request& request) {
  const Snapshot now = Capture(input_, *stored(), parameters_, run_state_).checkpoint();
  retune(choose_again(request, parameters_, now, hardware_of(plan_, devices_, cluster_)));
}

void Simulation::replace(Snapshot input) {
  const Parameters parameters =
      choose_for_other_particles(untightened(), input, hardware_of(plan_, devices_, cluster_));
  checked(parameters, input, plan_, devices_, cluster_);
  trail_.clear();
  watched_.reset();
  restart_from(suited(std::move(input), parameters), parameters);
  origin_ = input_;
  first_step_ = step();
  massive_ = count_massive(input_->particles);
}

void Simulation::attach(const Screen& screen) {
  auto configuration = make_configuration(*input_, units_, parameters_, screen, unwatched_, cluster_,
                                          configuration_->fault_policy);
  configuration->gravity.extended = extended();
  stored();
  pool_.reset();
  std::swap(configuration, configuration_);
  const bool drew = std::exchange(all_draw_, true);
  try {
    start_pool(plan_);
  } catch (const std::exception&) {
    pool_.reset();
    std::swap(configuration, configuration_);
    all_draw_ = drew;
    recover();
    throw;
  }
}

void Simulation::restart_from(std::shared_ptr<const Snapshot> input, Parameters parameters) {
  const Units units = units_for(*input, parameters);
  const auto screen = configuration_->compositor
                          ? std::optional(Screen{configuration_->frames, *configuration_->compositor})
                          : std::nullopt;
  auto configuration = make_configuration(*input, units, parameters, screen, unwatched_, cluster_,
                                          configuration_->fault_policy);
  const auto state = stored();
  const RunState run_state = run_state_;
  if (parameters.precision != parameters_.precision) pool_.reset();
  auto previous =
      std::tuple(std::exchange(input_, std::move(input)), std::exchange(parameters_, std::move(parameters)),
                 std::exchange(units_, units), std::exchange(configuration_, std::move(configuration)));
  try {
    landmark_indices_ = choose_landmarks(input_->particles);
    start_over();
    pool_ ? refit_pool() : start_pool(plan_);
    first_parameters_ = parameters_;
  } catch (const std::exception&) {
    pool_.reset();
    std::tie(input_, parameters_, units_, configuration_) = std::move(previous);
    landmark_indices_ = choose_landmarks(input_->particles);
    error_check_.reset();
    restart_at(*state, run_state, run_state.extended);
    recover();
    throw;
  }
}

/// The user's force may have changed since, and stays as it is.
Parameters Simulation::untightened() const {
  Parameters parameters = first_parameters_;
  parameters.external_forces = parameters_.external_forces;
  return parameters;
}

void Simulation::reset() {
  trail_.clear();
  if (Parameters parameters = untightened(); input_ != origin_ || parameters != parameters_) {
    // What was chosen from a later state may not suit the first.
    if (input_ != origin_)
      parameters = choose_for_other_particles(parameters, *origin_, hardware_of(plan_, devices_, cluster_));
    return restart_from(origin_->restart ? suited(*origin_, parameters) : origin_, parameters);
  }
  const bool was_extended = extended();
  start_over();
  surviving([&] { extended() == was_extended ? load() : refit_pool(); });
}

/// Gives the workers the kept state.
void Simulation::load() {
  // The first step finds the borders and the sizes of its buffers.
  steady_from_ = step() + (parameters_.solver == SolverKind::tree ? 1 : 0);
  configuration_->frames.hold();
  const Stopwatch stopwatch;
  pool_->each([state = recovery_store_.kept().state, partition = division_->partition(),
               run_state = run_state_, interval = interval_, phase = phase_,
               smoothed = interval_ || (parameters_.solver == SolverKind::tree && run_state_.initial_totals)](
                  Worker& worker) {
    worker.take_effort();
    worker.load(*state, partition, run_state.clock.step, smoothed);
    if (interval) worker.load_interval(interval, partition, phase);
    worker.set_tolerance_scale(run_state.tolerance_scale);
  });
  recovery_store_.note_cost(stopwatch.seconds());
  show(glance(step()));
}

/// Makes the workers' state the kept one.
void Simulation::store() {
  if (kept_is_current_) return;
  const Stopwatch stopwatch;
  const WorkerList& roster = division_->roster();
  std::vector<std::size_t> firsts =
      cluster_.gather(pool_->ask([](Worker& worker) { return worker.report().count; }));
  firsts.push_back(0);
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), std::size_t{0});
  if (firsts.back() != count()) throw std::logic_error("the workers' particles do not add up");
  const std::shared_ptr<HostState> state = recovery_store_.take_spare();
  pool_->each([state, firsts, own = first_worker(roster, cluster_.place().rank)](Worker& worker) {
    worker.store(*state, firsts[own + worker.rank()]);
  });
  for (std::size_t rank = 0; rank < cluster_.place().size; ++rank) {
    for (const Column column : state->columns()) {
      cluster_.broadcast({state->row(column, firsts[first_worker(roster, rank)]),
                          state->row(column, firsts[first_worker(roster, rank + 1)])},
                         rank);
    }
  }
  recovery_store_.keep(state, run_state_);
  recovery_store_.note_cost(stopwatch.seconds());
  kept_is_current_ = true;
}

/// Likewise, and books the time.
void Simulation::keep_state() {
  const Stopwatch stopwatch;
  store();
  keeping_seconds_ += stopwatch.seconds();
}

std::shared_ptr<const HostState> Simulation::stored() {
  surviving([&] { store(); });
  return recovery_store_.kept().state;
}

Particles Simulation::particles() {
  Particles particles = input_->particles;
  if (step() == step_of(*input_)) return particles;
  stored()->unpack(particles);
  return particles;
}

std::optional<Capture> Simulation::capture() {
  const auto state = stored();
  if (!cluster_.leads()) return std::nullopt;
  return Capture(input_, *state, parameters_, run_state_);
}

std::vector<Force> Simulation::forces() {
  measure();
  return stored()->forces();
}

std::vector<double> Simulation::smoothing_lengths() {
  return stored()->smoothing_lengths();
}

std::vector<WorkerReport> Simulation::workers() const {
  if (end_) return {};
  std::vector<WorkerReport> reports = gather_reports(pool_->reports(), cluster_);
  for (std::size_t worker = 0; worker < reports.size(); ++worker)
    reports[worker].rest_reason = division_->reason_for_rest(worker);
  return reports;
}

}  // namespace polyglow
