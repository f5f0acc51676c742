// Tests external fields, obstacles and user forces, in the engine and in the window.
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_writer.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "compute/settings/preferences.hpp"
#include "tests/support/driven_window.hpp"
#include "tests/support/running.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

std::vector<ExternalField> each_field() {
  return {{.acceleration = {0.1, 0, -0.3}},
          {.model = FieldModel::point_mass, .position = {1, 0, 0}, .mass = 2},
          {.model = FieldModel::hernquist, .mass = 2, .radius = 1},
          {.model = FieldModel::nfw, .mass = 2, .radius = 3},
          {.model = FieldModel::miyamoto_nagai, .mass = 2, .radius = 1, .height = 3}};
}

TEST(Fields, HaveTheirPotentialsAndMatchingGradients) {
  const glm::dvec3 point{3, 0, 4};
  const std::array potentials{0.9, -2 / std::sqrt(20), -2.0 / 6, -2 * std::log(8.0 / 3) / 5,
                              -2 / std::sqrt(45)};
  for (std::size_t k = 0; k < potentials.size(); ++k) {
    const auto at = [&](glm::dvec3 place) { return field_force({each_field()[k]}, place, 1); };
    EXPECT_NEAR(at(point).potential, potentials.at(k), 1e-14);
    const glm::dvec3 nudge{1e-5, 2e-5, -3e-5};
    EXPECT_NEAR((at(point - nudge).potential - at(point + nudge).potential) / 2,
                glm::dot(at(point).acceleration, nudge), 1e-13);
  }
}

TEST(Fields, AddUpWithOrWithoutSelfGravityInAnyUnits) {
  const Particles particles = rescaled(unequal_cluster(300), 1e3, 1e5, 1);
  Parameters parameters{.gravitational_constant = 0.01, .softening = 10, .external_forces = {each_field()}};
  for (ExternalField& field : parameters.external_forces.fields)
    field = {field.model,      field.acceleration * 1e-3, field.position * 1e3,
             field.mass * 1e5, field.radius * 1e3,        field.height * 1e3};
  for (const bool self_gravity : {true, false}) {
    parameters.self_gravity = self_gravity;
    const std::vector<Force> forces = Simulation({particles}, parameters, list_devices(), {{0, 0}}).forces();
    const ForceErrors errors = force_errors(particles, parameters, forces, 1);
    EXPECT_LT(errors.acceleration, 1e-5);
    EXPECT_LT(errors.potential, 1e-5);
  }
}

TEST(Fields, CountInTheEnergy) {
  Simulation simulation(
      {unequal_cluster(300)},
      {.softening = 0.05, .time_step = 0.002, .external_forces = {{each_field()[0], each_field()[2]}}},
      list_devices(), {{0}});
  const Totals first = simulation.measure().value();
  const Totals last = outcome(simulation, 500).second;
  EXPECT_GT(last.kinetic, 1.2 * first.kinetic);
  EXPECT_NEAR(last.energy() / first.energy(), 1, 1e-4);
}

TEST(Obstacles, GiveBackTheirPartOfTheSpeedHoweverFast) {
  Parameters parameters{.time_step = 0.3, .self_gravity = false};
  parameters.external_forces.obstacles = {
      {.radius = 1, .restitution = 0.5},
      {.shape = Shape::plane, .position = {0, 0, -5}, .restitution = 0.25}};
  const Particles end = particles_at(
      1, {{0, 1, {-11, 0, 0}, {100, 0, 0}}, {1, 1, {0, 3, -4}, {1, 0, -2}}, {2, 1, {0, 2, 0}, {1, 0, 0}}},
      parameters);
  const std::array<glm::dvec3, 3> places{{{-46, 0, 0}, {1, 3, -4.75}, {1, 2, 0}}};
  for (std::size_t i = 0; i < 3; ++i) EXPECT_LT(glm::distance(end[i].position, places.at(i)), 1e-4) << i;
  EXPECT_NEAR(end[0].velocity.x, -50, 1e-4);
}

TEST(Obstacles, AreHitInPathOrderAndHoldAnyNumberOfBounces) {
  const auto end_among = [](const std::vector<Obstacle>& obstacles) {
    return particles_at(1, {{0, 1, {}, {100.5, 0, 0}}},
                        {.time_step = 1, .external_forces = {.obstacles = obstacles}})[0]
        .position.x;
  };
  EXPECT_NEAR(end_among({{.position = {9, 0, 0}}, {.position = {3, 0, 0}}}), -96.5, 1e-4);
  const auto wall = [](double x) {
    return Obstacle{.shape = Shape::plane, .position = {x, 0, 0}, .normal = {-x, 0, 0}};
  };
  EXPECT_NEAR(end_among({wall(5), wall(-5)}), 0.5, 1e-4);
  EXPECT_LE(std::abs(end_among({wall(1), wall(-1)})), 1);
}

TEST(Obstacles, KeepABouncingBallsEnergyUnderHermite) {
  const Parameters parameters{.time_step = 0.01,
                              .precision = Precision::fp64,
                              .integrator = IntegratorKind::hermite,
                              .external_forces = {{{.acceleration = {0, 0, -1}}}, {{.shape = Shape::plane}}}};
  const Particle ball = particles_at(100, {{0, 1, {0, 0, 1}}}, parameters)[0];
  EXPECT_NEAR(ball.position.z + ball.velocity.z * ball.velocity.z / 2, 1, 1e-9);
}

