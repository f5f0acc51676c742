// How a Simulation checks its errors as it runs, and what it does about them.
#include <fmt/format.h>

#include "app/engine/simulation.hpp"
#include "app/engine/workers/worker_pool.hpp"

namespace polyglow {
namespace {

/// A check then takes about 1% of the time. With the direct solver it costs a force evaluation.
std::uint64_t steps_to_next_check(const Gravity& gravity, std::uint64_t step, std::size_t count) {
  if (gravity.stepping == Stepping::shared) {
    // On a GPU a check also has a fixed cost, which is that of several steps of a small system.
    const std::uint64_t least = gravity.solver == SolverKind::tree ? 32 : 64;
    return std::clamp(step / 8, least, std::clamp<std::uint64_t>((1U << 24U) / count, least, 1024));
  }
  if (gravity.stepping == Stepping::blocks) return 4;
  // These take thousands of steps in a launch.
  return std::clamp<std::uint64_t>(step / 8, gravity.adaptive ? 4 : 16,
                                   gravity.stepping == Stepping::few ? 1U << 18U : 1U << 12U);
}

const char* remedy(const Parameters& parameters) {
  return parameters.adaptive() ? "Use a smaller --step-tolerance, or a larger --softening"
                               : "Use a smaller --dt, or leave the steps to Polyglow";
}

}  // namespace

const ErrorCheck& Simulation::error_check() {
  return error_check_ ? *error_check_ : error_check_.emplace(*input_, parameters_);
}

/// Empty unless the next step is the last before a check.
std::vector<WatchedParticle> Simulation::read_watched() {
  std::vector<WatchedParticle> particles;
  if (!checks_errors() || step() + 1 != run_state_.errors.next_step || error_check().watched().empty())
    return particles;
  for (const SampledParticle& own : pick(error_check().watched())) {
    const Force outside = field_force(parameters_.external_forces.fields, units_.from_device(own.position),
                                      parameters_.gravitational_constant);
    particles.push_back({own.position * units_.length, own.velocity * units_.velocity(),
                         own.acceleration * units_.acceleration() + outside.acceleration,
                         own.softening * units_.length});
  }
  return particles;
}

/// Collective: whether the adaptive steps that the workers have prepared should be dropped, which it then
/// does.
bool Simulation::reject_prepared_steps() {
  if (!checks_errors() || !parameters_.adaptive() || !parameters_.automatic.step_tolerance) return false;
  ErrorRecord record = run_state_.errors;
  for (const UnresolvedSteps& part :
       cluster_.gather(pool_->ask([](Worker& worker) { return worker.unresolved(); })))
    record.unresolved += part;
  if (!error_check().rejects(record, parameters_)) return false;
  pool_->each([](Worker& worker) { worker.take_alarm(); });
  return true;
}

bool Simulation::checks_errors() const {
  return configuration_->fault_policy.checks_errors && !interval_;
}

/// Checks the errors if this step is due, whether or not anyone looks. Returns false if stopped.
bool Simulation::settle_errors(const std::stop_token& stop) {
  if (!checks_errors() || run_state_.errors.next_step == 0 || step() < run_state_.errors.next_step)
    return true;
  ErrorRecord record = run_state_.errors;
  const std::optional<Response> response = judge_errors(record, stop);
  if (!response) return false;
  const bool keeps = response->tightens || (stops_when_wrong(parameters_) &&
                                            cluster_.any(cluster_.leads() && recovery_store_.due()));
  // If a worker fails meanwhile, the steps since the kept state are repeated as they were.
  if (keeps) keep_state();
  run_state_.errors = {.next_step = step() + steps_to_next_check(configuration_->gravity, step(), count()),
                       .tightenings = record.tightenings,
                       .energy_scale = record.energy_scale,
                       .first_energy = record.first_energy};
  if (response->tightens) tighten();
  return true;
}

void Simulation::check_errors(const std::stop_token& stop) {
  if (!checks_errors() || steps_taken() == 0) return;
  surviving([&] {
    ErrorRecord record = run_state_.errors;
    judge_errors(record, stop);
  });
}

/// Tells of the faults, or throws for them. Returns nothing if stopped.
std::optional<Response> Simulation::judge_errors(ErrorRecord& record, const std::stop_token& stop) {
  if (parameters_.external_forces.conservative() && massive_ > 0) {
    const std::optional<Totals> totals = measure(stop);
    if (!totals) return std::nullopt;
    energy_error_ = error_check().energy_error(run_state_.initial_totals.value(), *totals, record);
  }
  Response response = error_check().respond(energy_error_, record, parameters_);
  const std::string when = fmt::format("by step {}, time {:.6g}", step(), time());
  for (const ErrorFinding& fault : response.faults) {
    if (stops_when_wrong(parameters_)) {
      return_to_kept_state();
      throw Inaccurate(fmt::format(
          "{}, {}, so the run stops. Most likely bodies collided, or met a singular point of a field or a "
          "force: give them a --softening. With a --dt or a --step-tolerance of your own, it only warns",
          when, fault.words));
    }
    // Each kind is told of again only when it has grown tenfold.
    if (std::ranges::none_of(warnings_, [&](const ErrorWarning& told) {
          return told.kind == fault.kind && 10 * told.error > fault.error;
        })) {
      warnings_.push_back({fault.kind, step(), time(), fault.error,
                           fmt::format("{}, {}. {}", when, fault.words, remedy(parameters_))});
      if (const auto& tell = configuration_->fault_policy.on_warning; tell && cluster_.leads())
        tell(warnings_.back().words);
    }
  }
  return response;
}

/// The kept state is the present one.
void Simulation::tighten() {
  const double old_step = parameters_.time_step;
  parameters_ = tightened(std::move(parameters_));
  ++run_state_.errors.tightenings;
  if (parameters_.time_step != old_step) {
    progress_origin_ = {step(), progress()};
    steps_per_progress_ *= 2;
    run_state_.clock.start_epoch();
  }
  recovery_store_.amend(run_state_);
  if (const auto& tell = configuration_->fault_policy.on_note; tell && cluster_.leads())
    tell(fmt::format(
        "from step {}, time {:.6g}, the step is {:.3g}{}, to keep the error within 1%", step(), time(),
        parameters_.time_step,
        parameters_.adaptive() ? fmt::format(" and its tolerance {:.3g}", parameters_.step_tolerance) : ""));
  if (!parameters_.adaptive()) return;
  configuration_->parameters.step_tolerance = parameters_.step_tolerance;
  HostState state = *recovery_store_.kept().state;
  state.forget_step_lengths();
  restart_at(std::move(state), run_state_, extended());
  refit_pool();
}

}  // namespace polyglow
