// Between the library's types and the engine's. Whatever takes a caller's values throws InputError for bad
// ones.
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
/// `softenings` is a snapshot's list.
std::vector<v1::Particle> public_particles(const Particles& particles, std::span<const double> softenings);

Options options_from(const v1::Settings& settings);
v1::Settings public_settings(const Parameters& parameters, const WorkerPlan& plan);

/// The scene's staging, with what the view sets.
ViewSettings view_settings_from(const v1::View& view, ViewSettings view_settings);

/// Throws the exception being handled as one of the library's, with its own names for the options.
[[noreturn]] void throw_public_error();

/// With the library's names in place of the command line's options.
std::string with_public_names(const std::string& message);

}  // namespace polyglow
