#include "compute/integrate/block_steps.hpp"

#include <bit>
#include <numeric>

namespace polyglow {
namespace {

using Levels = Schedule::Levels;

/// The host looks at the schedule again after this many listed substeps, so that it can draw or stop.
constexpr std::size_t most_listed_substeps = 32;

/// Collective. Returns how many particles all members have at each level, or nothing, on every member, if any
/// has abandoned the step.
std::optional<Levels> all_levels(bool active, const Levels& own, DeviceExchange& exchange) {
  if (exchange.alone()) return active ? std::optional(own) : std::nullopt;
  using Note = std::array<Quad, sizeof(Levels) / sizeof(Quad)>;
  const auto notes = exchange.all_gather(active, std::bit_cast<Note>(own));
  if (!notes) return std::nullopt;
  Levels all{};
  for (std::size_t k = 0; k < 2 * notes->size(); ++k)
    all.at(k % all.size()) += std::bit_cast<std::array<std::uint64_t, 2>>((*notes)[k / 2]).at(k % 2);
  return all;
}

cl_uint shortest_step_ticks(const Levels& levels) {
  cl_uint ticks = WHOLE_STEP;
  for (cl_uint level = 0; level <= DEEPEST_LEVEL; ++level) {
    if (levels.at(level) > 0) ticks = cl_uint{WHOLE_STEP} >> level;
  }
  return ticks;
}

std::size_t due_at(cl_uint tick, const Levels& levels) {
  return std::accumulate(levels.begin() + (DEEPEST_LEVEL - std::countr_zero(tick)), levels.end(),
                         std::size_t{0});
}

/// Counts the steps within the longest one that ends at a tick, as if no particle had changed its level.
std::size_t steps_ending_by(cl_uint tick, const Levels& levels) {
  std::size_t steps = 0;
  for (int level = DEEPEST_LEVEL; level >= DEEPEST_LEVEL - std::countr_zero(tick); --level)
    steps = std::min(2 * steps, SIZE_MAX / 4) + levels.at(static_cast<std::size_t>(level));
  return steps;
}

/// Returns how many substeps the device could take by itself if no particle changed its level.
std::size_t listed_substeps(const Schedule& schedule, std::size_t most_due) {
  const cl_uint ticks = shortest_step_ticks(schedule.levels);
  std::size_t substeps = 0;
  for (cl_uint tick = schedule.tick + ticks;
       substeps < most_listed_substeps && tick < WHOLE_STEP && due_at(tick, schedule.levels) <= most_due;
       tick += ticks)
    ++substeps;
  return substeps;
}

/// Lets the device take substeps by itself for as long as few particles are due. Returns where it then is, or
/// nothing if the step is abandoned.
std::optional<Schedule> take_listed_substeps(Shard& state, const StepClock& clock, const Stepper::Job& job) {
  const std::size_t most = std::min(job.forces.most_listed(), state.count());
  for (;;) {
    const Schedule schedule = job.kernels.schedule();
    const std::size_t substeps = most > 0 ? listed_substeps(schedule, most) : 0;
    const auto enqueue = [&] {
      for (std::size_t substep = 0; substep < substeps; ++substep) {
        const DueList due = job.kernels.predict_listed(state, clock, most);
        job.forces.enqueue_listed(state, due, job.exchange);
        job.kernels.commit_listed(state, clock, due);
      }
    };
    // This also notices a request to stop when nothing is due, and a solver would launch nothing.
    if (job.scheduler.launch("substep", enqueue, true).outcome == LaunchScheduler::Outcome::abandoned)
      return std::nullopt;
    if (substeps == 0) return schedule;
  }
}

}  // namespace

bool BlockSteps::prepare(Shard& state, const Job& job) {
  if (!working_) working_.emplace(state.columns_like());
  // The state needs no buffers for a step while its copy takes them.
  state.swap_step_buffers(*working_);
  working_->assign(state);
  particle_steps_ = 0;
  bool active = true;
  for (std::size_t step = 0; active && step < job.steps; ++step)
    active = take_step(job.first.after(step), job);
  state.swap_step_buffers(*working_);
  return active;
}

bool BlockSteps::take_step(const StepClock& clock, const Job& job) {
  Shard& state = *working_;
  job.kernels.open_step(state, clock);
  bool active = true;
  for (cl_uint tick = 0; tick < WHOLE_STEP;) {
    job.kernels.start_schedule(state, tick);
    const std::optional<Schedule> own = active ? take_listed_substeps(state, clock, job) : std::nullopt;
    const std::optional<Levels> all = all_levels(own.has_value(), own ? own->levels : Levels(), job.exchange);
    if (!own || !all) return false;
    const bool first = tick == 0;
    tick = own->tick + shortest_step_ticks(*all);
    const std::size_t due = due_at(tick, own->levels);
    particle_steps_ += own->taken + due;

    job.kernels.predict(state, clock, tick);
    const Evaluation evaluation{.tolerance_scale = job.tolerance_scale,
                                .due = tick < WHOLE_STEP ? std::optional(due) : std::nullopt,
                                .all_due = due_at(tick, *all),
                                .recent_steps = steps_ending_by(tick, *all),
                                .first_substep = first,
                                .tick = tick};
    active = job.forces.evaluate(state, evaluation, job.exchange, job.scheduler);
    if (active) {
      job.kernels.commit(state, clock, tick);
      job.forces.keep_own_rows(state);
    }
  }
  return all_levels(active, {}, job.exchange).has_value();
}

std::uint64_t BlockSteps::commit(Shard& state, const Job& /*job*/) {
  state.swap_columns(*working_);
  return particle_steps_;
}

}  // namespace polyglow
