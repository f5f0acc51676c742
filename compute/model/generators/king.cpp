#include "compute/model/generators/king.hpp"

#include <cmath>

namespace polyglow {
namespace {

double king_density(double depth) {
  if (depth <= 0) return 0;
  // The closed form cancels near the edge, and this series does not.
  double term = std::pow(depth, 2.5);
  double sum = 0;
  for (int k = 0; term > 1e-12 * sum; ++k) {
    sum += term;
    term *= depth / (3.5 + k);
  }
  return sum;
}

}  // namespace

KingModel::KingModel(double w0) {
  // Poisson's equation is integrated outwards in the logarithm of the radius. x is W, and y is the mass, as
  // -r^2 dW/dr.
  const double central = king_density(w0);
  const auto slope = [&](double radius, glm::dvec2 at) {
    return glm::dvec2(-at.y / radius, 9 * std::pow(radius, 3) * king_density(at.x) / central);
  };
  constexpr double step = 0.002;
  double radius = 1e-3;
  glm::dvec2 state(w0 - 1.5 * radius * radius, 3 * std::pow(radius, 3));
  Curve radius_by_mass;
  for (; state.x > 0; radius *= std::exp(step)) {
    depth_.add(radius, state.x);
    radius_by_mass.add(state.y, radius);
    state += step * slope(radius * std::exp(step / 2), state + step / 2 * slope(radius, state));
  }
  depth_.add(radius, 0);
  core_radius_ = 1 / radius_by_mass(state.y / 2);
  sigma_squared_ = 1 / (state.y * core_radius_);
}

double KingModel::density(double radius) const {
  return king_density(depth_(radius / core_radius_));
}

Spheroid KingModel::spheroid() const {
  return {[this](double radius) { return density(radius); },
          [this](double radius) { return sigma_squared_ * depth_(radius / core_radius_); },
          [this](double energy) { return std::expm1(energy / sigma_squared_); }};
}

}  // namespace polyglow
