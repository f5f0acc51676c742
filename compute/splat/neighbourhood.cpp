#include "compute/splat/neighbourhood.hpp"

#include <cmath>
#include <glm/vec4.hpp>
#include <map>

#include "compute/model/generators/random.hpp"
#include "compute/splat/splat_parameters.hpp"

namespace polyglow {
namespace {

constexpr std::size_t block_size = 16;
constexpr double samples = 8;
/// The mean distance to the nearest of some uniformly random points, in units of their spacing.
constexpr double nearest_per_spacing = 0.554;
constexpr std::size_t rows_per_launch = std::size_t{1} << 20U;

/// The size of all the samples together. It shrinks for a large system, to bound the time.
std::size_t sample_size(std::size_t count) {
  return std::min(count, std::clamp<std::size_t>((std::size_t{1} << 33U) / count, 1024, 8192));
}

/// Takes one row from each stretch of the input, and shuffles them, so that no pattern in the input's order
/// can bias a sample.
std::vector<std::size_t> shuffled_indices(std::size_t count) {
  Random random(1);
  const auto below = [&](std::size_t end) {
    return static_cast<std::size_t>(random.uniform() * static_cast<double>(end));
  };
  std::vector<std::size_t> rows(sample_size(count));
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::size_t first = k * count / rows.size();
    rows[k] = first + below((k + 1) * count / rows.size() - first);
    std::swap(rows[k], rows[below(k + 1)]);
  }
  return rows;
}

}  // namespace

Neighbourhood::Neighbourhood(const Device& device, const HostState& sample, std::size_t count)
    : device_(device),
      program_(device.build("spacing.cl", sample.precision())),
      arrange_sample_(program_, "arrange_sample"),
      sample_spacings_(program_, "sample_spacings"),
      count_(count) {
  const std::vector<std::size_t> indices = shuffled_indices(count_);
  rows_ = device.upload(std::vector<cl_uint>(indices.begin(), indices.end()));
  std::map<std::size_t, cl_uint> row_of;
  for (cl_uint row = 0; row < sample.count(); ++row) row_of[sample.input_index(row)] = row;
  std::vector<cl_uint> rows;
  rows.reserve(indices.size());
  for (const std::size_t index : indices) rows.push_back(row_of.at(index));
  arrange(device.upload(
              std::vector(sample.row(Column::position, 0), sample.row(Column::position, sample.count()))),
          device.upload(rows));
}

std::vector<std::size_t> Neighbourhood::sample_indices(std::size_t count) {
  std::vector<std::size_t> indices = shuffled_indices(count);
  std::ranges::sort(indices);
  return indices;
}

void Neighbourhood::set_sample(std::span<const SampledParticle> sample, Precision precision) {
  std::vector<cl_uint> rows;
  for (const std::size_t index : shuffled_indices(count_)) {
    const auto found = std::ranges::lower_bound(sample, index, {}, &SampledParticle::input_index);
    rows.push_back(static_cast<cl_uint>(found - sample.begin()));
  }
  std::vector<glm::dvec4> positions;
  for (const SampledParticle& particle : sample) positions.emplace_back(particle.position(), 0);
  arrange(precision == Precision::fp64
              ? device_.upload(positions)
              : device_.upload(std::vector<glm::vec4>(positions.begin(), positions.end())),
          device_.upload(rows));
}

void Neighbourhood::arrange(const cl::Buffer& positions, const cl::Buffer& rows) {
  current_ = false;
  const std::size_t places = round_up(sample_size(count_), block_size);
  device_.launch(arrange_sample_, {places}, positions, rows, sample_size(count_), places,
                 blocks_.reserve(device_, 3 * places * sizeof(float)));
}

const cl::Buffer& Neighbourhood::lengths(const Shard& state) {
  if (current_) return lengths_.get();
  const std::size_t sample = sample_size(count_);
  const double thinning = static_cast<double>(sample) / samples / static_cast<double>(count_);
  const auto scale = static_cast<float>(lengths_per_spacing / nearest_per_spacing * std::cbrt(thinning));
  lengths_.reserve(device_, state.count() * sizeof(float));
  for (std::size_t first = 0; first < state.count(); first += rows_per_launch) {
    if (first > 0) device_.wait();
    const std::size_t rows = std::min(rows_per_launch, state.count() - first);
    device_.launch(sample_spacings_, {rows}, state[Column::position], first, first + rows, blocks_.get(),
                   divide_up(sample, block_size), scale, lengths_.get());
  }
  current_ = true;
  return lengths_.get();
}

}  // namespace polyglow
