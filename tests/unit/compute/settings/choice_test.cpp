// What is chosen for a system, and chosen again when its physics changes.
#include "compute/settings/automatic/choice.hpp"

#include <gmock/gmock.h>

#include "app/engine/workers/placement/device_choice.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/generators/generators.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/settings/automatic/error_check.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/survey/survey.hpp"
#include "tests/support/json.hpp"
#include "tests/support/random_systems.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

class Choosing : public testing::Test {
 protected:
  static Parameters choose(const Snapshot& system, Preferences wanted = {}) {
    return choose_parameters({std::move(wanted), system.gravitational_constant}, system, {1e10});
  }

  static double softening(const Snapshot& system, const Parameters& parameters, std::size_t index) {
    return softening_of(system.particles, index, system.softenings, parameters);
  }

  static void expect_point_masses(const Snapshot& system, Nature nature) {
    EXPECT_EQ(Survey(system, system.gravitational_constant).component_of(system.particles.size() - 1).nature,
              nature);
    const Parameters parameters = choose(system);
    EXPECT_EQ(softening_range(system, parameters).most, 0);
    EXPECT_EQ(parameters.integrator, IntegratorKind::hermite);
  }

  Particles sphere(std::size_t count, double mass = 1, double radius = 1) {
    return plummer_sphere(count, mass, radius, random);
  }

  Random random{1};
  Scratch scratch;
};

