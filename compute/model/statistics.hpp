// Robust measures of a system: one far particle changes none of them.
#pragma once

#include <span>

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// Returns the value below which `fraction` of the values lie, or 0 if there are none.
double quantile(std::vector<double> values, double fraction);

/// Rounds down to 1, 2 or 5 times a power of ten.
double round_down_to_125(double value);

/// Returns the median along each axis.
glm::dvec3 median(std::span<const glm::dvec3> points);

/// Returns evenly spread indices below `count`: all of them, or `limit` if that is fewer.
std::vector<std::size_t> spread_indices(std::size_t count, std::size_t limit);

/// Returns that member of at most `limit` evenly spread particles.
std::vector<glm::dvec3> sample(const Snapshot& system, glm::dvec3 Particle::*member, std::size_t limit);

/// Returns the distance from `centre` within which `fraction` of the points lie.
double enclosing_radius(std::span<const glm::dvec3> points, glm::dvec3 centre, double fraction);

/// Returns the distance to the nearest of `points` that is not at `from`, or 0 if there is none.
double nearest_distance(std::span<const glm::dvec3> points, glm::dvec3 from);

/// Estimates a quantile of the nearest-neighbour distance among `population` particles, of which `points` is
/// a sample.
double neighbour_spacing(std::span<const glm::dvec3> points, std::size_t population, double fraction);

}  // namespace polyglow
