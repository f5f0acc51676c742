// Converts between the library's types and the engine's. Each function that takes a caller's values throws
// InputError for bad ones.
#pragma once

#include "app/engine/frames/view.hpp"
#include "app/library/polyglow.hpp"
#include "app/setup/options.hpp"

namespace polyglow {

inline v1::Vector public_vector(glm::dvec3 vector) {
  return {vector.x, vector.y, vector.z};
}

Snapshot snapshot_from(std::span<const v1::Particle> particles, double time);
std::vector<v1::Particle> particles_from(std::span<const double> masses, std::span<const double> positions,
                                         std::span<const double> velocities);
/// `softenings` is empty, or has an entry for each particle.
std::vector<v1::Particle> public_particles(const Particles& particles, std::span<const double> softenings);

Options options_from(const v1::Settings& settings);
v1::Settings public_settings(const Parameters& parameters, const WorkerPlan& plan);

/// Returns the scene's view settings, overridden by whatever the caller's view sets.
ViewSettings view_settings_from(const v1::View& view, ViewSettings view_settings);

}  // namespace polyglow
