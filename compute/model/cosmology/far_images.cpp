#include "compute/model/cosmology/far_images.hpp"

#include <cmath>
#include <numbers>

namespace polyglow {
namespace {

using std::numbers::pi;

// 1/r is the integral of 2 exp(-t^2 r^2) / sqrt(pi) over t from 0. A lattice of Gaussians is the product of
// three rows of them, so each t needs only a series in one dimension. The midpoint rule converges faster than
// any power of its step, and beyond the last t no far image reaches the cube.
constexpr double t_step = 0.1;
constexpr int t_count = 75;
/// Below this t the whole lattice is uniform to 1e-19, and so cancels the mean density.
constexpr double uniform_below = 0.5;
/// Above it, this many images on each side are all that reach the cube.
constexpr int row_reach = 15;

/// Returns the series of a row of Gaussians in the target's and the source's coordinate, as a matrix.
std::vector<double> row_series(double t, double side, int reach, int degree) {
  const int size = degree + 1;
  const int nodes = degree + 6;
  const auto angle = [&](int node) { return pi * (node + 0.5) / nodes; };
  std::vector<double> weights;
  for (int node = 0; node < nodes; ++node) {
    for (int n = 0; n < size; ++n) weights.push_back((n > 0 ? 2 : 1) * std::cos(n * angle(node)) / nodes);
  }
  const auto weight = [&](int node, int n) {
    const int index = node * size + n;
    return weights[static_cast<std::size_t>(index)];
  };

  std::vector<double> series(static_cast<std::size_t>(size * size));
  for (int target = 0; target < nodes; ++target) {
    std::vector<double> by_source(static_cast<std::size_t>(size));
    for (int source = 0; source < nodes; ++source) {
      const double apart = (std::cos(angle(target)) - std::cos(angle(source))) / 2;
      double sum = 0;
      for (int image = -reach; image <= reach; ++image) {
        const double x = t * (apart + image * side);
        if (std::abs(x) < 7) sum += std::exp(-x * x);
      }
      for (int n = 0; n < size; ++n) by_source[static_cast<std::size_t>(n)] += sum * weight(source, n);
    }
    for (std::size_t k = 0; k < series.size(); ++k)
      series[k] += weight(target, static_cast<int>(k) / size) * by_source[k % by_source.size()];
  }
  return series;
}

}  // namespace

FarImages::FarImages(double side, int degree) : degree_(degree) {
  for (int x = 0; x <= degree; ++x) {
    for (int y = 0; x + y <= degree; ++y) {
      for (int z = 0; x + y + z <= degree; ++z) terms_.emplace_back(x, y, z);
    }
  }
  for (std::uint32_t target = 0; target < terms_.size(); ++target) {
    for (std::uint32_t source = 0; source < terms_.size(); ++source) {
      if ((terms_[target] + terms_[source]) % 2 == glm::ivec3(0)) entries_.push_back({target, source});
    }
  }

  const double weight = 2 * std::numbers::inv_sqrtpi * t_step;
  const auto add = [&](const std::vector<double>& row, double factor) {
    for (Entry& entry : entries_) {
      const glm::u64vec3 places(terms_[entry.target] * (degree + 1) + terms_[entry.source]);
      entry.value += factor * row[places.x] * row[places.y] * row[places.z];
    }
  };
  // The mean density's Gaussians go as 1/t^3. Their sum over all the midpoints is 7 zeta(3) over the step
  // cubed.
  double inverse_cubes = 7 * 1.2020569031595942 / std::pow(t_step, 3);
  for (int k = 0; k < t_count; ++k) {
    const double t = (k + 0.5) * t_step;
    add(row_series(t, side, 1, degree), weight);
    if (t > uniform_below) {
      add(row_series(t, side, row_reach, degree), -weight);
    } else {
      inverse_cubes -= std::pow(t, -3);
    }
  }
  entries_.front().value += weight * std::pow(pi, 1.5) / std::pow(side, 3) * inverse_cubes;
}

// The worst lattice has a plane on each face of the box, of which some patches are wrapped to the other side.
// With n particles along a side, these degrees then err by up to about 8e-5, 1.7e-5 and 3e-7 over n. In a
// zoom, the heaviest particles set n. No limit is a whole n, where the rounding of the masses would decide.
int FarImages::degree_for_lattice(double largest_mass, double total_mass) {
  const auto finer_than = [&](double n) { return largest_mass * n * n * n <= total_mass; };
  return finer_than(95.5) ? 10 : finer_than(19.5) ? 12 : 16;
}

std::vector<double> FarImages::potential(std::span<const double> moments) const {
  std::vector<double> series(terms());
  for (const Entry& entry : entries_) series[entry.target] += entry.value * moments[entry.source];
  return series;
}

glm::dvec3 FarImages::acceleration(std::span<const double> potential, glm::dvec3 position) const {
  std::vector values{glm::dvec3(1), 2.0 * position};
  std::vector slopes{glm::dvec3(0), glm::dvec3(2)};
  for (std::size_t n = 1; std::ssize(values) <= degree_; ++n) {
    values.push_back(4.0 * position * values[n] - values[n - 1]);
    slopes.push_back(4.0 * (values[n] + position * slopes[n]) - slopes[n - 1]);
  }
  glm::dvec3 sum(0);
  for (std::size_t k = 0; k < terms(); ++k) {
    const glm::u64vec3 n(terms_[k]);
    const glm::dvec3 value(values[n.x].x, values[n.y].y, values[n.z].z);
    sum -= potential[k] * glm::dvec3(slopes[n.x].x * value.y * value.z, value.x * slopes[n.y].y * value.z,
                                     value.x * value.y * slopes[n.z].z);
  }
  return sum;
}

}  // namespace polyglow
