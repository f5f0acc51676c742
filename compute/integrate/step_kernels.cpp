#include "compute/integrate/step_kernels.hpp"

namespace polyglow {
namespace {

constexpr cl_uint no_fault = CL_UINT_MAX;
static_assert(DEEPEST_LEVEL < Schedule::Levels().size());

/// Returns the least index that is recorded at that word of the faults.
std::optional<std::size_t> recorded_particle(std::span<const cl_uint> faults, std::size_t word) {
  for (std::size_t copy = 0; copy < faults.size() / FAULT_WORDS; ++copy) {
    if (const cl_uint rest = faults[copy * FAULT_WORDS + word]; rest != no_fault) return copy << 31U | rest;
  }
  return std::nullopt;
}

cl::Program build_motion(const Gravity& gravity, const Integrator& integrator,
                         const ExternalTable& external) {
  std::string defines = " -D " + std::string(integrator.kernel_macro());
  if (gravity.adaptive) defines += " -D BLOCKS";
  defines += extended_define(gravity.extended);
  if (gravity.wide_indices) defines += " -D WIDE_INDICES";
  if (gravity.periodic) defines += " -D PERIODIC";
  if (gravity.comoving) defines += " -D COMOVING";
  if (gravity.jerks) defines += " -D JERKS";
  // With approximate forces, a change of acceleration may be the solver's error, and says little about the
  // step.
  if (!traits_of(gravity.solver).approximate)
    defines += gravity.self_gravity ? " -D CHECK_BODIES" : " -D CHECK_ALL";
  if (gravity.stepping <= Stepping::blocks) return external.build("steps.cl", defines);
  if (gravity.kernel == SofteningKernel::spline) defines += " -D SPLINE";
  return external.build("few_bodies.cl", defines);
}

}  // namespace

StepKernels::StepKernels(const Device& device, const Gravity& gravity, const Integrator& integrator,
                         ExternalTable external)
    : device_(device),
      precision_(gravity.precision),
      external_(std::move(external)),
      program_(build_motion(gravity, integrator, external_)),
      fault_words_(FAULT_WORDS * (gravity.wide_indices ? (max_particles >> 31U) + 1 : 1)),
      faults_(device.allocate(fault_words_ * sizeof(cl_uint))),
      schedule_(device.allocate(SCHEDULE_WORDS * sizeof(cl_uint))) {
  device.fill(faults_, no_fault, 0, fault_words_ * sizeof(cl_uint));
}

cl::Kernel& StepKernels::kernel(const char* name) {
  return kernels_.try_emplace(name, program_, name).first->second;
}

template <typename... Arguments>
void StepKernels::launch_rows(const char* name, const Shard& shard, std::size_t rows, Grid grid,
                              const StepClock& clock, const Arguments&... arguments) {
  launch(name, grid, clock, shard[Column::position], shard[Column::velocity], shard[Column::force],
         shard[Column::jerk], shard[Column::label], shard[Column::position_residue],
         shard[Column::velocity_residue], shard[Column::index_high], rows, arguments...);
}

void StepKernels::predict(const Shard& shard, const StepClock& clock, cl_uint tick) {
  launch_rows("predict", shard, shard.count(), {.width = shard.count(), .counts = 2}, clock, tick,
              shard.next_positions(), shard.next_velocities(), shard.next_position_residues(),
              shard.next_velocity_residues(), shard.acceleration_sizes());
}

void StepKernels::commit(const Shard& shard, const StepClock& clock, cl_uint tick) {
  launch_rows("commit", shard, shard.rows(), {.width = shard.rows(), .counts = tick == WHOLE_STEP ? 2U : 1U},
              clock, tick, shard.next_forces(), shard.next_jerks(), shard.next_smoothing(),
              shard[Column::smoothing]);
  if (tick == WHOLE_STEP) ++steps_;
}

void StepKernels::open_step(const Shard& shard, const StepClock& clock) {
  launch_rows("open_step", shard, shard.count(), {.width = shard.count(), .counts = 2}, clock);
}

void StepKernels::start_schedule(const Shard& shard, cl_uint tick) {
  device_.fill(schedule_, cl_uint{0}, 0, SCHEDULE_WORDS * sizeof(cl_uint));
  device_.launch(kernel("count_levels"),
                 {std::max<std::size_t>(divide_up(shard.count(), LEVEL_COUNT_RUN), 1)}, shard[Column::label],
                 shard.count(), tick, schedule_);
}

DueList StepKernels::predict_listed(const Shard& shard, const StepClock& clock, std::size_t most) {
  static_assert(SCHEDULE_DUE == 0, "the list's length must be the schedule's first word");
  const DueList due{due_rows_.reserve(device_, most * sizeof(cl_uint)), schedule_, most};
  launch_rows("predict_listed", shard, shard.count(), {.width = shard.count(), .counts = 2}, clock, schedule_,
              most, due.rows, shard.next_positions(), shard.next_velocities(), shard.next_position_residues(),
              shard.next_velocity_residues());
  return due;
}

void StepKernels::commit_listed(const Shard& shard, const StepClock& clock, const DueList& due) {
  launch_rows("commit_listed", shard, shard.count(), {due.most}, clock, schedule_, due.rows,
              shard.next_forces(), shard.next_jerks());
}

Schedule StepKernels::schedule() const {
  const auto words = device_.read<std::array<cl_uint, SCHEDULE_WORDS>>(schedule_, 0);
  Schedule schedule{.tick = words[SCHEDULE_TICK], .taken = words[SCHEDULE_TAKEN]};
  std::copy(words.begin() + SCHEDULE_LEVELS, words.end(), schedule.levels.begin());
  return schedule;
}

UnresolvedSteps StepKernels::unresolved() const {
  const auto words = device_.read_all<cl_uint>(faults_, fault_words_);
  const auto counted = [&](std::size_t word) { return no_fault - words.at(UNRESOLVED_COUNTS + word); };
  return {{counted(0), counted(1)},
          {counted(2), counted(3)},
          recorded_particle(words, UNRESOLVED_PARTICLE).value_or(UnresolvedSteps::none)};
}

std::optional<Overflow> StepKernels::take_overflow() {
  steps_ = 0;
  const auto words = device_.read_all<cl_uint>(faults_, fault_words_);
  if (std::ranges::count(words, no_fault) < std::ssize(words))
    device_.fill(faults_, no_fault, 0, fault_words_ * sizeof(cl_uint));
  for (cl_uint quantity = 0; quantity < OVERFLOW_QUANTITIES; ++quantity) {
    if (const auto index = recorded_particle(words, 1 + quantity))
      return Overflow{words[0], static_cast<Overflow::Quantity>(quantity), *index};
  }
  return std::nullopt;
}

}  // namespace polyglow
