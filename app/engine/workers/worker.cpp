#include "app/engine/workers/worker.hpp"

#include <utility>

#include "compute/gravity/direct/direct_solver.hpp"
#include "compute/gravity/fmm/tree_solver.hpp"
#include "compute/integrate/block_steps.hpp"
#include "compute/integrate/few_bodies.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

std::vector<std::size_t> members_of(const Partition& partition) {
  std::vector<std::size_t> members;
  for (std::size_t worker = 0; worker < partition.size(); ++worker) {
    if (partition[worker].count > 0) members.push_back(worker);
  }
  return members;
}

Partition without_empty_shares(Partition partition) {
  std::erase_if(partition, [](Share share) { return share.count == 0; });
  return partition;
}

Pairing pair_for(const DeviceInfo& info, const WorkerPlan& plan, const WorkerConfiguration& configuration,
                 const Monitor& monitor) {
  if (!info.unusable.empty())
    throw std::runtime_error(info.unusable + "; choose another device. 'polyglow doctor' says more");
  if (configuration.gravity.precision == Precision::fp64 && !info.fp64) {
    throw std::runtime_error("it has no double precision; use --precision single or another device");
  }
  return pair_contexts(info, configuration.programs, configuration.compositor, plan.interop,
                       configuration.fault_policy.sharing_trial, monitor);
}

std::unique_ptr<Solver> make_solver(const Device& device, const Gravity& gravity, KernelForm form) {
  if (gravity.solver == SolverKind::tree) return std::make_unique<TreeSolver>(device, gravity, form);
  return std::make_unique<DirectSolver>(device, gravity, form);
}

}  // namespace

Worker::Worker(std::size_t rank, std::size_t number, const DeviceInfo& info, const WorkerPlan& plan,
               const WorkerConfiguration& configuration, Exchange& exchange, DeviceLock& device_lock,
               const Monitor& monitor)
    : rank_(rank),
      number_(number),
      configuration_(std::make_shared<WorkerConfiguration>(configuration)),
      exchange_(exchange),
      device_lock_(device_lock),
      pairing_(pair_for(info, plan, configuration, monitor)),
      device_(*pairing_.device),
      form_(plan.kernels.value_or(form_for(info))),
      totaliser_(device_, configuration.gravity.precision),
      sampler_(device_, configuration.gravity.precision) {
  refit(configuration_);
  if (pairing_.route) renderer_.emplace(device_, *pairing_.route, configuration.gravity.precision);
  report_.device = info.index;
  report_.route = pairing_.route;
}

Worker::~Worker() {
  drain_quietly(device_.queue());
}

void Worker::refit(std::shared_ptr<const WorkerConfiguration> configuration) {
  stepper_.reset();
  device_exchange_.reset();
  checker_.reset();
  integrator_.reset();
  configuration_ = std::move(configuration);
  solver_ = make_solver(device_, configuration_->gravity, form_);
  if (!configuration_->parameters.external_forces.force)
    integrator_ = make_integrator(configuration_->parameters);
}

std::unique_ptr<Integrator> Worker::make_integrator(Parameters parameters) const {
  parameters.precision = configuration_->gravity.precision;
  return std::make_unique<Integrator>(
      device_, configuration_->gravity,
      ExternalTable(device_, configuration_->units, parameters, configuration_->count),
      parameters.step_tolerance);
}

