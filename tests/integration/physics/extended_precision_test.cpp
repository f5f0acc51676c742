// Tests extended precision on small structures so far from the centre that fp32 cannot resolve them.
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

/// Returns the kinetic energy about the centre of mass plus the potential energy.
double internal_energy(const Particles& particles, double gravitational_constant, double softening) {
  glm::dvec4 momentum{0};
  for (const Particle& particle : particles) momentum += glm::dvec4(particle.velocity, 1) * particle.mass;
  double energy = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const glm::dvec3 velocity = particles[i].velocity - glm::dvec3(momentum) / momentum.w;
    const double potential = reference_force(particles, i, gravitational_constant, softening).potential;
    energy += particles[i].mass * (glm::dot(velocity, velocity) + potential) / 2;
  }
  return energy;
}

/// Makes two_clusters() whose halves move apart at that speed.
Particles parting_clusters(std::size_t count, double distance, double speed) {
  Particles particles = two_clusters(count, distance);
  for (std::size_t i = 0; i < count; ++i)
    particles[i].velocity += (i < count / 2 ? -speed : speed) / 2 * glm::dvec3(0.8, -0.6, 0);
  return particles;
}

class FarClusters : public testing::TestWithParam<std::tuple<SolverKind, KernelForm>> {
 protected:
  static Parameters parameters(double softening = 0.01) {
    return {.softening = softening, .time_step = 0.01, .solver = std::get<SolverKind>(GetParam())};
  }
  static Simulation start(const Particles& particles, const Parameters& given, WorkerPlan plan = {{0}}) {
    plan.kernels = std::get<KernelForm>(GetParam());
    return {{particles}, given, list_devices(), plan};
  }
};

INSTANTIATE_TEST_SUITE_P(Of, FarClusters,
                         testing::Combine(testing::Values(SolverKind::direct, SolverKind::tree),
                                          testing::Values(KernelForm::cpu, KernelForm::gpu)),
                         [](const auto& of) {
                           return std::string(std::get<0>(of.param) == SolverKind::tree ? "tree" : "direct") +
                                  (std::get<1>(of.param) == KernelForm::cpu ? "_cpu" : "_gpu");
                         });

TEST_P(FarClusters, GetTheForcesOfThePositionsGivenAtAnyDistance) {
  const bool tree = parameters().solver == SolverKind::tree;
  for (const auto& [distance, softening] :
       {std::pair{3.0, 0.01}, {300, 0.01}, {1e4, 0.01}, {1e6, 0.01}, {1e6, 0}}) {
    SCOPED_TRACE(distance);
    const Particles particles = two_clusters(6001, distance);
    Simulation simulation = start(particles, parameters(softening));
    const ForceErrors errors = force_errors(particles, parameters(softening), simulation.forces(), 0.99);
    EXPECT_LT(errors.acceleration, tree ? 1e-3 : 1e-5);
    EXPECT_LT(errors.potential, tree ? 1e-3 : 1e-5);
    EXPECT_TRUE(distance == 300 || simulation.run_state().extended == (distance > 300));
    EXPECT_NEAR(simulation.force_error().value_or(errors.acceleration) / errors.acceleration, 1, 0.3);
  }
}

TEST_P(FarClusters, KeepTheirBitsWhenSplitOrShuffled) {
  // The swaps interleave particles of the two clusters.
  Particles particles = two_clusters(3000, 1e6);
  for (std::size_t i = 0; i < 750; i += 2) std::swap(particles[i], particles[1500 + i]);
  Simulation alone = start(particles, parameters());
  EXPECT_LT(force_errors(particles, parameters(), alone.forces(), 0.99).acceleration,
            parameters().solver == SolverKind::tree ? 1e-3 : 1e-5);
  Simulation split = start(particles, parameters(), {{0, 0, 0, 0}, {5, 0.002, 3, 1.3}});
  EXPECT_TRUE(outcome(split, 3) == outcome(alone, 3));
}

