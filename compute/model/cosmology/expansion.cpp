#include "compute/model/cosmology/expansion.hpp"

#include <algorithm>
#include <cmath>

namespace polyglow {
namespace {

/// Returns a^3 times the square of the Hubble rate over today's.
double friedmann(const Expansion& own, double a) {
  return own.omega_matter + (own.omega_curvature() + own.omega_lambda * a * a) * a;
}

/// Integrates (a H / H0)^-power from 0 to `end`, by Simpson's rule in the root of a, in which it is smooth.
double integral(const Expansion& own, double end, double power) {
  constexpr int intervals = 1024;
  const double width = std::sqrt(end) / intervals;
  double sum = 0;
  for (int k = 1; k <= intervals; ++k) {
    const double a = std::pow(k * width, 2);
    const int weight = k == intervals ? 1 : 2 + 2 * (k % 2);
    sum += weight * 2 * k * width * std::pow(a / friedmann(own, a), power / 2);
  }
  return sum * width / 3;
}

}  // namespace

bool Expansion::reaches(double a) const {
  const bool dips = omega_lambda > 0 && omega_curvature() < 0;
  const double slowest = dips ? std::min(std::sqrt(-omega_curvature() / (3 * omega_lambda)), a) : a;
  return omega_matter > 0 && friedmann(*this, a) > 0 && friedmann(*this, slowest) > 0;
}

double Expansion::rate(double a) const {
  return hubble_rate * std::sqrt(friedmann(*this, a) / (a * a * a));
}

double Expansion::omega_matter_at(double a) const {
  return omega_matter / friedmann(*this, a);
}

double Expansion::age(double a) const {
  return integral(*this, a, 1) / hubble_rate;
}

double Expansion::scale_factor_at(double wanted_age) const {
  double low = 1e-12;
  double high = 1e4;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = std::sqrt(low * high);
    (reaches(middle) && age(middle) < wanted_age ? low : high) = middle;
  }
  return std::abs(age(low) / wanted_age - 1) < 1e-6 ? low : NAN;
}

// Heath (1977, MNRAS 179, 351).
double Expansion::growth(double a) const {
  return 2.5 * omega_matter * rate(a) / hubble_rate * integral(*this, a, 3);
}

double Expansion::growth_rate(double a) const {
  return (omega_matter * (2.5 * a / growth(a) - 1.5) - omega_curvature() * a) / friedmann(*this, a);
}

}  // namespace polyglow
