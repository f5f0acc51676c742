#include "compute/integrate/integrator.hpp"

namespace polyglow {
namespace {

using AlarmWords = std::array<cl_uint, ALARM_WORDS>;
constexpr cl_uint silent = CL_UINT_MAX;
constexpr std::size_t level_count = DEEPEST_LEVEL + 1;

cl::Program build_motion(const Gravity& gravity, const ExternalTable& outside) {
  std::string defines = gravity.adaptive ? " -D BLOCKS" : "";
  defines += extended_define(gravity.extended);
  if (gravity.jerks) defines += " -D JERKS";
  if (gravity.solver == SolverKind::direct)
    defines += gravity.self_gravity ? " -D CHECK_BODIES" : " -D CHECK_ALL";
  if (gravity.stepping <= Stepping::blocks) return outside.build("steps.cl", defines);
  if (gravity.kernel == SofteningKernel::spline) defines += " -D SPLINE";
  return outside.build("few_bodies.cl", defines);
}

}  // namespace

Integrator::Integrator(const Device& device, Precision precision)
    : Integrator(device, {.precision = precision}, ExternalTable(device, {}, {.precision = precision}, 0),
                 0) {}

Integrator::Integrator(const Device& device, const Gravity& gravity, ExternalTable outside, double tolerance)
    : device_(device),
      precision_(gravity.precision),
      tolerance_(tolerance),
      outside_(std::move(outside)),
      program_(build_motion(gravity, outside_)),
      alarm_(device.allocate(sizeof(AlarmWords))),
      census_(device.allocate(level_count * sizeof(cl_uint))) {
  device.fill(alarm_, silent, 0, sizeof(AlarmWords));
}

cl::Kernel& Integrator::kernel(const char* name) {
  return kernels_.try_emplace(name, program_, name).first->second;
}

template <typename... Arguments>
void Integrator::launch_rows(const char* name, const Shard& state, Grid rows, const StepClock& beat,
                             const Arguments&... arguments) {
  launch(name, rows, beat, state[Column::position], state[Column::velocity], state[Column::force],
         state[Column::jerk], state[Column::label], state[Column::position_residue],
         state[Column::velocity_residue], rows.width, arguments...);
}

void Integrator::predict(const Shard& state, const StepClock& beat, cl_uint tick) {
  launch_rows("predict", state, {.width = state.count(), .counts = 2}, beat, tick, state.next_positions(),
              state.next_velocities(), state.next_position_residues(), state.next_velocity_residues(),
              state.strengths());
}

void Integrator::commit(const Shard& state, const StepClock& beat, cl_uint tick) {
  launch_rows("commit", state, {.width = state.rows(), .counts = tick == WHOLE_STEP ? 2U : 1U}, beat, tick,
              state.next_forces(), state.next_jerks(), state.next_smoothing(), state[Column::smoothing]);
  if (tick == WHOLE_STEP) ++steps_;
}

void Integrator::open_step(const Shard& state, const StepClock& beat) {
  launch_rows("open_step", state, {.width = state.count(), .counts = 2}, beat);
}

std::vector<cl_uint> Integrator::count_levels(const Shard& state) {
  device_.fill(census_, cl_uint{0}, 0, level_count * sizeof(cl_uint));
  device_.launch(kernel("count_levels"), {divide_up(state.count(), CENSUS_RUN)}, state[Column::label],
                 state.count(), census_);
  return device_.read_all<cl_uint>(census_, level_count);
}

void Integrator::measure_outside(const Shard& state, double time) {
  if (measure_outside_() == nullptr)
    measure_outside_ = {outside_.build("external.cl", std::string(extended_define(state.extended()))),
                        "measure_outside"};
  device_.launch(measure_outside_, {.width = state.count(), .counts = 2}, outside_.table(),
                 state[Column::position], state[Column::position_residue], state[Column::velocity],
                 state.count(), real(time), state[Column::outside]);
}

UnresolvedSteps Integrator::unresolved() const {
  const auto words = device_.read<AlarmWords>(alarm_, 0);
  const auto counted = [&](std::size_t word) { return silent - words.at(UNRESOLVED_COUNTS + word); };
  return {{counted(0), counted(1)}, {counted(2), counted(3)}, words[UNRESOLVED_PARTICLE]};
}

std::optional<Overflow> Integrator::take_alarm() {
  steps_ = 0;
  const auto words = device_.read<AlarmWords>(alarm_, 0);
  if (std::ranges::count(words, silent) < ALARM_WORDS) device_.fill(alarm_, silent, 0, sizeof words);
  for (cl_uint quantity = 0; quantity < ALARM_QUANTITIES; ++quantity) {
    if (words.at(1 + quantity) == silent) continue;
    return Overflow{words[0], static_cast<Overflow::Quantity>(quantity), words.at(1 + quantity)};
  }
  return std::nullopt;
}

}  // namespace polyglow
