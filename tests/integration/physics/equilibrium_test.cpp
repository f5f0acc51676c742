// The models of scenes stay as they are, and the kernels follow the fields that have axes of their own.
#include <gmock/gmock.h>

#include "compute/model/physics/field_potentials.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/running.hpp"
#include "tests/support/scene_text.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

/// Runs a scene with the softening that it gives, by the given step.
Particles evolved(const std::string& text, double time_step, double time) {
  const Scene scene = parse_scene({text, {}}).scene;
  const Snapshot start = build_scene(scene);
  Parameters parameters{.gravitational_constant = start.gravitational_constant,
                        .softening = start.softening.value_or(0),
                        .time_step = time_step,
                        .self_gravity = count_massive(start) > 0,
                        .external_forces = scene.preferences.external_forces};
  size_milky_way(parameters.external_forces.fields, start.units);
  return particles_at(time, start.particles, parameters);
}

/// Expects the radii that hold a quarter, a half and three quarters of the particles to stay within that
/// fraction.
void expect_same_radii(const Particles& before, const Particles& after, double tolerance) {
  const auto radius = [](const Particles& particles, double fraction) {
    const auto points = sample({particles}, &Particle::position, particles.size());
    return enclosing_radius(points, median(points), fraction);
  };
  for (const double fraction : {0.25, 0.5, 0.75})
    EXPECT_NEAR(radius(after, fraction) / radius(before, fraction), 1, tolerance) << fraction;
}

TEST(Equilibrium, HoldsInKingAndNfwSpheresForSeveralCrossings) {
  for (const auto& [model, time_step, time] :
       {std::tuple{"model = 'king'\nw0 = 7\nsoftening = 0.02", 0.025, 10.0},
        {"model = 'nfw'\nsoftening = 0.1", 0.15, 60.0}}) {
    SCOPED_TRACE(model);
    const std::string text = fmt::format("count = 10000\n[[component]]\n{}", model);
    expect_same_radii(built_from(text).particles, evolved(text, time_step, time), 0.06);
  }
}

TEST(Equilibrium, HoldsInAClusterOfStarsWithBinaries) {
  const std::string text =
      "count = 2000\n[[component]]\nmodel = 'king'\nmass_function = 'kroupa'\nmost_mass = 2\nbinary_fraction "
      "= 0.3\nleast_axis = 0.01\nmost_axis = 0.02\nsoftening = 0.003";
  expect_same_radii(built_from(text).particles, evolved(text, 0.004, 4), 0.1);
}

TEST(Equilibrium, HoldsInAGalaxyOfOtherMassesForAnOrbit) {
  const std::string text =
      "count = 6000\n[[component]]\nmodel = 'galaxy'\ndisk_mass = 1\nbulge_mass = 0.6\nhalo_mass = "
      "16\ntoomre_q = 1.8";
  const Particles before = built_from(text).particles;
  const Particles after = evolved(text, 0.04, 12);
  for (const ParticleType type : {ParticleType::disk, ParticleType::halo})
    expect_same_radii(of_type(before, type), of_type(after, type), 0.1);
}

TEST(Equilibrium, HoldsInADiskInTheMilkyWayAndInAFlattenedHalo) {
  for (const char* field :
       {"model = 'milky-way'", "model = 'logarithmic'\nspeed = 220\nradius = 1\naxes = [1, 1, 0.8]"}) {
    SCOPED_TRACE(field);
    const std::string text = fmt::format(
        "{}count = 4000\n[[field]]\n{}\n[[component]]\nmodel = 'disk'\nmass = 3\nradius = 3\ntracers = true",
        in_kpc, field);
    const Particles before = built_from(text).particles;
    const Particles after = evolved(text, 4e-4, 0.4);
    expect_same_radii(before, after, 0.05);
    const auto height = [](const Particles& stars) {
      std::vector<double> heights;
      for (const Particle& star : stars) heights.push_back(std::abs(star.position.z));
      return quantile(heights, 0.5);
    };
    EXPECT_NEAR(height(after) / height(before), 1, 0.12);
  }
}