TEST(ExtendedPrecision, ReportsTheTreesTrueErrorAfterUnsoftenedSteps) {
  // A step leaves residues with digits that no double holds. If the check lost those, it would put a particle
  // beside itself. The coincident particles make the run use extended precision.
  Particles particles = unequal_cluster(6000);
  for (Particle& particle : particles) particle.position = glm::vec3(particle.position);
  for (std::size_t i = 1; i < 20; ++i) particles[i].position = particles[0].position;
  const Parameters parameters{.time_step = 1e-9, .solver = SolverKind::tree};
  for (const KernelForm form : {KernelForm::cpu, KernelForm::gpu}) {
    Simulation simulation({particles}, parameters, list_devices(), {.devices = {0, 0}, .kernels = form});
    ASSERT_EQ(simulation.advance(1), 1);
    ASSERT_TRUE(simulation.run_state().extended);
    const double reported = simulation.force_error().value();
    EXPECT_LT(reported, 1e-3);
    EXPECT_NEAR(
        reported / force_errors(simulation.particles(), parameters, simulation.forces(), 0.99).acceleration,
        1, 0.3);
  }
}

TEST(ExtendedPrecision, ServesMixedSplinesInTheTree) {
  Snapshot system{two_clusters(8000, 1e6)};
  for (std::size_t i = 0; i < 8000; ++i) system.softenings.push_back(i % 5 == 0 ? 0.1 : 0.02);
  const Parameters parameters{.time_step = 0.01,
                              .solver = SolverKind::tree,
                              .kernel = SofteningKernel::spline,
                              .own_softenings = true};
  Simulation alone(system, parameters, list_devices(), {{0}});
  EXPECT_LT(force_errors(system.particles, parameters, alone.forces(), 0.99, system.softenings).acceleration,
            1e-3);
  Simulation split(system, parameters, list_devices(), {{0, 0, 0}});
  EXPECT_TRUE(outcome(split, 2) == outcome(alone, 2));
}

TEST(ExtendedPrecision, KeepsTheInternalEnergyOfClustersThatTravel) {
  for (const SolverKind solver : {SolverKind::direct, SolverKind::tree}) {
    const auto change = [&](const Particles& start) {
      const Particles end =
          particles_at(2, start, {.softening = 0.05, .time_step = 1.0 / 128, .solver = solver});
      const auto energy = [](const Particles& both) {
        return internal_energy({both.begin(), both.begin() + 500}, 1, 0.05);
      };
      return std::abs(energy(end) / energy(start) - 1);
    };
    // Each cluster travels 10,000 times its size. They start too far apart to disturb each other.
    const double at_rest = change(parting_clusters(1000, 300, 0));
    EXPECT_LT(at_rest, 1e-4);
    EXPECT_LT(change(parting_clusters(1000, 30, 1e4)), 2 * at_rest + 1e-5);
  }
}

TEST(ExtendedPrecision, ComesAndGoesAtTheSameStepsOnAnySplitAndAfterACheckpoint) {
  for (const SolverKind solver : {SolverKind::direct, SolverKind::tree}) {
    const Parameters parameters{.softening = 0.05, .time_step = 1.0 / 32, .solver = solver};
    const Snapshot parting{parting_clusters(600, 3, 30)};
    Simulation alone(parting, parameters, list_devices(), {{0}});
    alone.measure();
    EXPECT_FALSE(alone.run_state().extended);
    const auto expected = outcome(alone, 600);
    EXPECT_TRUE(alone.run_state().extended);

    const Scratch scratch;
    Simulation split(parting, parameters, list_devices(), {{0, 0, 0}, {5, 1, 2}});
    for (const std::uint64_t step : {3U, 590U}) {
      outcome(split, step);
      SnapshotOutput(scratch / "kept.hdf5", {}).write(split.capture()->checkpoint());
      Simulation resumed(read_snapshot(scratch / "kept.hdf5").snapshot, parameters, list_devices(), {{0}});
      EXPECT_TRUE(outcome(resumed, 600) == expected) << step;
    }
    split.reset();
    EXPECT_FALSE(split.run_state().extended);
  }
}