TEST_F(Choosing, FindsPointMassesAtAnyCount) {
  constexpr std::size_t count = 100'000;
  Particles debris{{.mass = 1}};
  add_orbiters(debris, count, 1e-9, 1, 3, 0.2, random);
  expect_point_masses({debris}, Nature::orbiting);

  Snapshot stars{sphere(count, count)};
  stars.units = PhysicalUnits{.mass = 2e33};
  expect_point_masses(stars, Nature::stellar_masses);
  stars.units.reset();
  for (Particle& star : stars.particles) star.mass = 0.3 * std::pow(random.uniform(), -1 / 1.35);
  expect_point_masses(stars, Nature::mass_function);

  for (const std::size_t size : {std::size_t{20'000}, count}) {
    Particles paired = sphere(size);
    for (std::size_t k = 0; k <= size / 20'000; ++k) {
      std::swap(paired.front(), paired[100 + k]);
      make_first_a_binary(paired, 1e-5, random);
    }
    expect_point_masses({paired}, Nature::binaries);
  }
}

TEST_F(Choosing, FindsNoPointMassesAmongSamples) {
  Particles flat = sphere(20'000);
  for (Particle& particle : flat) particle.position.z = particle.velocity.z = 0;
  Particles untyped = make_particles(draw_galaxy, 30'000, random, 0.05, {});
  for (Particle& particle : untyped) particle.component = {};
  for (const Particles& system :
       {sphere(100'000), make_particles(draw_hernquist, 50'000, random),
        make_particles(draw_sphere, 20'000, random, 0), unequal_cluster(20'000), flat, untyped}) {
    const Snapshot snapshot{system};
    const Survey survey(snapshot, 1);
    EXPECT_THAT(survey.components(), testing::Each(testing::Field(&FoundComponent::nature, Nature::samples)));
    EXPECT_LE(survey.components().size(), 2);
  }
}

TEST_F(Choosing, TakesNoPairsThatFormAmongSamplesForBinaries) {
  polyglow_json({"run", "cold-collapse", "--count", "2000", "--until", "3", "--output", scratch / "end.csv"});
  const Snapshot end = read_snapshot(scratch / "end.csv").snapshot;
  EXPECT_GT(softening_range(end, choose(end)).least, 0);
}

TEST_F(Choosing, TakesWhatASceneGeneratesForSamplesUnlessTheyAreStars) {
  Snapshot ball = make_scene("plummer", 500, 1).value();
  EXPECT_GT(choose(ball).softening, 0.04);
  ball.units = PhysicalUnits{.mass = 500 * 2e33};
  expect_point_masses(ball, Nature::stellar_masses);
}

TEST_F(Choosing, SoftensASmallSystemThatCannotBeOfPointMasses) {
  Snapshot system{sphere(500)};
  EXPECT_GT(choose(system, {.time_step = 0.01}).softening, 0.04);
  EXPECT_GT(choose(system, {.solver = SolverKind::tree}).softening, 0.04);
  system.particles[7].position = system.particles[300].position;
  EXPECT_GT(choose(system).softening, 0.04);
}

TEST_F(Choosing, KeepsItsSofteningsWhenOnlyTheAccuracyChanges) {
  const Parameters cold = choose({make_particles(draw_sphere, 2000, random, 0)});
  Preferences wanted = preferences_for(cold);
  wanted.accuracy = 5e-4;
  const Parameters settled = choose_again({wanted}, cold, {sphere(2000)}, {1e10});
  EXPECT_EQ(settled.softening, cold.softening);
  EXPECT_FALSE(settled.adaptive());
}

TEST_F(Choosing, RaisesTheSofteningGraduallyWithTheCount) {
  double last = 0;
  for (const std::size_t count : {16U, 64U, 65U, 1024U, 1025U, 1400U, 2000U, 2800U, 4000U, 5600U, 8192U}) {
    const double now = choose({sphere(count)}).softening;
    EXPECT_LT(now, count <= 1025 ? 1e-6 : last + 0.03) << count;
    last = now;
  }
  EXPECT_NEAR(last, 0.06, 0.021);
}

TEST_F(Choosing, GivesEachObjectOfAFileWithNoTypesItsOwnSoftening) {
  // All particles have one mass, and the small object has a three-hundredth of them.
  for (const double distance : {0.0, 3.0}) {
    Snapshot system{sphere(120'000)};
    const double alone = choose(system).softening;
    append(system.particles, sphere(400, 1.0 / 300, 0.001), {distance, 0, 0});
    const Parameters parameters = choose(system);
    EXPECT_EQ(softening(system, parameters, 0), alone);
    EXPECT_NEAR(parameters.chosen_softenings.least(), 1e-4, 5.1e-5);
    const auto last = parameters.chosen_softenings.values().last(400);
    EXPECT_GT(std::ranges::count(last, parameters.chosen_softenings.least()), 380);
    EXPECT_NEAR(static_cast<double>(Survey(system, 1).component_of(120'000).count), 400, 20);
    EXPECT_TRUE(parameters.block_steps);
    EXPECT_EQ(parameters.solver, SolverKind::tree);
  }
}

TEST_F(Choosing, LeavesTheStarsAboutAGalaxysBlackHoleAlmostUnsoftened) {
  Snapshot system{{{.mass = 0.02}}};
  append(system.particles, sphere(30'000));
  add_orbiters(system.particles, 1, 1.0 / 30'000, 0.01, 0.01, 0, random);
  const Parameters parameters = choose(system);
  EXPECT_TRUE(parameters.block_steps);
  for (const std::size_t index : {0U, 30'001U}) EXPECT_LE(softening(system, parameters, index), 0.01 / 50);
  EXPECT_GT(parameters.chosen_softenings.most(), 0.02);
}

TEST_F(Choosing, KeepsASatelliteOfAPointMassSmooth) {
  Snapshot system{{{.mass = 100}}};
  append(system.particles, sphere(10'000, 1, 0.1), {10, 0, 0}, {0, 3.2, 0});
  EXPECT_EQ(Survey(system, 1).component_of(1).nature, Nature::samples);
}

TEST_F(Choosing, GivesTheCollisionOneSofteningAndASharedStep) {
  for (const std::size_t count : {3000U, 32768U, 400'000U}) {
    const Snapshot system = make_scene("collision", count, 1).value();
    const Parameters parameters = choose(system);
    EXPECT_FALSE(parameters.adaptive()) << count;
    EXPECT_FALSE(softening_range(system, parameters).varied());
    EXPECT_EQ(parameters.precision, Precision::fp32);
  }
}

TEST_F(Choosing, FollowsTheUnits) {
  const Parameters plain = choose({unequal_cluster(9000)});
  const Parameters scaled = choose({rescaled(unequal_cluster(9000), 1e10, 1e30, 1e5), 0, 1e-10});
  EXPECT_DOUBLE_EQ(scaled.softening, 1e10 * plain.softening);
  EXPECT_DOUBLE_EQ(scaled.time_step, 1e5 * plain.time_step);
}

TEST_F(Choosing, AdaptsToWhatIsGiven) {
  const Snapshot binary{{{.mass = 0.5, .position = {0.5, 0, 0}, .velocity = {0, 0.5, 0}},
                         {.mass = 0.5, .position = {-0.5, 0, 0}, .velocity = {0, -0.5, 0}}}};
  const Parameters shared = choose(binary, {.block_steps = false});
  EXPECT_EQ(shared.softening, 0);
  EXPECT_NEAR(2 * std::numbers::pi / shared.time_step, 200, 50);
  const Parameters stepped = choose(binary, {.time_step = 0.1});
  EXPECT_FALSE(stepped.adaptive());
  EXPECT_EQ(stepped.time_step, 0.1);
  const Parameters tree = choose(binary, {.solver = SolverKind::tree});
  EXPECT_TRUE(tree.block_steps);
  EXPECT_NEAR(tree.softening, 0.015, 0.005);
  EXPECT_EQ(choose(binary, {.softening = 0.01}).integrator, IntegratorKind::hermite);
  EXPECT_EQ(choose(binary, {.precision = Precision::fp32}).precision, Precision::fp32);
  EXPECT_EQ(choose_parameters({}, binary, {.fp64 = false}).precision, Precision::fp32);
  // Hermite would rule the tree out.
  EXPECT_EQ(choose({sphere(50'000)}, {.softening = 0}).solver, SolverKind::tree);
}

TEST_F(Choosing, AgainAfterAnEditInThePanel) {
  const Snapshot system{sphere(9000)};
  const auto edit = [&](const Parameters& old, const auto& change) {
    Parameters edited = old;
    change(edited);
    return choose_again({preferences_after_edit(old, edited, old)}, old, system, {1e10});
  };
  const Parameters first = choose(system);
  const Parameters blocks = edit(first, [](Parameters& own) { own.block_steps = true; });
  EXPECT_NEAR(blocks.time_step / first.time_step, 16, 1);
  EXPECT_EQ(edit(blocks, [](Parameters& own) { own.block_steps = false; }).time_step, first.time_step);
  const auto soften_less = [](Parameters& own) { own.softening /= 4; };
  EXPECT_LT(edit(first, soften_less).time_step, 0.6 * first.time_step);
  const Parameters given = edit(first, [](Parameters& own) { own.time_step = 0.125; });
  EXPECT_EQ(edit(given, soften_less).time_step, 0.125);
}

TEST_F(Choosing, AgainOnResumingWithOtherPhysics) {
  const std::string kept = scratch / "kept.hdf5";
  const Json first =
      polyglow_json({"run", "galaxy", "--count", "3000", "--steps", "2", "--checkpoint", kept});
  const auto resumed = [&](const Arguments& options) {
    return polyglow_json(Arguments{"run", kept, "--steps", "1"} + options);
  };
  EXPECT_EQ(resumed({})["dt"], first["dt"]);
  EXPECT_LT(resumed({"--softening", "0.04", "--shared-steps"})["dt"], 0.6 * first["dt"].get<double>());
  EXPECT_LT(resumed({"--G", "100"})["dt"], 0.2 * first["dt"].get<double>());

  const std::string comet = POLYGLOW_FIXTURES "/defaults/comet.csv";
  polyglow_json({"run", comet, "--steps", "2", "--overwrite", "--checkpoint", kept});
  const Json longer = resumed({"--dt", "0.5"});
  EXPECT_EQ(longer["integrator"], "hermite");
  EXPECT_EQ(longer["dt"], 0.5);
  EXPECT_LT(resumed({"--shared-steps"})["dt"], 0.002);
}

TEST_F(Choosing, TheSameForAResumedRunOnAnySplit) {
  const std::string scene = POLYGLOW_FIXTURES "/defaults/cluster_in_galaxy.toml";
  polyglow_json({"run", scene, "--steps", "6", "--checkpoint", scratch / "whole.hdf5"});
  polyglow_json({"run", scene, "--steps", "3", "--checkpoint", scratch / "half.hdf5", "--devices", "0,0"});
  polyglow_json({"run", scratch / "half.hdf5", "--steps", "3", "--checkpoint", scratch / "resumed.hdf5",
                 "--devices", "0,0,0", "--shares", "1,5,2"});
  EXPECT_TRUE(contents(scratch / "whole.hdf5") == contents(scratch / "resumed.hdf5"));
}

TEST_F(Choosing, IsKeptInACheckpointOfVersion4) {
  // Twenty particles with a softening of their own, and a binary of point masses.
  const std::string path = POLYGLOW_FIXTURES "/checkpoint-v4.hdf5";
  const Snapshot kept = read_snapshot(path).snapshot;
  const Parameters& parameters = kept.restart->parameters;
  EXPECT_EQ(softening(kept, parameters, 0), 0.1);
  EXPECT_EQ(parameters.chosen_softenings.values().size(), 22);
  EXPECT_EQ(softening(kept, parameters, 21), 0);
  EXPECT_TRUE(stops_when_wrong(parameters));
  EXPECT_EQ(kept.restart->run_state.errors.next_step, 9);
  const Json resumed = polyglow_json({"run", path, "--steps", "6"});
  EXPECT_EQ(resumed["dt"], parameters.time_step);
  EXPECT_EQ(resumed["energy_initial"], kept.restart->run_state.initial_totals->energy());
  EXPECT_LT(resumed["energy_error"], 1e-4);
}

TEST_F(Choosing, IsKeptInACheckpointOfVersion5) {
  // The two files hold the same state.
  for (const std::string name : {"checkpoint-v4.hdf5", "checkpoint-v5.hdf5"})
    polyglow_json({"run", POLYGLOW_FIXTURES "/" + name, "--steps", "6", "--checkpoint", scratch / name});
  EXPECT_TRUE(contents(scratch / "checkpoint-v5.hdf5") == contents(scratch / "checkpoint-v4.hdf5"));
}

TEST_F(Choosing, IsPrintedAtTheStartAndByInfo) {
  const std::string scene = POLYGLOW_FIXTURES "/defaults/cluster_in_galaxy.toml";
  const Json facts = polyglow_json({"info", scene}, {{"OCL_ICD_VENDORS", scratch / ""}});
  ASSERT_EQ(facts["components"].size(), 4);
  const Json cluster = facts["components"][3];
  EXPECT_EQ(cluster["count"], 500);
  // A Plummer sphere's half-mass radius is 1.305 of its scale radius, and its stars take about 1.1 Myr over
  // that.
  EXPECT_NEAR(cluster["size"].get<double>(), 0.01305, 0.001);
  EXPECT_NEAR(cluster["time_scale"].get<double>(), 0.0011, 0.0002);
  const Exit exit = run_polyglow({"run", scene, "--steps", "0"});
  ASSERT_EQ(facts["choices"].size(), 4);
  for (const Json& line : facts["choices"])
    EXPECT_THAT(exit.err, testing::HasSubstr(line.get<std::string>()));
}

TEST_F(Choosing, ACpuForAFewBodies) {
  std::vector<DeviceInfo> devices(3);
  for (std::size_t index = 0; index < 3; ++index) {
    devices[index].index = index;
    devices[index].type = index == 0 ? DeviceType::gpu : DeviceType::cpu;
    devices[index].fp64 = index != 1;
  }
  EXPECT_EQ(device_for_few(3, devices), 2);
  EXPECT_FALSE(device_for_few(10'000, devices));
  EXPECT_FALSE(device_for_few(3, std::span(devices).first(2)));
}

}  // namespace
}  // namespace polyglow
