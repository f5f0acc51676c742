// Converts between the library's types and the engine's. Each function that takes a caller's values throws
// InputError for bad ones.
#pragma once

#include "app/engine/forces/force_calculator.hpp"
#include "app/hosted/hosted_pictures.hpp"
#include "app/library/polyglow.hpp"

namespace polyglow {

inline v1::Vector public_vector(glm::dvec3 vector) {
  return {vector.x, vector.y, vector.z};
}

inline glm::dvec3 own_vector(const v1::Vector& vector) {
  return {vector[0], vector[1], vector[2]};
}

Snapshot snapshot_from(std::span<const v1::Particle> particles, double time);
std::vector<v1::Particle> particles_from(std::span<const double> masses, std::span<const double> positions,
                                         std::span<const double> velocities);
/// `softenings` is empty, or has an entry for each particle.
std::vector<v1::Particle> public_particles(const Particles& particles, std::span<const double> softenings);

/// Gives a snapshot those units, if there are any, and the G that goes with them.
Snapshot with_units(Snapshot snapshot, const std::optional<v1::Units>& units);

std::vector<double> flattened(std::span<const v1::Vector> vectors);
/// Returns the forces at so many points, which `find` writes.
std::vector<v1::Force> public_forces(std::size_t count, const std::function<void(const ForceArrays&)>& find);
v1::Analysis public_analysis(const Analysis& analysis);
PictureRequest picture_request(const v1::View& view);

}  // namespace polyglow
