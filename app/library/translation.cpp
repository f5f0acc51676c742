#include "app/library/translation.hpp"

#include <fmt/format.h>

#include "app/io/formats/snapshot_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

Snapshot snapshot_from(std::span<const v1::Particle> particles, double time) {
  if (particles.empty()) throw InputError("there are no particles; give at least one");
  if (!std::isfinite(time)) throw InputError("the time must be finite");
  Snapshot snapshot{.particles = {}, .time = time};
  reserve_particles(snapshot.particles, particles.size());
  const bool softened =
      std::ranges::any_of(particles, [](const v1::Particle& own) { return own.softening != 0; });
  for (const v1::Particle& own : particles) {
    if (own.group >= group_count)
      throw InputError(fmt::format("particle {} has group {}; give one below {}",
                                   snapshot.particles.size() + 1, own.group, group_count));
    snapshot.particles.push_back({own.id,
                                  own.mass,
                                  own_vector(own.position),
                                  own_vector(own.velocity),
                                  {static_cast<ParticleType>(own.type), own.group}});
    if (softened) snapshot.softenings.push_back(own.softening);
  }
  if (const auto fault = first_fault(snapshot)) throw InputError(*fault);
  return snapshot;
}

std::vector<v1::Particle> particles_from(std::span<const double> masses, std::span<const double> positions,
                                         std::span<const double> velocities) {
  if (positions.size() != 3 * masses.size() ||
      (!velocities.empty() && velocities.size() != positions.size())) {
    throw InputError(
        fmt::format("{} masses need {} numbers for the positions and for any velocities, not {} and {}",
                    masses.size(), 3 * masses.size(), positions.size(), velocities.size()));
  }
  std::vector<v1::Particle> particles(masses.size());
  for (std::size_t i = 0; i < masses.size(); ++i) {
    particles[i] = {.mass = masses[i], .id = static_cast<std::int64_t>(i)};
    std::copy_n(&positions[3 * i], 3, particles[i].position.begin());
    if (!velocities.empty()) std::copy_n(&velocities[3 * i], 3, particles[i].velocity.begin());
  }
  return particles;
}

std::vector<v1::Particle> public_particles(const Particles& particles, std::span<const double> softenings) {
  std::vector<v1::Particle> all;
  all.reserve(particles.size());
  for (const Particle& own : particles)
    all.push_back({own.mass, public_vector(own.position), public_vector(own.velocity), own.id,
                   static_cast<std::uint8_t>(own.component.type), own.component.group,
                   softenings.empty() ? 0 : softenings[all.size()]});
  return all;
}

Snapshot with_units(Snapshot snapshot, const std::optional<v1::Units>& units) {
  if (!units) return snapshot;
  snapshot.units = {units->length, units->mass, units->velocity};
  snapshot.gravitational_constant = snapshot.units->gravitational_constant();
  if (!(std::min({units->length, units->mass, units->velocity}) > 0) ||
      !std::isnormal(snapshot.gravitational_constant))
    throw InputError("the units must be finite, and above 0");
  return snapshot;
}

std::vector<double> flattened(std::span<const v1::Vector> vectors) {
  std::vector<double> values;
  values.reserve(3 * vectors.size());
  for (const v1::Vector& vector : vectors) values.insert(values.end(), vector.begin(), vector.end());
  return values;
}

std::vector<v1::Force> public_forces(std::size_t count, const std::function<void(const ForceArrays&)>& find) {
  std::vector<double> accelerations(3 * count);
  std::vector<double> potentials(count);
  find({accelerations, potentials});
  std::vector<v1::Force> forces(count);
  for (std::size_t i = 0; i < count; ++i)
    forces[i] = {{accelerations[3 * i], accelerations[3 * i + 1], accelerations[3 * i + 2]}, potentials[i]};
  return forces;
}

v1::Analysis public_analysis(const Analysis& analysis) {
  v1::Analysis all;
  for (const ComponentAnalysis& own : analysis.components) {
    all.components.push_back({own.name(),
                              own.count,
                              own.mass,
                              public_vector(own.centre),
                              public_vector(own.velocity),
                              public_vector(own.axis),
                              own.bound_mass,
                              own.kinetic,
                              own.potential,
                              own.radii,
                              {},
                              own.off_centre});
    for (const Shell& shell : own.profile)
      all.components.back().profile.push_back({shell.inner, shell.outer, shell.count, shell.density,
                                               shell.enclosed_mass, public_vector(shell.mean_velocity),
                                               public_vector(shell.dispersion)});
  }
  for (const auto& [body, primary, own, period] : analysis.orbits)
    all.orbits.push_back({body, primary, own.semi_major_axis, own.eccentricity, own.inclination, own.node,
                          own.periapsis, own.longitude, period});
  return all;
}

PictureRequest picture_request(const v1::View& view) {
  const auto own = [](const std::optional<v1::Vector>& vector) {
    return vector ? std::optional(own_vector(*vector)) : std::nullopt;
  };
  return {view.width,
          view.height,
          own(view.target),
          own(view.from),
          own(view.up),
          view.distance,
          view.colouring ? std::optional(static_cast<Colouring>(*view.colouring)) : std::nullopt,
          view.exposure};
}

}  // namespace polyglow
