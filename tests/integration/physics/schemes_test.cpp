// Tests block steps, Hermite steps, tracers and external forces. Like plain leapfrog, each must give the same
// bits on any split and after a checkpoint.
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "compute/model/generators/generators.hpp"
#include "tests/support/json.hpp"
#include "tests/support/running.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

struct Scheme {
  const char* name;
  std::size_t count;
  std::size_t massive;
  Parameters parameters;
};

void PrintTo(const Scheme& scheme, std::ostream* stream) {  // NOLINT(readability-identifier-naming)
  *stream << scheme.name;
}

std::vector<Scheme> all_schemes() {
  const ExternalForces everything{
      {{.acceleration = {0, 0, -1}}, {.model = FieldModel::nfw, .mass = 2, .radius = 1}},
      {{.radius = 0.3, .restitution = 0.5}, {.shape = Shape::plane, .position = {0, 0, -1}}},
      Nozzle{{0, 0, 1}, {0, 1, 0}, 0.5, 1},
      UserForce{
          "",
          "real3 acceleration(real3 x, real3 v, real t, Parameters p) { return -0.5 * p.drag * t * v; }",
          {make_force_parameter("drag", 2)}}};
  const Parameters blocks{.softening = 0.005, .time_step = 0.05, .block_steps = true};
  Parameters tree = blocks;
  tree.solver = SolverKind::tree;
  Parameters varied = tree;
  varied.kernel = SofteningKernel::spline;
  varied.own_softenings = true;
  const Parameters hermite{
      .time_step = 0.05, .precision = Precision::fp64, .integrator = IntegratorKind::hermite};
  const Parameters with_external_forces{.softening = 0.05, .time_step = 0.05, .external_forces = everything};
  return {{"blocks", 700, 700, blocks},
          {"blocks_and_tracers", 700, 100, blocks},
          {"tree_blocks", 4000, 4000, tree},
          {"own_splines", 4000, 3000, varied},
          {"hermite", 300, 300, hermite},
          {"few_bodies", 5, 5, hermite},
          {"external_forces", 700, 700, with_external_forces},
          {"tracers", 700, 3, with_external_forces}};
}

class EachScheme : public testing::TestWithParam<Scheme> {
 protected:
  static Simulation start(const WorkerPlan& plan) {
    Snapshot system{unequal_cluster(GetParam().count)};
    for (std::size_t i = 0; i < system.particles.size(); ++i) {
      if (i >= GetParam().massive) system.particles[i].mass = 0;
      system.softenings.push_back(0.005 * static_cast<double>(1 + i % 5));
    }
    return {system, GetParam().parameters, list_devices(), plan};
  }
};

INSTANTIATE_TEST_SUITE_P(Of, EachScheme, testing::ValuesIn(all_schemes()), testing::PrintToStringParamName());

TEST_P(EachScheme, KeepsItsBitsAcrossSplitsQueriesAndACheckpoint) {
  Simulation alone = start({{0}});
  const auto expected = outcome(alone, 4);
  EXPECT_EQ(alone.statistics().particle_steps > 4 * GetParam().count, GetParam().parameters.adaptive());

  Simulation split = start({{0, 0, 0}, {5, 0, 2}});
  outcome(split, 1);
  split.deploy({{0, 0}});
  run_to(split, 2);
  const Scratch scratch;
  SnapshotOutput(scratch / "kept.hdf5", {}).write(split.capture()->checkpoint());
  EXPECT_TRUE(outcome(split, 4) == expected);

  const Snapshot kept = read_snapshot(scratch / "kept.hdf5").snapshot;
  EXPECT_TRUE(kept.restart->parameters == GetParam().parameters);
  Simulation resumed(kept, kept.restart->parameters, list_devices(), {{0, 0}, {1, 3}});
  EXPECT_TRUE(outcome(resumed, 4) == expected);
  run_until(resumed, 0.2137);
  EXPECT_EQ(resumed.time(), 0.2137);
}

