#include "compute/integrate/block_steps.hpp"

#include <bit>
#include <numeric>

namespace polyglow {
namespace {

using Levels = std::array<std::uint64_t, 32>;
static_assert(DEEPEST_LEVEL < Levels().size());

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

}  // namespace

bool BlockSteps::prepare(Shard& state, const Job& job) {
  if (!working_) working_.emplace(state.empty_like());
  working_->assign(state);
  particle_steps_ = 0;
  for (std::size_t step = 0; step < job.steps; ++step) {
    if (!take_step(job.first.after(step), job)) return false;
  }
  return true;
}

bool BlockSteps::take_step(const StepClock& clock, const Job& job) {
  Shard& state = *working_;
  job.kernels.open_step(state, clock);
  bool active = true;
  for (cl_uint tick = 0; tick < WHOLE_STEP;) {
    Levels own{};
    std::ranges::copy(job.kernels.count_levels(state), own.begin());
    // With nothing due, a solver may launch nothing, and then would not notice a request to stop.
    const std::function<void()> nothing = [] {};
    active = active &&
             job.scheduler.launch("substep", nothing, true).outcome != LaunchScheduler::Outcome::abandoned;
    const std::optional<Levels> all = all_levels(active, own, job.exchange);
    if (!all) return false;
    tick += shortest_step_ticks(*all);
    const std::size_t due = due_at(tick, own);
    particle_steps_ += due;

    job.kernels.predict(state, clock, tick);
    active = job.forces.evaluate(state,
                                 {false, job.tolerance_scale,
                                  tick < WHOLE_STEP ? std::optional(due) : std::nullopt, due_at(tick, *all)},
                                 job.exchange, job.scheduler);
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
