#include "app/bench/measure/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/engine/workers/worker/layer_renderer.hpp"
#include "compute/model/physics/reference.hpp"
#include "compute/model/statistics.hpp"
#include "compute/splat/reference_light.hpp"

namespace polyglow {
namespace {

/// Makes a NaN infinite, since it would slip through a quantile and a comparison.
double or_infinity(double error) {
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

double relative_error(glm::dvec3 value, glm::dvec3 reference) {
  return or_infinity(glm::distance(value, reference) / glm::length(reference));
}

}  // namespace

CheckResult check_step(Simulation& simulation, double tolerance) {
  // The forces are captured as they are, because measuring would replace those of the kernel that was timed.
  const auto capture = [&] {
    const std::optional<Capture> state = simulation.capture();
    return state ? state->snapshot(false, true) : Snapshot();
  };
  // Adaptive steps follow no simple formula, so the energy vouches for them.
  const bool adaptive = simulation.parameters().adaptive();
  const auto energy = [&] { return adaptive ? simulation.measure().value().energy() : 1; };
  const double first_energy = energy();
  const Snapshot before = capture();
  simulation.advance(1);
  const Snapshot after = capture();
  const double energy_error = or_infinity(std::abs(energy() / first_energy - 1));
  if (!simulation.cluster().is_root()) return {};

  const std::size_t count = simulation.count();
  const std::vector<std::size_t> rows =
      spread_indices(count, std::clamp<std::size_t>((1U << 30U) / count, 512, 2048));
  const std::vector<Force> references = reference_forces(after.particles, simulation.parameters(), rows);
  const double time_step = simulation.parameters().time_step;
  std::vector<double> errors;
  std::vector<double> motion_errors;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const Particle& from = before.particles[rows[k]];
    const Particle& to = after.particles[rows[k]];
    const glm::dvec3 first_kick = before.accelerations[rows[k]] * time_step / 2.0;
    errors.push_back(relative_error(after.accelerations[rows[k]], references[k].acceleration));
    motion_errors.push_back(
        std::max(relative_error(to.position - from.position, (from.velocity + first_kick) * time_step),
                 relative_error(to.velocity - from.velocity,
                                first_kick + references[k].acceleration * time_step / 2.0)));
  }
  const double error = quantile(errors, 0.99);
  if (error > tolerance)
    return {error, fmt::format("its forces are wrong by {:.1e}, and {:.0e} is allowed", error, tolerance)};
  if (const double worst = quantile(errors, 1); worst > 100 * tolerance)
    return {error, fmt::format("some of its forces are wrong by {:.1e}", worst)};
  // A quantile is used because one step of the outermost particles is lost in rounding.
  if (quantile(motion_errors, adaptive ? 0.5 : 0.75) > 0.05)
    return {error, "a step did not move the particles as their velocities and forces say"};
  if (energy_error > tolerance)
    return {error, fmt::format("a step changed the energy by {:.1e}", energy_error)};
  return {error};
}

CheckResult check_light(std::span<const float> light, const Snapshot& input, Simulation& simulation,
                        const View& view, double tolerance) {
  const Units& units = simulation.units();
  const Palette& palette = *simulation.inspector().frame_info()->palette;
  const std::vector<float> lengths = simulation.inspector().drawn_lengths();
  if (!simulation.cluster().is_root()) return {};
  if (!std::ranges::all_of(lengths, [](float length) { return std::isnormal(length); }))
    return {1, "its smoothing lengths are wrong"};
  const std::vector<glm::dvec3> reference =
      reference_light(input.particles, lengths, units, palette, projection_of(view, units),
                      splat_parameters_for(view, palette, units), {view.width, view.height});
  double difference = 0;
  double total = 0;
  for (std::size_t pixel = 0; pixel < reference.size(); ++pixel) {
    difference += glm::distance(glm::dvec3(light[4 * pixel], light[4 * pixel + 1], light[4 * pixel + 2]),
                                reference[pixel]);
    total += glm::length(reference[pixel]);
  }
  const double error = or_infinity(difference / total);
  if (error > tolerance)
    return {error, fmt::format("its picture is wrong by {:.1e}, and {:.0e} is allowed", error, tolerance)};
  return {error};
}

}  // namespace polyglow
