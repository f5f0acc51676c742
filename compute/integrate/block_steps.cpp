#include "compute/integrate/block_steps.hpp"

#include <bit>
#include <numeric>

namespace polyglow {
namespace {

using Levels = std::array<cl_uint, 32>;
static_assert(DEEPEST_LEVEL < Levels().size());

/// Collective: how many particles all members have at each level. Returns nothing, to all, if any is not
/// going on.
std::optional<Levels> all_levels(bool going, const Levels& own, DeviceExchange& exchange) {
  if (exchange.alone()) return going ? std::optional(own) : std::nullopt;
  const auto notes = exchange.all_gather(going, std::bit_cast<std::array<Quad, 8>>(own));
  if (!notes) return std::nullopt;
  Levels all{};
  for (std::size_t k = 0; k < 4 * notes->size(); ++k) all.at(k % all.size()) += (*notes)[k / 4].at(k % 4);
  return all;
}

cl_uint shortest_stride(const Levels& levels) {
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

bool BlockSteps::take_step(const StepClock& beat, const Job& job) {
  Shard& state = *working_;
  job.integrator.open_step(state, beat);
  bool going = true;
  for (cl_uint tick = 0; tick < WHOLE_STEP;) {
    Levels own{};
    std::ranges::copy(job.integrator.count_levels(state), own.begin());
    // With nothing due, a solver may launch nothing, and would not hear of a stop.
    const std::function<void()> nothing = [] {};
    going = going &&
            job.scheduler.launch("substep", nothing, true).outcome != LaunchScheduler::Outcome::abandoned;
    const std::optional<Levels> all = all_levels(going, own, job.exchange);
    if (!all) return false;
    tick += shortest_stride(*all);
    const std::size_t due = due_at(tick, own);
    particle_steps_ += due;

    job.integrator.predict(state, beat, tick);
    going = job.solver.evaluate(state,
                                {false, job.tolerance_scale,
                                 tick < WHOLE_STEP ? std::optional(due) : std::nullopt, due_at(tick, *all)},
                                job.exchange, job.scheduler);
    if (going) {
      job.integrator.commit(state, beat, tick);
      job.solver.settle(state);
    }
  }
  return all_levels(going, {}, job.exchange).has_value();
}

std::uint64_t BlockSteps::commit(Shard& state, Integrator& /*integrator*/) {
  state.swap_columns(*working_);
  return particle_steps_;
}

}  // namespace polyglow
