#include "compute/analysis/rounding_check.hpp"
#include "compute/gravity/solver.hpp"

namespace polyglow {
namespace {

/// The accuracy is promised for 99% of the particles, so rounding may have a fifth of the rest.
std::size_t allowed_outliers(std::size_t count) {
  return count / 500;
}

/// Returns how large the rounding may be beside the distance to the neighbours, and how large an error it may
/// cause in a force.
cl_float2 tolerances(const Gravity& gravity) {
  const double structure = std::min(2.5 * gravity.accuracy, 2.5e-4);
  const double force = std::min(0.2 * gravity.accuracy, solver_for(gravity.solver).rounding_allowance());
  // A system near the threshold must not change at every check.
  const double hysteresis = gravity.extended ? 0.25 : 1;
  // The check takes the rounding to be the worst for a coordinate's size. A box ends just below a power of
  // two, where it is half of that, and what it holds is no finer than its softening.
  const glm::dvec2 allowed =
      hysteresis * (gravity.periodic ? glm::dvec2(4 * structure, 2 * force) : glm::dvec2(structure, force));
  return {{static_cast<float>(allowed.x), static_cast<float>(allowed.y)}};
}

/// The most steps between two checks, which then take under 1% of the time.
std::uint64_t most_steps(Stepping stepping) {
  if (stepping == Stepping::blocks) return 16;
  return stepping == Stepping::shared ? 256 : 1U << (HEADROOM_BINS - 2U);
}

/// The least number of steps, by powers of two, after which more particles than `allowed` have no headroom.
std::uint64_t steps_to_spare(std::span<const Headrooms> parts, std::size_t first_bin, std::size_t allowed) {
  std::size_t counted = 0;
  for (std::size_t bin = 0; bin < HEADROOM_BINS; ++bin) {
    for (const Headrooms& part : parts) counted += part.at(first_bin + bin);
    if (counted > allowed) return (std::uint64_t{1} << bin) / 2;
  }
  return UINT64_MAX;
}

}  // namespace

RoundingCheck::RoundingCheck(const Device& device)
    : device_(device),
      count_headrooms_(device.build("rounding.cl", Precision::fp32), "count_headrooms"),
      bins_(device.allocate(sizeof(Headrooms))) {}

Headrooms RoundingCheck::measure(const Shard& state, const Gravity& gravity, double time_step,
                                 double typical_acceleration) {
  device_.fill(bins_, cl_uint{0}, 0, sizeof(Headrooms));
  device_.launch(count_headrooms_, {state.rows()}, state[Column::position], state[Column::velocity],
                 state[Column::force], state.next_forces(), state.rows(),
                 static_cast<float>(gravity.gravitational_constant), static_cast<float>(time_step),
                 tolerances(gravity), static_cast<cl_uint>(gravity.periodic),
                 static_cast<float>(typical_acceleration), bins_);
  return device_.read<Headrooms>(bins_, 0);
}

PrecisionChoice choose_precision(std::span<const Headrooms> parts, const Gravity& gravity,
                                 std::size_t count) {
  const std::uint64_t most = most_steps(gravity.stepping);
  const std::uint64_t steps = std::min(
      {steps_to_spare(parts, 0, 0), steps_to_spare(parts, HEADROOM_BINS, allowed_outliers(count)), most});
  if (steps < most / 16) return {true, most};
  return {false, steps};
}

}  // namespace polyglow
