#include "app/engine/run/error_control.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/engine/failure.hpp"
#include "app/engine/queries/queries.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/physics/field_potentials.hpp"

namespace polyglow {
namespace {

/// A check then takes about 1% of the time.
std::uint64_t steps_to_next_check(const Physics& physics, std::uint64_t step) {
  const Gravity& gravity = physics.gravity;
  // The checks of a comoving run are the points of an integral.
  if (gravity.stepping == Stepping::shared && !gravity.comoving) {
    // On a GPU a check has a fixed cost, which is that of several steps of a small system. It may cost a
    // force evaluation too.
    const std::uint64_t least = traits_of(gravity.solver).potentials_from_steps ? 32 : 64;
    return std::clamp(step / 8, least, std::clamp<std::uint64_t>((1U << 24U) / physics.count, least, 1024));
  }
  if (gravity.stepping <= Stepping::blocks) return 4;
  // A few bodies take thousands of steps in one launch.
  return std::clamp<std::uint64_t>(step / 8, gravity.adaptive ? 4 : 16,
                                   gravity.stepping == Stepping::few ? 1U << 18U : 1U << 12U);
}

std::string remedy(const Parameters& parameters) {
  return parameters.adaptive()
             ? fmt::format("Use a smaller {}, or a larger {}", option_name("step_tolerance"),
                           option_name("softening"))
             : fmt::format("Use a smaller {}, or leave the steps to Polyglow", option_name("dt"));
}

}  // namespace

void ErrorControl::restart() {
  criteria_.reset();
  energy_error_.reset();
  warnings_.clear();
  progress_ = {};
}

void ErrorControl::resume(const Progress& progress, std::vector<ErrorWarning> warnings, bool same) {
  if (!same) criteria_.reset();
  energy_error_.reset();
  warnings_ = std::move(warnings);
  progress_ = progress;
}

void ErrorControl::restart_at_this_step() {
  restart();
  progress_.first_warning_step = state_.step();
}

const ErrorCheck& ErrorControl::criteria() {
  return criteria_ ? *criteria_ : criteria_.emplace(*state_.model().input, state_.parameters());
}

bool ErrorControl::check_if_due(const std::stop_token& stop) {
  ErrorRecord record = state_.run.errors;
  if (!enabled() || record.next_step == 0 || state_.step() < record.next_step) return true;
  const std::optional<ErrorResponse> response = evaluate(record, stop);
  if (!response) return false;
  // A run that stops when it is wrong keeps only states that have just passed a check. The copy is made
  // before the record changes, so that after a failure this check is repeated as it was.
  if (response->tightens || (stops_when_wrong(state_.parameters()) && state_.copy_is_due()))
    state_.keep_copy();
  state_.run.errors = {.next_step = state_.step() + steps_to_next_check(state_.physics(), state_.step()),
                       .tightenings = record.tightenings,
                       .energy_scale = record.energy_scale,
                       .first_energy = record.first_energy,
                       .cosmic_energy = record.cosmic_energy};
  if (response->tightens) tighten();
  return true;
}

void ErrorControl::check_now(const std::stop_token& stop) {
  if (ErrorRecord record = state_.run.errors; enabled()) evaluate(record, stop);
}

/// Warns of the errors beyond the limit, or throws for them. Returns nothing if stopped.
std::optional<ErrorResponse> ErrorControl::evaluate(ErrorRecord& record, const std::stop_token& stop) {
  if (state_.parameters().external_forces.conservative() && state_.model().massive_count > 0) {
    const std::optional<Totals> totals = forces_.totals(stop);
    if (!totals) return std::nullopt;
    energy_error_ = state_.physics().gravity.periodic
                        ? criteria().cosmic_energy_error(state_.run.clock.time, *totals, record)
                        : criteria().energy_error(state_.run.initial_totals.value(), *totals, record);
  }
  ErrorResponse response = criteria().respond(energy_error_, record, state_.parameters());
  const std::string when = fmt::format("by step {}, time {:.6g}", state_.step(), state_.run.clock.time);
  for (const ErrorFinding& finding : response.faults) {
    if (stops_when_wrong(state_.parameters())) {
      throw Inaccurate(fmt::format(
          "{}, {}, so the run stops. Most likely bodies collided, or met a singular point of a field or a "
          "force: give them a {}. With a {} or a {} of your own, it only warns",
          when, finding.words, option_name("softening"), option_name("dt"), option_name("step_tolerance")));
    }
    warn(finding, when);
  }
  return response;
}

void ErrorControl::warn(const ErrorFinding& finding, const std::string& when) {
  if (state_.step() < progress_.first_warning_step) return;
  // Each kind of error is reported again only when it has grown tenfold.
  if (std::ranges::any_of(warnings_, [&](const ErrorWarning& earlier) {
        return earlier.kind == finding.kind && 10 * earlier.error > finding.error;
      }))
    return;
  warnings_.push_back({finding.kind, state_.step(), state_.run.clock.time, finding.error,
                       fmt::format("{}, {}. {}", when, finding.words, remedy(state_.parameters()))});
  if (const auto& report = workers_.fault_policy().on_warning; report && workers_.cluster().is_root())
    report(warnings_.back().words);
}

std::uint64_t ErrorControl::steps_until_due() {
  const std::uint64_t step = state_.step();
  std::uint64_t& check = state_.run.errors.next_step;
  // A step that is far too long does its harm at once, so the first is checked.
  if (enabled() && check == 0) check = step + 1;
  if (check <= step) return UINT64_MAX;
  // The last step before a check is taken alone, if particles are watched through it.
  const bool alone = check > step + 1 && !criteria().watched().empty();
  return check - step - (alone ? 1 : 0);
}

std::vector<WatchedParticle> ErrorControl::read_watched(double elapsed) {
  std::vector<WatchedParticle> particles;
  if (!enabled() || state_.step() + 1 != state_.run.errors.next_step || criteria().watched().empty())
    return particles;
  const Units& units = state_.model().units;
  const Parameters& parameters = state_.parameters();
  for (const SampledParticle& own : sample_particles(workers_, criteria().watched())) {
    const Force external = field_force(parameters.external_forces.fields, units.from_device(own.position()),
                                       parameters.gravitational_constant, state_.run.clock.time + elapsed);
    // The velocities are those of the direction in which the run goes.
    particles.push_back({own.position() * units.length, own.velocity * units.speed(),
                         own.acceleration * units.acceleration() + external.acceleration,
                         own.softening * units.length});
  }
  return particles;
}

void ErrorControl::note_step(std::span<const WatchedParticle> before, std::span<const WatchedParticle> after,
                             double time_step) {
  if (before.empty()) return;
  Parameters taken = state_.parameters();
  taken.time_step = time_step;
  const double rounding = taken.precision == Precision::fp64 || state_.run.extended ? 0x1p-44 : 0x1p-23;
  criteria().note_step(before, after, taken, rounding, state_.run.errors);
}

bool ErrorControl::rejects_prepared_steps() {
  const Parameters& parameters = state_.parameters();
  if (!enabled() || !parameters.adaptive() || !parameters.automatic.step_tolerance) return false;
  ErrorRecord record = state_.run.errors;
  for (const UnresolvedSteps& part :
       workers_.gather([](Worker& worker) { return worker.stepping().unresolved(); }))
    record.unresolved += part;
  return criteria().rejects(record, parameters);
}

void ErrorControl::tighten() {
  state_.keep_copy();
  const Parameters tighter = tightened(state_.parameters());
  RunState run_state = state_.run;
  ++run_state.errors.tightenings;
  if (tighter.time_step != state_.parameters().time_step) {
    count_progress_from(progress());
    progress_.steps_for_one *= 2;
    run_state.clock.start_epoch();
  }
  state_.change_steps(tighter, run_state);
  if (const auto& report = workers_.fault_policy().on_note; report && workers_.cluster().is_root())
    report(fmt::format(
        "from step {}, time {:.6g}, the step is {:.3g}{}, to keep the error within 1%", state_.step(),
        run_state.clock.time, tighter.time_step,
        tighter.adaptive() ? fmt::format(" and its tolerance {:.3g}", tighter.step_tolerance) : ""));
  if (!tighter.adaptive()) return;

  // The lengths that the particles last asked for are those of the old tolerance.
  HostState particles = *state_.store().copy().state();
  particles.forget_step_lengths();
  state_.restart_from(std::move(particles), run_state, run_state.extended);
  state_.redistribute();
}

}  // namespace polyglow