TEST(BlockSteps, NeedFewerForcesThanASharedStepForLessError) {
  Random random(1);
  const Particles cusp = make_particles(draw_hernquist, 1000, random);
  const auto error_and_cost = [&](const Parameters& parameters) {
    Simulation simulation({cusp}, parameters, list_devices(), {{0}});
    const double first = simulation.measure().value().energy();
    double worst = 0;
    for (const double time : {1, 2, 3, 4}) {
      run_until(simulation, time);
      worst = std::max(worst, std::abs(simulation.measure().value().energy() / first - 1));
    }
    return std::pair(worst, simulation.statistics().particle_steps);
  };
  const auto shared = error_and_cost({.softening = 0.003, .time_step = 1.0 / 256});
  const auto blocks = error_and_cost({.softening = 0.003, .time_step = 0.25, .block_steps = true});
  EXPECT_LT(blocks.first, shared.first);
  EXPECT_LT(3 * blocks.second, shared.second);
}

TEST(BlockSteps, TakenByTheDeviceAreThoseOfTheHostInTheGpuForm) {
  const Snapshot system{unequal_cluster(531)};
  const Parameters hermite{.time_step = 0.01, .integrator = IntegratorKind::hermite};
  const Parameters leapfrog{.softening = 0.005, .time_step = 0.03, .block_steps = true};
  for (const Parameters& parameters : {hermite, leapfrog}) {
    // Only a worker that is alone lets its device take substeps.
    Simulation alone(system, parameters, list_devices(), {.devices = {0}, .kernels = KernelForm::gpu});
    Simulation split(system, parameters, list_devices(), {.devices = {0, 0}, .kernels = KernelForm::gpu});
    const auto result = outcome(alone, 2);
    EXPECT_TRUE(outcome(split, 2) == result);
    EXPECT_EQ(alone.statistics().particle_steps, split.statistics().particle_steps);
    const Particles by_cpu = particles_at(alone.time(), system.particles, parameters);
    for (std::size_t i = 0; i < by_cpu.size(); ++i)
      EXPECT_LT(glm::distance(by_cpu[i].velocity, result.first[i].velocity), 1e-4);
  }
}

TEST(Tracers, MoveAsLightParticlesDo) {
  // Three massive bodies and their tracers take the few-body path, and forty use the solver.
  for (const std::size_t massive : {3U, 40U}) {
    const auto with_mass = [&](double mass) {
      Particles particles = unequal_cluster(200);
      for (Particle& particle : std::span(particles).subspan(massive)) particle.mass = mass;
      return particles_at(0.5, particles, {.softening = 0.05, .time_step = 0.01});
    };
    const Particles tracers = with_mass(0);
    const Particles light = with_mass(1e-15);
    for (std::size_t i = 0; i < light.size(); ++i)
      EXPECT_LT(glm::distance(tracers[i].position, light[i].position),
                2e-6 * (1 + glm::length(light[i].position)));
  }
}

TEST(Checkpoint, OfVersion2AlwaysLoads) {
  const std::string path = POLYGLOW_FIXTURES "/checkpoint-v2.hdf5";
  const auto restart = read_snapshot(path).snapshot.restart;
  const Parameters& parameters = restart->parameters;
  EXPECT_EQ(parameters.integrator, IntegratorKind::hermite);
  EXPECT_EQ(parameters.step_tolerance, 0.005);
  EXPECT_EQ(parameters.kernel, SofteningKernel::spline);
  EXPECT_EQ(parameters.type_softenings[1], 0.1);
  EXPECT_EQ(parameters.external_forces.fields,
            (std::vector<ExternalField>{{.model = FieldModel::nfw, .mass = 2, .radius = 3}}));
  EXPECT_EQ(parameters.external_forces.obstacles.at(0).restitution, 0.5);
  EXPECT_EQ(parameters.external_forces.force.value().parameters.at(0).value, 0.25);
  EXPECT_EQ(restart->columns[index_of(Column::jerk)].size(), 20 * 16);
  EXPECT_EQ(restart->strides.size(), 20);
  const Json run = polyglow_json({"run", path, "--steps", "2", "--trust"});
  EXPECT_EQ(run["last_step"], 5);
  EXPECT_EQ(run["energy_initial"], restart->run_state.initial_totals.value().energy());
  EXPECT_NEAR(run["energy_final"].get<double>(), -8.496087, 1e-5);
}

}  // namespace
}  // namespace polyglow
