#include "app/engine/simulation.hpp"

#include <fmt/core.h>

#include <atomic>

#include "app/engine/crew.hpp"
#include "app/engine/memory_budget.hpp"
#include "compute/gravity/calibration.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

std::vector<std::size_t> choose_landmarks(const Particles& particles) {
  const auto shines = [](const Particle& particle) { return particle.component.type != ParticleType::halo; };
  const bool any = std::any_of(particles.begin(), particles.end(), shines);
  std::vector<std::size_t> chosen;
  for (const std::size_t i : spread_indices(particles.size(), 16384)) {
    if (!any || shines(particles[i])) chosen.push_back(i);
  }
  return chosen.empty() ? spread_indices(particles.size(), 16384) : chosen;
}

/// Passes the parameters on, once it is known that such a simulation can be made.
const Parameters& checked(const Parameters& parameters, std::size_t count, const WorkerPlan& plan,
                          std::span<const DeviceInfo> devices) {
  if (parameters.solver == SolverKind::tree && parameters.precision == Precision::fp64) {
    throw InputError("the tree solver works in single precision; use --solver direct or --precision single");
  }
  check_plan(plan, devices.size());
  check_memory(count, parameters, plan, devices);
  return parameters;
}

}  // namespace

Simulation::Simulation(Snapshot input, const Parameters& parameters, std::vector<DeviceInfo> devices,
                       const WorkerPlan& plan, const std::optional<Screen>& screen)
    : input_(std::move(input)),
      parameters_(checked(parameters, count(), plan, devices)),
      devices_(std::move(devices)),
      units_(choose_units(input_.particles, parameters.gravitational_constant, parameters.softening)),
      state_(input_.particles, units_, parameters),
      palette_(screen ? make_palette(input_.particles, units_) : Palette()),
      landmark_indices_(choose_landmarks(input_.particles)),
      programs_(std::make_unique<ProgramCache>()),
      workplace_(std::make_unique<Workplace>(
          Workplace{.programs = *programs_,
                    .frames = screen ? screen->frames : unwatched_,
                    .compositor = screen ? std::optional(screen->compositor) : std::nullopt,
                    .palette = palette_,
                    .units = units_,
                    .gravity = {parameters.gravitational_constant / units_.gravitational_constant(),
                                parameters.softening / units_.length, parameters.precision, parameters.solver,
                                parameters.accuracy},
                    .particle_count = count()})),
      epoch_time_(input_.time) {
  start_crew(plan);
}

Simulation::~Simulation() = default;

void Simulation::deploy(const WorkerPlan& plan) {
  checked(parameters_, count(), plan, devices_);
  store();
  if (plan.devices == plan_.devices && plan.interop == plan_.interop && plan.kernels == plan_.kernels) {
    share_out(plan);
    return;
  }
  const WorkerPlan previous = plan_;
  try {
    start_crew(plan);
  } catch (const std::exception&) {
    start_crew(previous);
    throw;
  }
}

void Simulation::start_crew(const WorkerPlan& plan) {
  crew_.reset();
  crew_ = std::make_unique<Crew>(plan, devices_, *workplace_);
  share_out(plan);
}

void Simulation::share_out(const WorkerPlan& plan) {
  plan_ = plan;
  balancer_.reset();
  if (plan.shares.empty()) {
    std::vector<double> rates;
    for (const std::size_t device : plan.devices) rates.push_back(devices_[device].nominal_rate);
    balancer_.emplace(plan.devices, rates);
  }
  seconds_per_step_ = 0;
  load();
}

void Simulation::reset() {
  state_ = State(input_.particles, units_, parameters_);
  step_ = epoch_step_ = 0;
  epoch_time_ = input_.time;
  initial_totals_ = totals_ = std::nullopt;
  force_error_.reset();
  calibrated_step_.reset();
  tolerance_scale_ = 1;
  load();
}