TEST(ExtendedPrecision, EndsOnceClustersHaveComeNear) {
  // The smaller cluster reaches the other at step 1,024.
  Particles particles = two_clusters(600, 1024);
  particles.resize(400);
  for (Particle& particle : std::span(particles).subspan(300))
    particle.velocity -= 16.0 * glm::dvec3(0.8, -0.6, 0);
  Simulation simulation({particles}, {.softening = 0.1, .time_step = 1.0 / 16, .solver = SolverKind::tree},
                        list_devices(), {{0}});
  run_to(simulation, 1);
  EXPECT_TRUE(simulation.run_state().extended);
  run_to(simulation, 1025);
  EXPECT_FALSE(simulation.run_state().extended);
}

TEST(ExtendedPrecision, KeepsAnOpenClusterThatOrbitsAGalaxyUnderHermite) {
  // The units are kpc, 1e10 solar masses and km/s. The cluster has 200 stars within a few parsecs, and orbits
  // at 8 kpc for 2 Myr.
  constexpr double gravitational_constant = 43009;
  Particles stars =
      rescaled(unequal_cluster(200), 2e-3, 1e-8, std::sqrt(gravitational_constant * 1e-8 / 2e-3));
  for (Particle& star : stars) {
    star.position.x += 8;
    star.velocity.y += 225;
  }
  // Another star keeps the middle of the system away from the cluster, as its orbit would in time.
  stars.push_back({.id = 200, .mass = 1e-8, .position = {-8, 0, 0}, .velocity = {0, -225, 0}});
  const auto energy_with = [&](Precision precision) {
    Particles end = particles_at(
        0.002, stars,
        {.gravitational_constant = gravitational_constant,
         .time_step = 2.5e-4,
         .precision = precision,
         .integrator = IntegratorKind::hermite,
         .external_forces = {.fields = {{.model = FieldModel::hernquist, .mass = 12, .radius = 1}}}});
    end.pop_back();
    return internal_energy(end, gravitational_constant, 0);
  };
  EXPECT_NEAR(energy_with(Precision::fp32) / energy_with(Precision::fp64), 1, 1e-3);
}

TEST(ExtendedPrecision, LosesNoDigitInAGadgetFile) {
  const Scratch scratch;
  const Particles particles = two_clusters(200, 1e6);
  SnapshotOutput(scratch / "in.csv", {}).write({particles});
  const Json run = polyglow_json({"run", scratch / "in.csv", "--softening", "0.01", "--dt", "1e-9", "--steps",
                                  "1", "--output", scratch / "out.dat"});
  EXPECT_EQ(run["extended_precision"], true);
  const Particles written = read_snapshot(scratch / "out.dat").snapshot.particles;
  EXPECT_LT(glm::distance(written.back().position, particles.back().position), 1e-7);
}

TEST(Checkpoint, OfVersion3AlwaysLoads) {
  const std::string path = POLYGLOW_FIXTURES "/checkpoint-v3.hdf5";
  const Snapshot kept = read_snapshot(path).snapshot;
  EXPECT_TRUE(kept.restart->run_state.extended);
  EXPECT_EQ(kept.restart->run_state.precision_step, 256);
  EXPECT_EQ(kept.restart->columns[index_of(Column::position_residue)].size(), 24 * 16);
  Simulation simulation(kept, kept.restart->parameters, list_devices(), {{0}});
  const auto [particles, totals] = outcome(simulation, 5);
  EXPECT_NEAR(totals.energy() / kept.restart->run_state.initial_totals.value().energy(), 1, 1e-4);
  EXPECT_LT(force_errors(particles, kept.restart->parameters, simulation.forces(), 1).acceleration, 1e-5);
}

}  // namespace
}  // namespace polyglow