std::optional<std::string> Worker::rehearse(const UserForce& force) {
  rehearsed_.reset();
  if (integrator_ && integrator_->outside().has_code_of(force)) return std::nullopt;
  Parameters parameters = configuration_->parameters;
  parameters.external_forces.force = force;
  try {
    rehearsed_ = make_integrator(parameters);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

void Worker::adopt_force(const UserForce& force) {
  if (rehearsed_) integrator_ = std::move(rehearsed_);
  integrator_->outside().set_force_parameters(force);
}

UnresolvedSteps Worker::unresolved() const {
  const Gravity& gravity = configuration_->gravity;
  if (!device_exchange_ || (device_exchange_->self() > 0 && gravity.stepping == Stepping::few)) return {};
  UnresolvedSteps steps = integrator_->unresolved();
  if (device_exchange_->self() > 0 && gravity.stepping == Stepping::tracers && gravity.self_gravity)
    steps.coarse.massive = steps.wrong.massive = 0;
  return steps;
}

WorkerReport Worker::report() const {
  WorkerReport report = report_;
  report.count = state_ ? state_->count() : 0;
  report.device_bytes = device_.allocated_bytes();
  return report;
}

void Worker::load(const HostState& state, const Partition& partition, std::uint64_t step, bool smoothed) {
  step_ = step;
  interpolation_.reset();
  neighbourhood_.reset();
  members_ = members_of(partition);
  // A tree's buffers would stay as large as its last share.
  if (device_exchange_ && configuration_->gravity.solver == SolverKind::tree)
    solver_ = make_solver(device_, configuration_->gravity, form_);
  stepper_.reset();
  device_exchange_.reset();
  state_.reset();
  if (partition[number_].count == 0) {
    state_.emplace(device_, state, Share());
    report_.times = {};
    report_.bytes_received_per_step = 0;
    return;
  }
  device_exchange_.emplace(device_, exchange_, members_, number_, [this] {
    const double before = drawn_seconds_;
    serve_frame();
    drawn_while_waiting_ += drawn_seconds_ - before;
  });
  state_.emplace(solver_->load(state, without_empty_shares(partition), device_exchange_->self()));
  if (const Gravity& gravity = configuration_->gravity; gravity.stepping == Stepping::blocks) {
    stepper_ = std::make_unique<BlockSteps>();
  } else if (gravity.stepping != Stepping::shared) {
    stepper_ = std::make_unique<FewBodies>(device_, gravity, state, partition[number_]);
  }
  if (renderer_ && !smoothed) neighbourhood_.emplace(device_, state);
}

bool Worker::aim(const Partition& partition) {
  return members_of(partition) == members_ && solver_->aim(without_empty_shares(partition));
}

bool Worker::find_forces(const std::stop_token& stop) {
  stop_ = stop;
  return timed(1, [&] {
    state_->stand_still();
    return solve(true);
  });
}

void Worker::adopt_forces(bool and_smoothing) {
  if (!device_exchange_) return;
  const std::size_t bytes = state_->rows() * row_bytes(Column::force, state_->precision());
  device_.copy(state_->next_forces(), (*state_)[Column::force], bytes);
  if (configuration_->gravity.jerks) device_.copy(state_->next_jerks(), (*state_)[Column::jerk], bytes);
  if (and_smoothing) {
    device_.copy(state_->next_smoothing(), (*state_)[Column::smoothing], state_->rows() * sizeof(float));
    neighbourhood_.reset();
  }
  solver_->settle(*state_);
}

void Worker::adopt_potentials() {
  totaliser_.take_potentials(*state_);
}

std::optional<ExactPulls> Worker::pulls(std::span<const SampledParticle> samples,
                                        const std::stop_token& stop) {
  stop_ = stop;
  if (!checker_) checker_.emplace(device_, configuration_->gravity, form_);
  return checker_->pulls(*state_, samples, *this);
}

std::optional<Headrooms> Worker::check_rounding(double time_step, const std::stop_token& stop) {
  stop_ = stop;
  if (!device_exchange_) return Headrooms{};
  state_->stand_still();
  std::optional<Headrooms> headrooms;
  if (solver_->find_neighbours(*state_, *device_exchange_, *this))
    headrooms = RoundingCheck(device_).measure(*state_, configuration_->gravity, time_step);
  state_->keep(state_->count());
  return headrooms;
}

bool Worker::prepare_step(double time_step, const std::stop_token& stop, std::size_t steps) {
  stop_ = stop;
  prepared_steps_ = steps;
  beat_.length = time_step;
  const bool done = timed(steps, [&] {
    if (!stepper_) return solve_step(time_step);
    return stepper_->prepare(
        *state_, {beat_, steps, tolerance_scale_, *integrator_, *solver_, *device_exchange_, *this});
  });
  if (!done) take_alarm();
  return done;
}

void Worker::commit_step(double time_step) {
  if (configuration_->gravity.stepping == Stepping::shared) {
    commit(time_step);
  } else {
    step_ += prepared_steps_;
    beat_.number += prepared_steps_;
    if (stepper_) particle_steps_ += stepper_->commit(*state_, *integrator_);
  }
  resample();
}

void Worker::commit(double time_step) {
  ++step_;
  if (!device_exchange_) return;
  integrator_->commit(*state_, {time_step, beat_.epoch, beat_.number++});
  solver_->settle(*state_);
  particle_steps_ += state_->count();
}

void Worker::run_steps(std::size_t steps, double time_step) {
  stop_ = {};
  const std::uint64_t end = step_ + steps;
  timed(steps, [&] {
    while (step_ < end) {
      solve_step(time_step);
      commit(time_step);
    }
    resample();
    return true;
  });
  step_ = end;
}

double Worker::waited_seconds() const {
  return device_exchange_->idle_seconds() - drawn_while_waiting_;
}

/// Since the last call: its time, without drawing and waiting for other workers.
double Worker::take_busy_seconds() {
  const double busy = life_.seconds() - drawn_seconds_ - waited_seconds();
  return std::max(busy - std::exchange(booked_seconds_, busy), 0.0);
}

/// Does `work` to the end of the device's queue and, if it returns true, books its time. A worker with no
/// share has none.
template <typename Work>
bool Worker::timed(std::size_t steps, const Work& work) {
  if (!device_exchange_) return true;
  const WorkTime before = effort_;
  const double waited = waited_seconds();
  const double carrying = device_exchange_->carrying_seconds();
  const double queued = queued_seconds_;
  const std::size_t received = device_exchange_->bytes_received();
  take_busy_seconds();
  const bool done = work();
  device_.wait();
  if (!done) {
    effort_ = before;
    return false;
  }
  effort_.solving += take_busy_seconds();
  const double compute = effort_.preparing + effort_.solving - before.preparing - before.solving;
  report_.bytes_received_per_step = (device_exchange_->bytes_received() - received) / steps;
  report_.spent.compute += std::max(compute - (queued_seconds_ - queued), 0.0);
  report_.spent.exchange += device_exchange_->carrying_seconds() - carrying;
  WorkerTimes::smooth(report_.times.compute, compute / static_cast<double>(steps));
  WorkerTimes::smooth(report_.times.exchange, (waited_seconds() - waited) / static_cast<double>(steps));
  return true;
}

void Worker::carry() {
  if (device_exchange_) device_exchange_->carry_while_busy();
}

void Worker::prepared() {
  effort_.preparing += take_busy_seconds();
}

bool Worker::solve_step(double time_step) {
  integrator_->predict(*state_, {time_step, beat_.epoch, beat_.number});
  return solve(false);
}

bool Worker::solve(bool afresh) {
  return solver_->evaluate(*state_, {afresh, tolerance_scale_}, *device_exchange_, *this);
}

double Worker::launch_seconds() const {
  // Long launches waste least; short ones let a moving camera be answered sooner.
  return since_frame_ && since_frame_->seconds() < 0.1 ? 0.008 : 0.024;
}

LaunchScheduler::Launch Worker::launch(std::string_view /*phase*/, const std::function<void()>& enqueue,
                                       bool brief) {
  std::optional<DeviceLock::Turn> turn;
  {
    const Timeline::Scope scope(device_.timeline(), "its turn");
    const Stopwatch queueing;
    turn.emplace(device_lock_, [this] {
      device_.heartbeat().beat();
      serve_frame();
    });
    queued_seconds_ += queueing.seconds();
  }
  begin_frame();
  if (stop_.stop_requested()) return {Outcome::abandoned};
  const Stopwatch stopwatch;
  enqueue();
  const bool drew = finish_frame();
  if (!brief) {
    carry();
    device_.wait();
  }
  return {drew ? Outcome::disturbed : Outcome::timed, stopwatch.seconds()};
}

}  // namespace polyglow
