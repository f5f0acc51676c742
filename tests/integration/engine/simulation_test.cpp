// Tests that a Simulation is accurate, and that its results do not depend on the split among workers.
#include "app/engine/simulation.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "app/io/scene/scene_file.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/physics/reference.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/running.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

const Parameters usual{.softening = 0.05, .time_step = 0.01};

TEST(Split, ChangesNoBit) {
  for (const KernelForm form : {KernelForm::cpu, KernelForm::gpu}) {
    for (const std::size_t count : {2U, 1237U}) {
      const auto run = [&](std::size_t workers, const std::vector<double>& shares) {
        Simulation simulation(
            {unequal_cluster(count)}, usual, list_devices(),
            {.devices = std::vector<std::size_t>(workers), .shares = shares, .kernels = form});
        return outcome(simulation, 12);
      };
      const auto alone = run(1, {});
      EXPECT_NE(alone.first, unequal_cluster(count));
      EXPECT_EQ(run(2, {}), alone);
      EXPECT_EQ(run(3, {}), alone);
      EXPECT_EQ(run(3, {5, 0, 1}), alone);
      EXPECT_EQ(run(7, {0, 1, 2, 3, 4, 5, 0.01}), alone);
    }
  }
}

TEST(Split, CanChangeMidRunAndQueriesChangeNothing) {
  Simulation undisturbed({unequal_cluster(1500)}, usual, list_devices(), {{0}});
  Simulation simulation({unequal_cluster(1500)}, usual, list_devices(), {{0, 0}});
  run_to(simulation, 3);
  simulation.measure();
  simulation.deploy({{0, 0, 0}});
  run_to(simulation, 7);
  simulation.inspector().landmarks();
  simulation.deploy({{0, 0, 0}, {1, 0, 4}});
  EXPECT_EQ(simulation.workers()[2].count, 1200);
  EXPECT_THAT(complaint([&] { simulation.deploy({{99}}); }), testing::HasSubstr("no device 99"));
  const auto expected = outcome(undisturbed, 12);
  EXPECT_EQ(outcome(simulation, 12), expected);

  simulation.reset();
  EXPECT_EQ(simulation.particles(), unequal_cluster(1500));
  EXPECT_EQ(outcome(simulation, 12), expected);
}

TEST(Simulation, KeepsItsFieldsWhenItIsResetAfterAChange) {
  Parameters parameters{.time_step = 0.1};
  Simulation simulation({{{0, 1}}}, parameters, list_devices(), {{0}});
  parameters.external_forces.fields = {{.acceleration = {0, 0, -1}}};
  simulation.retune(parameters);
  simulation.reset();
  EXPECT_EQ(simulation.parameters().external_forces.fields.size(), 1);
  EXPECT_NEAR(simulation.forces()[0].acceleration.z, -1, 1e-6);
}

TEST(Simulation, RetunedGoesOnAsFromACheckpoint) {
  Simulation simulation({unequal_cluster(300)}, usual, list_devices(), {{0, 0}});
  Parameters parameters = usual;
  // The first change gives the same workers other units. The second needs other columns, and so new workers.
  parameters.gravitational_constant = 20;
  for (const Precision precision : {Precision::fp32, Precision::fp64}) {
    outcome(simulation, simulation.step() + 2);
    parameters.precision = precision;
    Simulation resumed(simulation.capture()->checkpoint(), parameters, list_devices(), {{0}});
    simulation.retune(parameters);
    const std::uint64_t end = simulation.step() + 2;
    EXPECT_TRUE(outcome(simulation, end) == outcome(resumed, end));
  }
}

TEST(Simulation, AnAbandonedStepLeavesTheStateWhole) {
  const Particles particles = unequal_cluster(30000);
  Simulation undisturbed({particles}, usual, list_devices(), {{0}});
  Simulation simulation({particles}, usual, list_devices(), {{0, 0}});
  simulation.measure();
  for (int delay = 0; delay < 40 && simulation.step() < 2; delay += 10) {
    const std::stop_source stop;
    const std::jthread stopper([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(delay));
      stop.request_stop();
    });
    simulation.advance(1, stop.get_token());
  }
  EXPECT_EQ(outcome(simulation, 3), outcome(undisturbed, 3));
}

