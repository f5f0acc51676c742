// The tree solver's forces against the fp64 reference, in both forms of the kernels.
#include <gmock/gmock.h>

#include <thread>

#include "app/engine/simulation.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "compute/gravity/fmm/calibration.hpp"
#include "compute/model/generators/random.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/hard_systems.hpp"
#include "tests/support/running.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

Parameters tree_parameters(double softening, double accuracy = 1e-3) {
  return {.softening = softening, .time_step = 0.01, .solver = SolverKind::tree, .accuracy = accuracy};
}

class TreeForces : public testing::TestWithParam<KernelForm> {
 protected:
  static std::unique_ptr<Simulation> start(const Particles& particles, const Parameters& parameters,
                                           WorkerPlan plan = {{0}}) {
    plan.kernels = GetParam();
    return std::make_unique<Simulation>(Snapshot{particles}, parameters, list_devices(), plan);
  }

  /// Expects 99% of the particles to meet the accuracy, and every one of the first `special` particles.
  static void expect_accuracy(const Particles& particles, const Parameters& parameters,
                              std::size_t special = 0) {
    const std::vector<Force> forces = start(particles, parameters)->forces();
    const ForceErrors errors = force_errors(particles, parameters, forces, 0.99);
    EXPECT_LT(errors.acceleration, parameters.accuracy);
    EXPECT_LT(errors.potential, parameters.accuracy);
    const ForceErrors worst = force_errors(particles, parameters, std::span(forces).first(special), 1);
    EXPECT_LT(worst.acceleration, parameters.accuracy);
    EXPECT_LT(worst.potential, parameters.accuracy);
  }

  static void expect_accuracy_on_hard_systems(double accuracy, std::string_view except = {}) {
    for (const HardSystem& system : hard_systems(10000)) {
      if (system.name == except) continue;
      SCOPED_TRACE(system.name);
      expect_accuracy(system.particles, tree_parameters(system.softening, accuracy), system.special);
    }
  }

  static std::pair<Particles, Totals> outcome(Simulation& simulation, std::uint64_t step) {
    while (simulation.step() < step) simulation.advance(step - simulation.step());
    return {simulation.particles(), simulation.measure().value()};
  }
};

INSTANTIATE_TEST_SUITE_P(Kernel, TreeForces, testing::Values(KernelForm::cpu, KernelForm::gpu),
                         [](const testing::TestParamInfo<KernelForm>& form) {
                           return form.param == KernelForm::cpu ? "cpu" : "gpu";
                         });

TEST_P(TreeForces, MeetACoarseAccuracyOnHardSystems) {
  expect_accuracy_on_hard_systems(1e-2);
}

TEST_P(TreeForces, MeetTheUsualAccuracyOnHardSystems) {
  expect_accuracy_on_hard_systems(1e-3);
}

TEST_P(TreeForces, MeetTheFinestAccuracyOnHardSystems) {
  expect_accuracy_on_hard_systems(1e-5, "line");
}

TEST_P(TreeForces, StopAtTheRoundingOfSinglePrecisionOnALine) {
  // The forces from the two sides cancel so nearly that even direct summation has errors of about 1e-5.
  const std::vector<HardSystem> systems = hard_systems(10000);
  const HardSystem& line =
      *std::find_if(systems.begin(), systems.end(), [](auto& system) { return system.name == "line"; });
  const auto error = [&](const Parameters& parameters) {
    return force_errors(line.particles, parameters, start(line.particles, parameters)->forces(), 0.99)
        .acceleration;
  };
  EXPECT_LT(error(tree_parameters(line.softening, 1e-4)), 1e-4);
  EXPECT_LT(error(tree_parameters(line.softening, 1e-5)), 2 * error({.softening = line.softening}));
}

TEST_P(TreeForces, HoldAtAwkwardCountsAndInSiUnits) {
  Parameters parameters = tree_parameters(0);
  parameters.gravitational_constant = 6.674e-11;
  for (const std::size_t count : {1U, 2U, 32U, 33U, 257U, 896U, 897U, 2689U, 40000U}) {
    SCOPED_TRACE(count);
    expect_accuracy(rescaled(unequal_cluster(count), 0x1p64, 2e41, 2e5), parameters);
  }
}