void Simulation::load() {
  const Partition partition = split(count(), balancer_ ? balancer_->weights() : plan_.shares);
  workplace_->frames.hold();
  crew_->each([&](Worker& worker) {
    worker.take_compute_seconds();
    worker.load(state_, partition, step_);
    worker.set_tolerance_scale(tolerance_scale_);
  });
  workplace_->frames.show(step_);
}

void Simulation::store() {
  crew_->each([&](Worker& worker) {
    for (const Column column : all_columns) worker.store(state_, column);
  });
}

void Simulation::rebalance() {
  if (!balancer_ || plan_.devices.size() == 1) return;
  std::vector<double> seconds(plan_.devices.size());
  crew_->each([&](Worker& worker) { seconds[worker.rank()] = worker.take_compute_seconds(); });
  if (!balancer_->observe(seconds)) return;
  store();
  load();
}

double Simulation::time() const {
  return epoch_time_ + static_cast<double>(step_ - epoch_step_) * parameters_.time_step;
}

std::size_t Simulation::advance(std::size_t steps, const std::stop_token& stop) {
  return take_steps(steps, parameters_.time_step, stop);
}

std::size_t Simulation::advance_towards(double end, std::size_t steps, const std::stop_token& stop) {
  constexpr double rounding = 1e-6;
  const double left = (end - time()) / parameters_.time_step;
  if (left <= 0) return 0;
  if (left > 1 + rounding) {
    const double before_last = std::min(std::ceil(left - rounding) - 1, 1e9);
    return advance(std::min(steps, static_cast<std::size_t>(before_last)), stop);
  }
  if (take_steps(1, left > 1 - rounding ? parameters_.time_step : end - time(), stop) == 0) return 0;
  epoch_step_ = step_;
  epoch_time_ = end;
  return 1;
}

/// How long workers may go without drawing. Drawing gets at most about half of their time.
double Simulation::batch_seconds() {
  if (!workplace_->compositor) return 0.05;
  double seconds = 0.008;
  for (const WorkerReport& worker : crew_->reports()) {
    seconds = std::max(seconds, worker.times.draw + worker.times.readback);
  }
  return std::min(seconds, 0.05);
}

std::size_t Simulation::take_steps(std::size_t steps, double time_step, const std::stop_token& stop) {
  // The first kick needs the forces at the start.
  if (steps == 0 || stop.stop_requested() || (!initial_totals_ && !measure(stop))) return 0;
  if (parameters_.solver == SolverKind::tree) {
    if (!settle_tree(stop)) return 0;
    steps = std::min(steps, calibration_steps - step_ % calibration_steps);
  }
  const double device_step = time_step / units_.time;
  const auto batch =
      seconds_per_step_ > 0 ? static_cast<std::size_t>(batch_seconds() / seconds_per_step_) : 0;
  steps = std::clamp<std::size_t>(batch, 1, steps);

  const Stopwatch stopwatch;
  if (batch > 0) {
    workplace_->frames.hold();
    crew_->each([&](Worker& worker) { worker.run_steps(steps, device_step); });
  } else {
    // A long step is drawn around, and committed only once every worker has finished it.
    std::atomic<bool> whole = true;
    crew_->each([&](Worker& worker) {
      if (!worker.prepare_step(device_step, stop)) whole = false;
    });
    if (!whole) return 0;
    workplace_->frames.hold();
    crew_->each([&](Worker& worker) { worker.commit_step(device_step); });
  }
  step_ += steps;
  totals_.reset();
  force_error_.reset();
  seconds_per_step_ = stopwatch.seconds() / static_cast<double>(steps);
  workplace_->frames.show(step_);
  rebalance();
  return steps;
}

bool Simulation::find_forces(double tolerance_scale, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  std::atomic<bool> whole = true;
  crew_->each([&](Worker& worker) {
    worker.set_tolerance_scale(tolerance_scale);
    if (!worker.find_forces(stop)) whole = false;
  });
  if (!whole) return false;
  if (seconds_per_step_ == 0) seconds_per_step_ = stopwatch.seconds();
  if (parameters_.solver == SolverKind::tree && step_ == 0) {
    workplace_->frames.hold();
    crew_->each([](Worker& worker) { worker.adopt_smoothing(); });
    workplace_->frames.show(step_);
  }
  rebalance();
  return true;
}

