#include "compute/gravity/periodic/periodic_evaluator.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace polyglow {
namespace {

/// Collective. Returns all members' moments end to end.
FarMoments all_moments(const FarMoments& own, DeviceExchange& exchange) {
  if (exchange.alone()) return own;
  const std::size_t bytes = std::span(own).size_bytes();
  std::vector<Quad> note(divide_up(bytes, sizeof(Quad)));
  std::memcpy(note.data(), own.data(), bytes);
  const std::vector<Quad> notes = exchange.all_gather(true, note).value();
  FarMoments all(own.size() * exchange.members());
  for (std::size_t member = 0; member < exchange.members(); ++member)
    std::memcpy(&all[member * own.size()], &notes[member * note.size()], bytes);
  return all;
}

}  // namespace

PeriodicEvaluator::PeriodicEvaluator(const Device& device, const Gravity& gravity, std::size_t count,
                                     KernelForm form, std::unique_ptr<ForceEvaluator> near)
    : device_(device),
      near_(std::move(near)),
      far_(device, gravity, count, form),
      far_allowance_(traits_of(gravity.solver).approximate && count > 200'000 ? gravity.accuracy / 10 : 0),
      scales_(device.build("box_scales.cl", gravity.precision)),
      set_acceleration_sizes_(scales_, "set_acceleration_sizes"),
      scale_softenings_(scales_, "scale_softenings") {}

/// Returns for how many ticks a far field may serve. Its uneven part is under a tenth of the typical
/// acceleration, and under the pull of the box. That changes by a few per cent in a step of the system.
cl_uint PeriodicEvaluator::far_interval() const {
  if (far_allowance_ == 0) return 1;
  const double change = 0.015 * std::min(0.1, far_.pull() / typical_acceleration_);
  return WHOLE_STEP / std::bit_ceil(static_cast<cl_uint>(std::ceil(change / far_allowance_)));
}

bool PeriodicEvaluator::evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                                 LaunchScheduler& scheduler) {
  const cl_uint last_tick = std::exchange(last_tick_, evaluation.tick);
  if (!evaluation.due || evaluation.first_substep ||
      evaluation.tick / far_interval() != last_tick / far_interval())
    far_.set_moments(all_moments(far_.sum_moments(state.next_positions(), state.count()), exchange));
  Evaluation in_box = evaluation;
  in_box.mean_density = far_.mean_density();
  in_box.size_limits = {{typical_acceleration_, static_cast<float>(2 * far_.pull())}};
  device_.launch(set_acceleration_sizes_, {divide_up(state.count(), 4)}, state.acceleration_sizes(),
                 state.count(), static_cast<cl_uint>(!evaluation.from_scratch), in_box.size_limits);
  if (!near_->evaluate(state, in_box, exchange, scheduler)) return false;
  far_.add(state, near_->has_background());
  return true;
}

void PeriodicEvaluator::scale_softenings(const Shard& state, double ratio, const Gravity& gravity) {
  const std::span levels(gravity.softening_levels);
  device_.launch(scale_softenings_, {state.count()}, state[Column::velocity], state.count(),
                 Real{ratio, state.precision()}, levels_.write(device_, levels), levels.size());
}

}  // namespace polyglow