TEST(Fields, TakeALoneBodyRoundInSiUnitsWithTheDefaultStep) {
  const Particles sun{{0, 2e30, {2.5e20, 0, 0}, {0, 2.2e5, 0}}};
  Parameters parameters{.gravitational_constant = 6.674e-11};
  parameters.external_forces.fields = {
      {.model = FieldModel::point_mass, .mass = 2.5e20 * 2.2e5 * 2.2e5 / 6.674e-11}};
  parameters = choose_parameters(
      {{.block_steps = false, .external_forces = parameters.external_forces}, 6.674e-11}, {sun}, {});
  const double period = 2 * std::numbers::pi * 2.5e20 / 2.2e5;
  ASSERT_NEAR(period / parameters.time_step, 200, 20);
  EXPECT_LT(glm::distance(particles_at(period, sun, parameters)[0].position, sun[0].position),
            0.003 * 2.5e20);
}

TEST(Obstacles, KeepTheFountainOut) {
  const Scene scene = built_in_scene("fountain")->scene;
  EXPECT_EQ(scene.total_count(), 1'000'000);
  Parameters parameters;
  adopt(scene.preferences, parameters);
  for (const Particle& particle : particles_at(5, make_scene("fountain", 3000, 1)->particles, parameters)) {
    for (const Obstacle& obstacle : parameters.external_forces.obstacles) {
      const glm::dvec3 way = particle.position - obstacle.position;
      EXPECT_GT(obstacle.shape == Shape::plane ? way.z : glm::length(way) - obstacle.radius, -1e-5);
    }
  }
}

constexpr const char* drag_code =
    "// Drag, and a push that grows.\n"
    "real3 acceleration(real3 position, real3 velocity, real time, Parameters p) {\n"
    "  return (real3)(-p.drag * velocity.x, time, 100 - position.z);\n"
    "}\n";

TEST(UserForce, SeesTheInputsUnitsAndKeepsEachIntegratorsOrder) {
  const glm::dvec3 truth{(1 - std::exp(-6)) / 3, 8.0 / 6, 100 + std::cos(2)};
  for (const auto& [integrator, order] :
       {std::pair{IntegratorKind::leapfrog, 2}, {IntegratorKind::hermite, 4}}) {
    Parameters parameters{.precision = Precision::fp64, .integrator = integrator, .step_tolerance = 1000};
    parameters.external_forces.force = {"", drag_code, {make_force_parameter("drag", 3)}};
    const auto miss = [&](double time_step) {
      parameters.time_step = time_step;
      return glm::distance(particles_at(2, {{0, 1, {0, 0, 101}, {1, 0, 0}}}, parameters)[0].position, truth);
    };
    EXPECT_NEAR(std::log2(miss(1.0 / 64) / miss(1.0 / 128)), order, 0.2);
  }
}

TEST(UserForce, ThatDoesNotCompileIsRefusedWithItsOwnLine) {
  const Scratch scratch;
  const std::string file = scratch.write("my \"force\".cl", drag_code);
  const Exit exit = run_polyglow({"run", "figure-eight", "--force", file});
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, testing::AllOf(HasSubstr(".cl:3:"), HasSubstr("drag")));
}

TEST(SceneFile, KeepsAllThePhysicsThatItIsSavedWith) {
  const Scratch scratch;
  Parameters parameters{2,
                        0.1,
                        0.25,
                        Precision::fp64,
                        SolverKind::direct,
                        1e-3,
                        IntegratorKind::leapfrog,
                        true,
                        0.5,
                        SofteningKernel::spline,
                        true,
                        {0.3},
                        false};
  parameters.external_forces = {
      each_field(),
      {{.radius = 2}},
      Nozzle{.spread = 1},
      UserForce{scratch.write("drag.cl", drag_code), drag_code, {{"drag", 1, -1, 4}}}};
  write_scene(scratch / "saved.toml", built_in_scene("plummer")->source, {}, parameters);
  Parameters back{.gravitational_constant = 2};
  adopt(read_scene(scratch / "saved.toml").scene.preferences, back);
  EXPECT_TRUE(back == parameters);
}

class ForceWindow : public DrivenWindow {};

TEST_F(ForceWindow, ChangesParametersReloadsAndRunsOnPastACompileError) {
  const std::string file = scratch.write("drag.cl", drag_code);
  launch({"figure-eight", "--force", file, "--set", "drag=1", "--devices", "0,0", "--checkpoint",
          scratch / "end", "--json"});
  click("tab physics");
  click("parameter drag", 40);
  await([](const Json& now) { return now["knobs"]["drag"] > 1.1; });

  std::ofstream(file) << "\n\n\nreal3 acceleration(real3 x, real3 v, real t, Parameters p) { return oops; }";
  const Json broken = await_text("force_complaint", "drag.cl:4:");
  await([&](const Json& now) { return now["steps"] > broken["steps"]; });
  const std::string mended = "real3 acceleration(real3 x, real3 v, real t, Parameters p) { return -x; }";
  std::ofstream(file) << mended;
  await([&](const Json& now) {
    return now["force_complaint"].get<std::string>().empty() &&
           now["force_reloads"] > broken["force_reloads"];
  });
  xdotool({"key", "q"});
  EXPECT_EQ(result()["workers"].size(), 2);
  EXPECT_EQ(read_snapshot(scratch / "end").snapshot.restart->parameters.external_forces.force.value().code,
            mended);
}

TEST_F(ForceWindow, ChangesTheIntegratorAndTheExternalForces) {
  launch({"plummer", "--count", "300", "--paused"});
  const auto settled = [&](const char* key, const Json& value) {
    await([&](const Json& now) { return now[key] == value && now["deploying"] == false; });
  };
  click("tab physics");
  click("fold steps");
  choose("integrator", "hermite");
  settled("integrator", "hermite");
  click("fold steps");
  click("fold external forces");
  choose("add", "nfw");
  settled("fields", 1);
  choose("add", "sphere");
  settled("obstacles", 1);
  click("remove field 1");
  settled("fields", 0);
  click("step");
  settled("steps", 1);
}

}  // namespace
}  // namespace polyglow