TEST(Simulation, TotalsMatchTheReferenceInSiUnits) {
  const Particles particles = rescaled(unequal_cluster(900), 3e16, 2e33, 2e3);
  Totals truth;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Particle& particle = particles[i];
    truth.kinetic += particle.mass * glm::dot(particle.velocity, particle.velocity) / 2;
    truth.potential += particle.mass * reference_force(particles, i, 6.674e-11, 0).potential / 2;
    truth.momentum += particle.mass * particle.velocity;
  }
  Simulation simulation({particles}, {.gravitational_constant = 6.674e-11}, list_devices(), {{0, 0, 0}});
  const Totals totals = simulation.measure().value();
  EXPECT_NEAR(totals.kinetic / truth.kinetic, 1, 1e-6);
  EXPECT_NEAR(totals.potential / truth.potential, 1, 1e-6);
  EXPECT_LT(glm::distance(totals.momentum, truth.momentum), 1e-6 * glm::length(truth.momentum));
}

TEST(Simulation, ConservesEnergyAndMomentum) {
  Simulation simulation({unequal_cluster(1000)}, {.softening = 0.05, .time_step = 0.004}, list_devices(),
                        {{0, 0}});
  const Totals first = simulation.measure().value();
  const Totals last = outcome(simulation, 500).second;
  EXPECT_NEAR(last.energy() / first.energy(), 1, 1e-4);
  EXPECT_LT(glm::distance(last.momentum, first.momentum), 1e-6);
}

TEST(Simulation, TheFigureEightClosesAtSecondOrder) {
  constexpr double period = 6.32591398;
  const glm::dvec3 place{0.97000436, -0.24308753, 0};
  const glm::dvec3 speed{-0.93240737, -0.86473146, 0};
  const Particles bodies{{0, 1, place, -speed / 2.0}, {1, 1, -place, -speed / 2.0}, {2, 1, {}, speed}};
  const auto miss = [&](double time_step, Precision precision) {
    Simulation simulation({bodies}, {.time_step = time_step, .precision = precision}, list_devices(), {{0}});
    EXPECT_NEAR(simulation.measure().value().energy(), -1.287141992, 1e-6);
    run_until(simulation, period);
    EXPECT_EQ(simulation.time(), period);
    return glm::length(simulation.particles()[2].position);
  };
  EXPECT_LT(miss(0.002, Precision::fp32), 1e-4);
  // In fp32, rounding errors would hide the order of convergence.
  EXPECT_NEAR(miss(period / 400, Precision::fp64) / miss(period / 800, Precision::fp64), 4, 0.2);
}

TEST(Simulation, ReachesAWholeNumberOfStepsWithoutATinyLastStep) {
  Simulation simulation({unequal_cluster(10)}, {.softening = 0.1, .time_step = 0.1}, list_devices(), {{0}});
  run_until(simulation, 0.7);
  EXPECT_EQ(simulation.step(), 7);
  EXPECT_EQ(simulation.time(), 0.7);
}

TEST(Simulation, ReportsAStateThatOverflows) {
  Simulation simulation({unequal_cluster(10)}, {.time_step = 1e30}, list_devices(), {{0}});
  EXPECT_THAT(complaint<std::runtime_error>([&] { outcome(simulation, 3); }),
              testing::HasSubstr("smaller " + option_name("dt")));
}

/// Returns the radii that hold a quarter and a half of one component, and its median height.
glm::dvec3 shape(const Particles& particles, ParticleType type) {
  std::vector<glm::dvec3> points;
  for (const Particle& particle : particles) {
    if (particle.component.type == type) points.push_back(particle.position);
  }
  const glm::dvec3 centre = median(points);
  std::vector<double> heights(points.size());
  std::transform(points.begin(), points.end(), heights.begin(),
                 [&](auto point) { return std::abs(point.z - centre.z); });
  return {enclosing_radius(points, centre, 0.25), enclosing_radius(points, centre, 0.5),
          quantile(heights, 0.5)};
}

TEST(Simulation, TheGalaxyStaysInEquilibrium) {
  const Snapshot galaxy = make_scene("galaxy", default_scene_count, 1).value();
  Simulation simulation(
      galaxy, {.softening = galaxy.softening.value(), .time_step = 0.06, .solver = SolverKind::tree},
      list_devices(), {{0}});
  const Totals totals = simulation.measure().value();
  EXPECT_NEAR(2 * totals.kinetic / totals.potential, -1, 0.04);
  // The last time is somewhat more than one rotation at the disk's half-mass radius.
  for (const double time : {2.0, 6.0, 15.0}) {
    run_until(simulation, time);
    for (const ParticleType type : {ParticleType::disk, ParticleType::bulge, ParticleType::halo}) {
      const glm::dvec3 change = shape(simulation.particles(), type) / shape(galaxy.particles, type);
      SCOPED_TRACE(testing::Message() << "type " << static_cast<int>(type) << " at time " << time);
      EXPECT_NEAR(change.x, 1, 0.1);
      EXPECT_NEAR(change.y, 1, 0.1);
      EXPECT_NEAR(change.z, 1, 0.2);
    }
  }
}

}  // namespace
}  // namespace polyglow