std::vector<ExternalField> turned_fields() {
  return {{.model = FieldModel::logarithmic, .radius = 0.5, .speed = 1, .axes = {1, 1, 0.8}},
          {.model = FieldModel::bar,
           .mass = 0.4,
           .radius = 1,
           .height = 0.1,
           .width = 0.15,
           .angle = 20,
           .pattern_speed = 0.9},
          {.model = FieldModel::triaxial_nfw,
           .position = {0.3, 0, 0},
           .mass = 2,
           .radius = 3,
           .axes = {1, 0.9, 0.7},
           .angle = 50},
          {.model = FieldModel::milky_way, .mass = 1, .radius = 2}};
}

TEST(TurnedFields, MatchTheReferenceInAnyUnits) {
  const Particles particles = rescaled(unequal_cluster(300), 1e3, 1e5, 1);
  for (ExternalField field : turned_fields()) {
    for (double* length : {&field.position.x, &field.radius, &field.height, &field.width}) *length *= 1e3;
    field.mass *= 1e5;
    const Parameters parameters{
        .gravitational_constant = 0.01, .self_gravity = false, .external_forces = {{field}}};
    const ForceErrors errors = force_errors(
        particles, parameters, Simulation({particles}, parameters, list_devices(), {{0, 0}}).forces(), 1);
    EXPECT_LT(std::max(errors.acceleration, errors.potential), 1e-5) << name_of(field.model);
  }
}

TEST(TurnedFields, ABarTurnsAlikeUnderEachKindOfStep) {
  const Particles stars = unequal_cluster(300);
  Parameters parameters{
      .time_step = 1.0 / 512, .self_gravity = false, .external_forces = {{turned_fields()[1]}}};
  const Particles fine = particles_at(0.5, stars, parameters);
  parameters.time_step = 0.25;
  parameters.integrator = IntegratorKind::hermite;
  const Particles coarse = particles_at(0.5, stars, parameters);
  for (std::size_t i = 0; i < stars.size(); ++i)
    ASSERT_LT(glm::distance(coarse[i].velocity, fine[i].velocity), 5e-4) << i;
}

TEST(TurnedFields, ABarKeepsEachJacobiIntegralAndARunRetracesItsSteps) {
  const std::vector<ExternalField> fields{turned_fields()[0], turned_fields()[1]};
  Snapshot start{.particles = unequal_cluster(300), .time = 2};
  for (Particle& star : start.particles) star.mass = 0;
  const Parameters parameters =
      choose_parameters({{.self_gravity = false, .external_forces = {fields}}, 1}, start, {});
  Simulation simulation(start, parameters, list_devices(), {{0}});
  run_until(simulation, 10);
  const auto energy = [&](const Particle& star, double time) {
    return glm::dot(star.velocity, star.velocity) / 2 + field_force(fields, star.position, 1, time).potential;
  };
  const Particles end = simulation.particles();
  double most_work = 0;
  for (std::size_t i = 0; i < end.size(); ++i) {
    const Particle& first = start.particles[i];
    const double work = energy(end[i], 10) - energy(first, 2);
    const double torque =
        glm::cross(end[i].position, end[i].velocity).z - glm::cross(first.position, first.velocity).z;
    ASSERT_NEAR(work, 0.9 * torque, 1e-3) << i;
    most_work = std::max(most_work, std::abs(work));
  }
  EXPECT_GT(most_work, 0.05);
  EXPECT_TRUE(simulation.errors().warnings().empty());
  simulation.set_backwards(true);
  run_until(simulation, 2);
  std::vector<double> misses;
  for (std::size_t i = 0; const Particle& star : simulation.particles())
    misses.push_back(glm::distance(star.position, start.particles[i++].position));
  EXPECT_LT(quantile(misses, 0.9), 5e-3);
}

}  // namespace

}  // namespace polyglow
