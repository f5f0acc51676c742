#include "compute/model/physics/potential_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec4.hpp>
#include <numbers>

#include "compute/model/input_error.hpp"
#include "compute/model/run/digest.hpp"

namespace polyglow {
namespace {

/// Replaces values along a line by the coefficients of the natural cubic spline through them. `place` gives
/// the index in `all` of each point of the line. A line that is `periodic` is unrolled at both ends, for as
/// far as its ends have any effect.
void fit_line(std::vector<double>& all, std::size_t count, bool periodic, const auto& place) {
  const std::size_t overlap = periodic ? 32 : 0;
  std::vector<double> line(count + 2 * overlap);
  for (std::size_t i = 0; i < line.size(); ++i) line[i] = all[place((i + overlap * (count - 1)) % count)];
  // This solves c[i - 1] + 4 c[i] + c[i + 1] = 6 f[i] by the Thomas algorithm, with c = f at both ends.
  std::vector<double> factors(line.size());
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    factors[i] = 1 / (4 - factors[i - 1]);
    line[i] = (6 * line[i] - line[i - 1]) * factors[i];
  }
  for (std::size_t i = line.size() - 2; i > 0; --i) line[i] -= factors[i] * line[i + 1];
  for (std::size_t i = 0; i < count; ++i) all[place(i)] = line[i + overlap];
}

/// The four B-splines that reach a place on one axis of the grid.
struct Stencil {
  std::ptrdiff_t first;
  glm::dvec4 weights;
  glm::dvec4 slopes;
};

Stencil stencil_at(double place) {
  const double t = place - std::floor(place);
  const double s = 1 - t;
  return {static_cast<std::ptrdiff_t>(std::floor(place)) - 1,
          glm::dvec4(s * s * s, 4 - 3 * t * t * (1 + s), 4 - 3 * s * s * (1 + t), t * t * t) / 6.0,
          glm::dvec4(-s * s, t * (3 * t - 4), s * (4 - 3 * s), t * t) / 2.0};
}

}  // namespace

double GridShape::extent() const {
  return scale * std::sinh((static_cast<double>(radii - margin) - 0.5) * spacing);
}

void GridShape::check() const {
  if (radii <= margin || radii > most_nodes || azimuths > most_nodes / radii || nodes() > most_nodes ||
      !std::has_single_bit(azimuths) || azimuths == 2 || scale <= 0 || spacing <= 0 ||
      !std::isnormal(extent()))
    throw InputError(fmt::format(
        "a potential's grid needs a scale and a spacing above 0, over {} radii, 1, 4, 8, 16 or more "
        "azimuths, and at most {} nodes",
        margin, most_nodes));
}

PotentialGrid::PotentialGrid(GridShape shape, std::vector<double> values)
    : shape_(shape), values_(std::move(values)) {
  shape.check();
  if (values_.size() != shape.nodes() ||
      !std::ranges::all_of(values_, [](double value) { return std::isfinite(value); }))
    throw InputError(
        fmt::format("a potential's grid needs a finite value at each of its {} nodes", shape.nodes()));
  digest_ = mix_digest(mix_digest(shape.azimuths, shape.scale), shape.spacing);
  for (const double value : values_) digest_ = mix_digest(digest_, value);

  const std::size_t radii = shape.radii;
  const std::size_t heights = shape.heights();
  const std::size_t azimuths = shape.azimuths;
  // A radial line goes through the axis, and on at the opposite azimuth. It has 2 radii points.
  const auto on_diameter = [&](std::size_t point, std::size_t j, std::size_t k) {
    return point >= radii ? ((point - radii) * heights + j) * azimuths + k
                          : ((radii - 1 - point) * heights + j) * azimuths + (k + azimuths / 2) % azimuths;
  };
  std::vector<double> fitted = values_;
  for (std::size_t ring = 0; ring < radii * heights && azimuths > 1; ++ring)
    fit_line(fitted, azimuths, true, [&](std::size_t k) { return ring * azimuths + k; });
  for (std::size_t k = 0; k < azimuths; ++k) {
    for (std::size_t i = 0; i < radii; ++i)
      fit_line(fitted, heights, false, [&](std::size_t j) { return on_diameter(radii + i, j, k); });
  }
  for (std::size_t j = 0; j < heights; ++j) {
    for (std::size_t k = 0; 2 * k < azimuths; ++k)
      fit_line(fitted, 2 * radii, false, [&](std::size_t point) { return on_diameter(point, j, k); });
  }
  for (std::size_t point = radii - mirrored_rows; point < 2 * radii; ++point) {
    for (std::size_t cell = 0; cell < heights * azimuths; ++cell)
      coefficients_.push_back(fitted[on_diameter(point, cell / azimuths, cell % azimuths)]);
  }
}

Force PotentialGrid::at(glm::dvec3 offset) const {
  const auto& [scale, spacing, radii, azimuths] = shape_;
  const double distance = glm::length(offset);
  if (!std::isfinite(distance)) return {glm::dvec3(NAN), NAN};
  const double shrink = std::min(shape_.extent() / distance, 1.0);
  offset *= shrink;
  // On the axis itself, the azimuthal force would be 0 / 0.
  const double radius = std::max(std::hypot(offset.x, offset.y), azimuths > 1 ? scale * spacing / 128 : 0);
  const double angle = std::atan2(offset.y, offset.x);
  const double per_angle = static_cast<double>(azimuths) / (2 * std::numbers::pi);
  const Stencil across = stencil_at(std::asinh(radius / scale) / spacing - 0.5 + mirrored_rows);
  const Stencil along = stencil_at(std::asinh(offset.z / scale) / spacing - 0.5 + static_cast<double>(radii));
  const Stencil around = stencil_at(angle * per_angle);

  glm::dvec4 sum{0};  // The slopes in R, z and phi, and the value.
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      const std::size_t ring = static_cast<std::size_t>(across.first + i) * shape_.heights() +
                               static_cast<std::size_t>(along.first + j);
      glm::dvec4 on_ring{0};
      for (int k = 0; k < 4; ++k)
        on_ring[k] = coefficients_[ring * azimuths + static_cast<std::size_t>(around.first + k) % azimuths];
      const double value = glm::dot(around.weights, on_ring);
      const double weight = across.weights[i] * along.weights[j];
      sum +=
          glm::dvec4(across.slopes[i] * along.weights[j] * value, across.weights[i] * along.slopes[j] * value,
                     weight * glm::dot(around.slopes, on_ring), weight * value);
    }
  }
  const double outward = sum.x / (spacing * std::hypot(radius, scale));
  const double sideways = azimuths > 1 ? sum.z * per_angle / radius : 0;
  const glm::dvec3 gradient(outward * std::cos(angle) - sideways * std::sin(angle),
                            outward * std::sin(angle) + sideways * std::cos(angle),
                            sum.y / (spacing * std::hypot(offset.z, scale)));
  return {-gradient * (shrink * shrink), sum.w + glm::dot(gradient, offset) * (1 - shrink)};
}

}  // namespace polyglow
