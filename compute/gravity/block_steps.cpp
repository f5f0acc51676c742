#include "compute/gravity/block_steps.hpp"

#include <bit>
#include <numeric>

namespace polyglow {
namespace {

/// Collective: the deepest level of any member. Returns nothing, to all, if any is not going on.
std::optional<cl_uint> deepest_level(bool going, std::span<const cl_uint> census, Courier& courier) {
  Quad note{};
  for (cl_uint level = 0; level < census.size(); ++level) {
    if (census[level] > 0) note[0] = level;
  }
  if (courier.alone()) return going ? std::optional(note[0]) : std::nullopt;
  const auto notes = courier.gather_notes(going, std::span(&note, 1));
  return notes ? std::optional(std::ranges::max(*notes)[0]) : std::nullopt;
}

}  // namespace

bool BlockSteps::prepare(DeviceState& state, const Job& job) {
  if (!working_) working_.emplace(state.empty_like());
  working_->assign(state);
  particle_steps_ = 0;
  for (std::size_t step = 0; step < job.steps; ++step) {
    if (!take_step(job.first.after(step), job)) return false;
  }
  return true;
}

bool BlockSteps::take_step(const Beat& beat, const Job& job) {
  DeviceState& state = *working_;
  job.integrator.open_step(state, beat);
  bool going = true;
  for (cl_uint tick = 0; tick < WHOLE_STEP;) {
    const std::vector<cl_uint> census = job.integrator.count_levels(state);
    // With nothing due, a solver may launch nothing, and would not hear of a stop.
    going = going && job.interlude
                             .launch(
                                 "substep", [] {}, true)
                             .outcome != Interlude::Outcome::abandoned;
    const std::optional<cl_uint> deepest = deepest_level(going, census, job.courier);
    if (!deepest) return false;
    tick += cl_uint{WHOLE_STEP} >> *deepest;
    const std::size_t due = std::accumulate(census.begin() + (DEEPEST_LEVEL - std::countr_zero(tick)),
                                            census.end(), std::size_t{0});
    particle_steps_ += due;

    job.integrator.predict(state, beat, tick);
    going = job.solver.evaluate(
        state, {false, job.tolerance_scale, tick < WHOLE_STEP ? std::optional(due) : std::nullopt},
        job.courier, job.interlude);
    if (going) {
      job.integrator.commit(state, beat, tick);
      job.solver.settle(state);
    }
  }
  return deepest_level(going, {}, job.courier).has_value();
}

std::uint64_t BlockSteps::commit(DeviceState& state, Integrator& /*integrator*/) {
  state.swap_columns(*working_);
  return particle_steps_;
}

}  // namespace polyglow