/// Calibrates the tree if this step is due, whether or not anyone looks. It starts from the positions alone,
/// so an attempt that was stopped leaves no trace.
bool Simulation::settle_tree(const std::stop_token& stop) {
  if (step_ % calibration_steps != 0 || calibrated_step_ == step_) return true;
  std::optional<double> error;
  const auto scale = calibrate(parameters_.accuracy, tolerance_scale_, [&](double trial) {
    return error = find_forces(trial, stop) ? sample_error(stop) : std::nullopt;
  });
  if (!scale) return false;
  tolerance_scale_ = *scale;
  force_error_ = error;
  calibrated_step_ = step_;
  crew_->each([&](Worker& worker) { worker.set_tolerance_scale(tolerance_scale_); });
  return true;
}

std::optional<Totals> Simulation::measure(const std::stop_token& stop) {
  if (totals_) return totals_;
  // The tree's steps leave potentials in the state.
  if (!(parameters_.solver == SolverKind::tree ? settle_tree(stop) : find_forces(1, stop)))
    return std::nullopt;
  std::vector<ExactTotals> parts(plan_.devices.size());
  crew_->each([&](Worker& worker) { parts[worker.rank()] = worker.sum(); });
  ExactTotals sum;
  for (const ExactTotals& part : parts) sum += part;
  const Totals totals = sum.rounded(units_);
  if (!std::isfinite(totals.energy())) {
    throw std::runtime_error(fmt::format(
        "the energy is not finite at step {}; use a smaller --dt or a larger --softening", step_));
  }
  totals_ = totals;
  if (!initial_totals_) initial_totals_ = totals;
  return totals_;
}

std::optional<double> Simulation::force_error(const std::stop_token& stop) {
  if (parameters_.solver == SolverKind::direct || !measure(stop)) return std::nullopt;
  if (!force_error_) force_error_ = sample_error(stop);
  return force_error_;
}

std::optional<double> Simulation::sample_error(const std::stop_token& stop) {
  const std::vector<std::size_t> rows = spread_indices(count(), 2048);
  std::vector<std::optional<std::vector<double>>> parts(plan_.devices.size());
  crew_->each([&](Worker& worker) { parts[worker.rank()] = worker.sample_errors(rows, stop); });
  std::vector<double> errors;
  for (const auto& part : parts) {
    if (!part) return std::nullopt;
    errors.insert(errors.end(), part->begin(), part->end());
  }
  return quantile(std::move(errors), 0.99);
}

Particles Simulation::particles() {
  Particles particles = input_.particles;
  if (step_ > 0) {
    store();
    state_.unpack(particles);
  }
  return particles;
}

std::vector<Force> Simulation::forces() {
  measure();
  store();
  return state_.forces();
}

std::vector<double> Simulation::smoothing_lengths() {
  store();
  return state_.smoothing_lengths();
}

std::vector<glm::dvec3> Simulation::landmarks() {
  crew_->each([&](Worker& worker) { worker.store(state_, Column::position); });
  std::vector<glm::dvec3> points;
  for (const std::size_t i : landmark_indices_) {
    const glm::dvec3 point = state_.position(i);
    if (std::isfinite(point.x + point.y + point.z)) points.push_back(point);
  }
  return points.empty() ? initial_landmarks() : points;
}

std::vector<glm::dvec3> Simulation::initial_landmarks() const {
  std::vector<glm::dvec3> points;
  for (const std::size_t i : landmark_indices_) points.push_back(input_.particles[i].position);
  return points;
}

std::vector<WorkerReport> Simulation::workers() const {
  return crew_->reports();
}

void Simulation::throw_if_failed() const {
  if (!crew_) throw std::runtime_error("the workers could not be started again");
  crew_->throw_if_failed();
}

}  // namespace polyglow
