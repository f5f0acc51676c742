#include "compute/model/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include "compute/model/reference.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr std::size_t sample_limit = 65536;
constexpr std::size_t few_bodies = 64;

/// Fewer, heavier particles with about the same field.
Particles thinned(const Particles& particles) {
  const std::vector<std::size_t> kept = spread_indices(particles.size(), sample_limit);
  Particles result;
  result.reserve(kept.size());
  for (std::size_t k = 0; k < kept.size(); ++k) {
    const std::size_t end = k + 1 < kept.size() ? kept[k + 1] : particles.size();
    Particle merged = particles[kept[k]];
    for (std::size_t i = kept[k] + 1; i < end; ++i) merged.mass += particles[i].mass;
    result.push_back(merged);
  }
  return result;
}

}  // namespace

double round_to_two_digits(double value) {
  const std::string text = fmt::format("{:.1e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Preferences merged(const Preferences& user, Preferences input) {
  if (user.precision == Precision::fp64) input.solver.reset();
  if (user.solver == SolverKind::tree) input.precision.reset();
  const auto either = [&](auto member) { return user.*member ? user.*member : input.*member; };
  return {either(&Preferences::time_step), either(&Preferences::precision), either(&Preferences::solver),
          either(&Preferences::accuracy)};
}

std::optional<double> stated_softening(const Snapshot& snapshot) {
  if (snapshot.softening) return snapshot.softening;
  std::vector<double> known;
  for (const std::size_t i : spread_indices(snapshot.softenings.size(), sample_limit)) {
    if (snapshot.softenings[i] > 0) known.push_back(snapshot.softenings[i]);
  }
  return known.empty() ? std::nullopt : std::optional(quantile(known, 0.5));
}

double default_softening(const Particles& particles) {
  if (particles.size() <= few_bodies) return 0;
  const auto points = sample(particles, &Particle::position, sample_limit);
  return round_to_two_digits(neighbour_spacing(points, particles.size(), 0.25));
}

double default_time_step(const Particles& particles, double gravitational_constant, double softening) {
  const Particles field = thinned(particles);
  const auto points = sample(field, &Particle::position, sample_limit);
  const auto velocities = sample(field, &Particle::velocity, sample_limit);
  // Thinning makes neighbours heavier, so their pull is softened to match.
  const double coarsening =
      std::cbrt(static_cast<double>(particles.size()) / static_cast<double>(field.size()));

  const glm::dvec3 drift = median(velocities);
  std::vector<double> steps;
  double motion = 0;
  double binding = 0;
  for (const std::size_t i : spread_indices(field.size(), 256)) {
    const Force force = reference_force(field, i, gravitational_constant, softening * coarsening);
    const double pull = glm::length(force.acceleration);
    motion += field[i].mass * glm::dot(velocities[i] - drift, velocities[i] - drift);
    binding -= field[i].mass * force.potential / 2;
    // Without softening this gives a binary about 200 steps an orbit.
    const double length = std::max(softening, 0.01 * nearest_distance(points, points[i]));
    if (pull > 0 && length > 0) steps.push_back(0.25 * std::sqrt(length / pull));
  }
  double step = steps.empty() ? std::numeric_limits<double>::infinity() : quantile(steps, 0.02);

  const double radius = enclosing_radius(points, median(points), 0.5);
  // A cold system falls in until its motion or its softening stops it, and its pull grows as it shrinks.
  if (radius > 0 && binding > 0)
    step *= std::clamp(std::max(2 * motion / binding, 1.5 * softening / radius), 0.1, 1.0);
  const double speed = enclosing_radius(velocities, drift, 0.5);
  if (radius > 0 && speed > 0) step = std::min(step, 0.05 * radius / speed);
  return std::isinf(step) ? 1 : round_to_two_digits(step);
}

}  // namespace polyglow
