#include "compute/gravity/periodic/far_field.hpp"

#include <fmt/format.h>
#include <bit>
#include <cmath>
#include <numbers>

namespace polyglow {
namespace {

template <int Degree>
const FarImages& images_of_degree() {
  static const FarImages images(BOX_SIDE, Degree);
  return images;
}

/// At the worst, which is a mass in a corner, these series err by about 1e-9, 2e-7, 1e-5 and 6e-5 of its pull
/// at the distance of the box's side. That is too much for a young box, whose net forces are far smaller,
/// unless its lattice is fine.
const FarImages& images_for(const Gravity& gravity) {
  if (gravity.precision == Precision::fp64) return images_of_degree<20>();
  const int least = gravity.clustered ? 0 : gravity.lattice_degree;
  if (least > 12 || !traits_of(gravity.solver).approximate || gravity.accuracy < 1e-4)
    return images_of_degree<16>();
  return least > 10 || gravity.accuracy < 1e-3 ? images_of_degree<12>() : images_of_degree<10>();
}

}  // namespace

// No mass is above 2 in device units, so no sum is above 2^62.
FarSeries::FarSeries(const Gravity& gravity, std::size_t count)
    : images_(images_for(gravity)),
      scale_(0x1p61 / static_cast<double>(std::bit_ceil(count))),
      gravitational_constant_(gravity.gravitational_constant) {}

std::vector<double> FarSeries::potential(std::span<const std::int64_t> parts) const {
  FarMoments total(images_.terms());
  for (std::size_t k = 0; k < parts.size(); ++k) total[k % total.size()] += parts[k];
  std::vector<double> moments;
  for (const std::int64_t own : total)
    moments.push_back(static_cast<double>(own) / scale_ * gravitational_constant_);
  return images_.potential(moments);
}

double FarSeries::mass(std::span<const std::int64_t> parts) const {
  std::int64_t total = 0;
  for (std::size_t k = 0; k < parts.size(); k += images_.terms()) total += parts[k];
  return static_cast<double>(total) / scale_;
}

FarField::FarField(const Device& device, const Gravity& gravity, std::size_t count, KernelForm form)
    : device_(device),
      series_(gravity, count),
      gravitational_constant_(gravity.gravitational_constant),
      precision_(gravity.precision),
      lanes_(form == KernelForm::cpu ? 16 : 1),
      program_(device.build(
          "far_field.cl", precision_,
          fmt::format("-D DEGREE={}{}", series_.images().degree(), lanes_ > 1 ? " -D VECTORS" : ""))),
      sum_moments_(program_, "sum_moments"),
      add_far_field_(program_, "add_far_field"),
      partial_sums_(device) {}

FarMoments FarField::sum_moments(const cl::Buffer& positions, std::size_t count) {
  FarMoments moments(series_.images().terms());
  const std::size_t group = lanes_ > 1 ? 1 : 64;
  // Each list has enough rows to be worth its memory, and together they fill the largest GPU.
  const std::size_t lists = lanes_ > 1 ? 1 : round_up(std::clamp<std::size_t>(count / 64, 1, 16384), group);
  const std::size_t parts = 2 * static_cast<std::size_t>(series_.images().degree()) + 1;
  const cl::Buffer& sums = sums_.reserve(device_, lists * std::span(moments).size_bytes());
  device_.launch(sum_moments_, {.width = lists * parts, .group = group}, positions, count,
                 Real{series_.scale(), precision_}, lists, sums);
  partial_sums_.read_total(sums, lists, std::span(moments));
  return moments;
}

void FarField::set_moments(std::span<const std::int64_t> parts) {
  std::vector<double> series = series_.potential(parts);
  const auto write = [&](GrowingBuffer& buffer) {
    const std::vector<float> rounded(series.begin(), series.end());
    precision_ == Precision::fp64 ? buffer.write(device_, std::span<const double>(series))
                                  : buffer.write(device_, std::span(rounded));
  };
  write(coefficients_[0]);
  // The square of a coordinate is an eighth of its polynomials of degrees 0 and 2.
  mean_density_ = static_cast<float>(series_.mass(parts) / std::pow(BOX_SIDE, 3));
  const double strength = gravitational_constant_ * mean_density_;
  const double eighth = strength * 2 * std::numbers::pi / 3 / 8;
  series.front() += 3 * eighth - strength * IMAGES_DEPTH;
  for (const glm::ivec3 degrees : {glm::ivec3(2, 0, 0), glm::ivec3(0, 2, 0), glm::ivec3(0, 0, 2)})
    series[series_.images().term_of(degrees)] += eighth;
  write(coefficients_[1]);
}

void FarField::add(const Shard& state, bool background) {
  device_.launch(add_far_field_, {divide_up(state.rows(), lanes_)}, state.next_positions(),
                 state.acceleration_sizes(), state.rows(), coefficients_.at(background ? 1 : 0).get(),
                 state.next_forces());
}

}  // namespace polyglow
