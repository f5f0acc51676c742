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

/// Returns for how many ticks a far field may serve. In a large box it is a tenth of the force or less, and
/// changes by a few per cent in a step of the system, so finding it for every substep would be a waste.
cl_uint far_interval_for(const Gravity& gravity, std::size_t count) {
  if (!traits_of(gravity.solver).approximate || count < 200'000) return 1;
  return WHOLE_STEP / std::bit_ceil(static_cast<cl_uint>(std::ceil(0.015 / gravity.accuracy)));
}

}  // namespace

PeriodicEvaluator::PeriodicEvaluator(const Device& device, const Gravity& gravity, std::size_t count,
                                     KernelForm form, std::unique_ptr<ForceEvaluator> near)
    : device_(device),
      near_(std::move(near)),
      far_(device, gravity, count, form),
      far_interval_(far_interval_for(gravity, count)),
      scales_(device.build("box_scales.cl", gravity.precision)),
      set_acceleration_sizes_(scales_, "set_acceleration_sizes"),
      scale_softenings_(scales_, "scale_softenings") {}

bool PeriodicEvaluator::evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                                 LaunchScheduler& scheduler) {
  device_.launch(set_acceleration_sizes_, {state.count()}, state.acceleration_sizes(), state.count(),
                 static_cast<cl_uint>(evaluation.due.has_value()), typical_acceleration_);
  const cl_uint interval = evaluation.tick / far_interval_;
  if (std::exchange(last_interval_, interval) != interval || !evaluation.due || evaluation.first_substep)
    far_.set_moments(all_moments(far_.sum_moments(state.next_positions(), state.count()), exchange));
  Evaluation in_box = evaluation;
  in_box.mean_density = far_.mean_density();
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