TEST_P(TreeForces, HoldWhenAllParticlesCoincideOrScatterOverManyScales) {
  const Particles heap(3000, {.mass = 1, .position = {1, 2, 3}});
  for (const double softening : {0.0, 0.1}) expect_accuracy(heap, tree_parameters(softening), heap.size());

  // Along each axis, each escaper is twice as far out as the one before, so the tree is one long chain.
  Particles particles = unequal_cluster(3000);
  for (std::size_t i = 0; i < 120; ++i)
    particles[i].position[static_cast<int>(i % 3)] = std::ldexp(1, static_cast<int>(i / 3));
  expect_accuracy(particles, tree_parameters(0), 120);
}

TEST_P(TreeForces, HoldOnARealSnapshot) {
  const char* folder = std::getenv("POLYGLOW_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "POLYGLOW_TEST_DATA is not set";
  const Particles galaxies =
      read_snapshot(std::filesystem::path(folder) / "galaxy_littleendian.dat").snapshot.particles;
  for (const double accuracy : {1e-3, 1e-5}) expect_accuracy(galaxies, tree_parameters(0.4, accuracy));
}

TEST_P(TreeForces, ReportTheErrorThatTheyHaveAfterSteps) {
  const auto simulation = start(unequal_cluster(8000), tree_parameters(0.02), {{0, 0}});
  const Particles particles = outcome(*simulation, 5).first;
  const double error =
      force_errors(particles, tree_parameters(0.02), simulation->forces(), 0.99).acceleration;
  EXPECT_LT(error, 1e-3);
  EXPECT_NEAR(simulation->force_error().value() / error, 1, 0.3);
}

TEST_P(TreeForces, TheSplitChangesNoBit) {
  for (const std::size_t count : {2U, 5003U}) {
    const Particles particles = unequal_cluster(count);
    const auto alone = outcome(*start(particles, tree_parameters(0.05)), 4);
    for (const WorkerPlan& plan : {WorkerPlan{{0, 0}}, WorkerPlan{{0, 0, 0, 0, 0}, {0, 3, 0.001, 0, 7}}}) {
      EXPECT_EQ(outcome(*start(particles, tree_parameters(0.05), plan), 4), alone);
    }
  }
}

TEST_P(TreeForces, MeasuringStoppingAndRedeployingChangeNoBitAcrossACalibration) {
  const Particles particles = unequal_cluster(1500);
  const auto undisturbed = start(particles, tree_parameters(0.05));
  const auto simulation = start(particles, tree_parameters(0.05), {{0, 0}});
  outcome(*simulation, 50);
  simulation->force_error();
  while (simulation->step() < calibration_steps) simulation->advance(1);
  for (int delay = 0; delay < 8; ++delay) {
    const std::stop_source stop;
    const std::jthread stopper([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(delay));
      stop.request_stop();
    });
    simulation->advance(1, stop.get_token());
  }
  simulation->deploy({.devices = {0, 0, 0}, .kernels = GetParam()});
  const auto expected = outcome(*undisturbed, calibration_steps + 10);
  EXPECT_EQ(outcome(*simulation, calibration_steps + 10), expected);
  EXPECT_NEAR(expected.second.energy() / undisturbed->run_state().initial_totals.value().energy(), 1, 5e-4);
}

TEST_P(TreeForces, GiveSmoothingLengthsThatFollowTheDensity) {
  // The two cubes hold equally many particles, and the second is ten times as wide.
  Random random(1);
  Particles particles(8000, {.mass = 1});
  for (std::size_t i = 0; i < particles.size(); ++i) {
    particles[i].position =
        glm::dvec3{random.uniform(), random.uniform(), random.uniform()} * (i < 4000 ? 16.0 : -160.0);
  }
  const auto simulation = start(particles, tree_parameters(0.05));
  simulation->measure();
  const std::vector<double> lengths = smoothing_lengths_of(*simulation);
  // The mean spacings are 1 and 10.
  EXPECT_NEAR(quantile({lengths.begin(), lengths.begin() + 4000}, 0.5), 1.2, 0.3);
  EXPECT_NEAR(quantile({lengths.begin() + 4000, lengths.end()}, 0.5), 12, 3);
  EXPECT_GT(quantile(lengths, 0), 0);
}

TEST_P(TreeForces, ReportAStateThatOverflows) {
  Parameters parameters = tree_parameters(0);
  parameters.time_step = 1e30;
  EXPECT_THAT(complaint<std::runtime_error>([&] {
                outcome(*start(unequal_cluster(500), parameters, {{0, 0}}), 3);
              }),
              testing::HasSubstr("smaller " + option_name("dt")));
}

}  // namespace
}  // namespace polyglow
