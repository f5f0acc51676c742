#include "compute/gravity/direct/exact_sum.hpp"

#include <glm/geometric.hpp>

namespace polyglow {
namespace {

/// The integer that stands for the size of the acceleration under test. One term may be 2^16 times that, and
/// truncating 100 million terms to integers costs under a millionth of it.
constexpr double fixed_point_unit = 0x1p46;
constexpr std::size_t lanes = 16;
/// The sources are divided until there are about this many work-items, which fill the largest GPU.
constexpr std::size_t gpu_work_items = std::size_t{1} << 19U;

float inverse_scale(const SampledParticle& particle, const Gravity& gravity) {
  const double size = glm::length(particle.acceleration) / gravity.gravitational_constant;
  return size > 0x1p-126 ? static_cast<float>(1 / size) : 1;
}

/// Converts the sums for the sample at index `place`, which is `particle`, to an acceleration in device
/// units.
glm::dvec3 exact_acceleration(const SampledParticle& particle, std::size_t place,
                              const ExactAccelerations& sums, const Gravity& gravity) {
  const auto component = [&](std::size_t axis) {
    return static_cast<double>(static_cast<std::int64_t>(sums[axis * (sums.size() / 3) + place]));
  };
  return glm::dvec3(component(0), component(1), component(2)) * gravity.gravitational_constant /
         (fixed_point_unit * inverse_scale(particle, gravity));
}

}  // namespace

ExactSum::ExactSum(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      vectors_(form == KernelForm::cpu),
      program_(device.build(
          "exact_sum.cl", Precision::fp32,
          (vectors_ ? "-D UNITS=0x1p46F -D VECTORS" : "-D UNITS=0x1p46F") + gravity.pair_defines())),
      sum_accelerations_(program_, "sum_accelerations"),
      partial_sums_(device),
      pacer_("check", device.info().nominal_rate / 8) {}

std::optional<ExactAccelerations> ExactSum::accelerations(const Shard& state,
                                                          std::span<const SampledParticle> samples,
                                                          LaunchScheduler& scheduler) {
  const std::size_t width = exact_sum_size(samples.size()) / 3;
  std::vector<float> table(8 * width);
  for (std::size_t k = 0; k < samples.size(); ++k) {
    // With no softening, a target that missed its own source by any amount would feel a strong force.
    const glm::vec3 at = samples[k].rounded_position;
    const glm::vec3 residue = samples[k].position_residue;
    const std::array words{at.x,
                           at.y,
                           at.z,
                           inverse_scale(samples[k], gravity_),
                           static_cast<float>(samples[k].softening),
                           residue.x,
                           residue.y,
                           residue.z};
    for (std::size_t word = 0; word < words.size(); ++word) table[word * width + k] = words.at(word);
  }
  ExactAccelerations result(3 * width);
  const std::size_t bytes = std::span(result).size_bytes();
  const std::size_t segments =
      vectors_ ? 1 : std::min(state.count() / 256, gpu_work_items / std::max(width, Grid().group)) + 1;
  const cl::Buffer& targets = targets_.write(device_, std::span<const float>(table));
  const cl::Buffer& sums = sums_.reserve(device_, segments * bytes);
  device_.fill(sums, cl_uint{0}, 0, segments * bytes);
  const Grid grid = vectors_ ? Grid{width / lanes, segments, 1} : Grid{width, segments};
  const auto enqueue = [&](std::size_t first, std::size_t count) {
    device_.launch(sum_accelerations_, grid, state[Column::position], state[Column::velocity],
                   state[Column::position_residue], first, count, targets, grid.width,
                   static_cast<float>(gravity_.softening_squared()), sums);
  };
  if (!pacer_.run(
          scheduler,
          {.items = state.count(), .cost = static_cast<double>(width * gravity_.images()), .granule = 1024},
          enqueue))
    return std::nullopt;
  partial_sums_.read_total(sums, segments, std::span(result));
  return result;
}

std::size_t exact_sum_size(std::size_t samples) {
  return 3 * round_up(samples, lanes);
}

void add_accelerations(ExactAccelerations& total, std::span<const std::uint64_t> parts) {
  for (std::size_t i = 0; i < parts.size(); ++i) total[i % total.size()] += parts[i];
}

std::vector<glm::dvec3> exact_accelerations(std::span<const SampledParticle> samples,
                                            const ExactAccelerations& sums, const Gravity& gravity) {
  std::vector<glm::dvec3> accelerations(samples.size());
  for (std::size_t k = 0; k < samples.size(); ++k)
    accelerations[k] = exact_acceleration(samples[k], k, sums, gravity);
  return accelerations;
}

}  // namespace polyglow
