#include "compute/gravity/direct/exact_sum.hpp"

#include <glm/geometric.hpp>

namespace polyglow {
namespace {

/// The integer for a pull as large as the acceleration under test. A term may be 2^16 times that, and cutting
/// 100 million terms to integers costs under a millionth of it.
constexpr double whole_pull = 0x1p46;
constexpr std::size_t lanes = 16;

float inverse_scale(const SampledParticle& specimen, const Gravity& gravity) {
  const double size = glm::length(specimen.acceleration) / gravity.gravitational_constant;
  return size > 0x1p-126 ? static_cast<float>(1 / size) : 1;
}

}  // namespace

ExactSum::ExactSum(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      vectors_(form == KernelForm::cpu),
      program_(device.build(
          "exact_pulls.cl", Precision::fp32,
          (vectors_ ? "-D UNITS=0x1p46F -D VECTORS" : "-D UNITS=0x1p46F") + gravity.pair_defines())),
      add_pulls_(program_, "add_pulls"),
      add_segments_(program_, "add_segments"),
      pacer_("check", device.info().nominal_rate / 8) {}

std::optional<ExactPulls> ExactSum::pulls(const cl::Buffer& positions, const cl::Buffer& residues,
                                          const Shard& state, std::span<const SampledParticle> samples,
                                          LaunchScheduler& scheduler) {
  const std::size_t width = exact_pulls_size(samples.size()) / 3;
  std::vector<float> table(8 * width);
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const glm::vec3 at = samples[k].position;
    const glm::vec3 residue = samples[k].position - glm::dvec3(at);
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
  ExactPulls pulls(3 * width);
  const std::size_t bytes = std::span(pulls).size_bytes();
  const std::size_t segments = vectors_ ? 1 : std::min<std::size_t>(state.count() / 256 + 1, 128);
  const cl::Buffer targets = device_.upload(table.data(), std::span(table).size_bytes());
  const cl::Buffer sums = device_.allocate_zeroed(segments * bytes);
  const Grid grid = vectors_ ? Grid{width / lanes, segments, 1} : Grid{width, segments};
  const auto enqueue = [&](std::size_t first, std::size_t count) {
    device_.launch(add_pulls_, grid, positions, state[Column::velocity], residues, first, count, targets,
                   grid.width, static_cast<float>(gravity_.softening_squared()), sums);
  };
  if (!pacer_.run(scheduler, {.items = state.count(), .cost = static_cast<double>(width), .granule = 1024},
                  enqueue))
    return std::nullopt;
  device_.launch(add_segments_, {pulls.size()}, sums, pulls.size(), segments);
  device_.read(sums, 0, bytes, pulls.data());
  return pulls;
}

std::size_t exact_pulls_size(std::size_t samples) {
  return 3 * round_up(samples, lanes);
}

glm::dvec3 exact_acceleration(const SampledParticle& specimen, std::size_t place, const ExactPulls& pulls,
                              const Gravity& gravity) {
  const auto pull = [&](std::size_t axis) {
    return static_cast<double>(static_cast<std::int64_t>(pulls[axis * (pulls.size() / 3) + place]));
  };
  return glm::dvec3(pull(0), pull(1), pull(2)) * gravity.gravitational_constant /
         (whole_pull * inverse_scale(specimen, gravity));
}

void add_pulls(ExactPulls& total, std::span<const std::uint64_t> parts) {
  for (std::size_t i = 0; i < parts.size(); ++i) total[i % total.size()] += parts[i];
}

std::vector<double> force_errors(std::span<const SampledParticle> samples, const ExactPulls& pulls,
                                 const Gravity& gravity) {
  std::vector<double> errors;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const glm::dvec3 truth = exact_acceleration(samples[k], k, pulls, gravity);
    const double miss = glm::distance(samples[k].acceleration, truth);
    errors.push_back(miss == 0 ? 0 : miss / glm::length(truth));
  }
  return errors;
}

}  // namespace polyglow
