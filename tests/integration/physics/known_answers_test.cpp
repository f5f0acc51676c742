// Tests the known results that docs/physics.md reports.
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/generators/generators.hpp"
#include "tests/support/json.hpp"
#include "tests/support/running.hpp"

namespace polyglow {
namespace {

class KnownAnswer : public testing::Test {
 protected:
  /// Runs the program, stores the final particles in `end`, and returns the summary.
  Json run(const Arguments& arguments) {
    Json summary = polyglow_json(Arguments{"run"} + arguments + Arguments{"--output", scratch / "end.csv"});
    end = read_snapshot(scratch / "end.csv").snapshot.particles;
    return summary;
  }

  static double energy_error(const Json& summary) {
    return std::abs(summary["energy_final"].get<double>() / summary["energy_initial"].get<double>() - 1);
  }

  Scratch scratch;
  Particles end;
};

TEST_F(KnownAnswer, TheFigureEightCloses) {
  const Particles start = make_scene("figure-eight", 3, 1).value().particles;
  const Json summary =
      run({"figure-eight", "--integrator", "hermite", "--precision", "double", "--until", "6.32591398"});
  EXPECT_EQ(summary["time"], 6.32591398);
  EXPECT_NEAR(summary["energy_initial"].get<double>(), -1.287141992, 1e-9);
  // The initial values have eight decimals.
  for (std::size_t i = 0; i < 3; ++i) EXPECT_LT(glm::distance(end[i].position, start[i].position), 1e-7);
}

TEST_F(KnownAnswer, ThePythagoreanProblemEndsInItsBinary) {
  const Json summary = run({std::string(POLYGLOW_EXAMPLES "/pythagorean.csv"), "--precision", "double",
                            "--integrator", "hermite", "--softening", "0", "--until", "70"});
  EXPECT_NEAR(summary["energy_initial"].get<double>(), -12.8166667, 1e-7);
  EXPECT_LT(energy_error(summary), 1e-9);
  const glm::dvec3 r = end[1].position - end[2].position;
  const glm::dvec3 v = end[1].velocity - end[2].velocity;
  const double axis = 1 / (2 / glm::length(r) - glm::dot(v, v) / 9);
  EXPECT_NEAR(axis, 0.5524, 0.002);
  EXPECT_NEAR(glm::length(glm::cross(v, glm::cross(r, v)) / 9.0 - glm::normalize(r)), 0.9887, 0.001);
  EXPECT_GT(glm::length(end[0].position), 15);
}

TEST_F(KnownAnswer, TheOuterPlanetsAreWhereIas15PutsThemAfterAThousandYears) {
  // These positions, in au, are from REBOUND 5.2.5 with the same initial state and G.
  const std::array<glm::dvec3, 5> places{{{0.004436774, -0.002610186, -0.000095718},
                                          {-4.990734716, 2.040880277, 0.099579583},
                                          {-4.995960762, 7.554858839, 0.085880982},
                                          {9.103696687, -17.403178140, -0.176761927},
                                          {26.383140166, -14.333548797, -0.314349823}}};
  run({POLYGLOW_EXAMPLES "/outer-planets.toml", "--until", "1000"});
  for (std::size_t i = 0; i < places.size(); ++i)
    EXPECT_LT(glm::distance(end.at(i).position, places.at(i)), 1e-6) << i;
}

TEST_F(KnownAnswer, APlummerSphereIsInHenonUnits) {
  const Json summary = run({"plummer", "--count", "40000", "--softening", "0", "--steps", "0"});
  // The tolerances are three times the sampling error.
  EXPECT_NEAR(summary["energy_final"].get<double>(), -0.25, 0.005);
  EXPECT_NEAR(2 * summary["kinetic_final"].get<double>() / summary["potential_final"].get<double>(), -1,
              0.012);
  EXPECT_NEAR(lagrangian_radii({end}, {}, std::array{0.5})[0], 0.7686, 0.012);
}

TEST_F(KnownAnswer, NBabelAndTheKingModelHaveTheirEnergies) {
  const char* folder = std::getenv("POLYGLOW_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "POLYGLOW_TEST_DATA is not set";
  const Json cluster = run({folder + std::string("/nbabel_input1k"), "--softening", "0", "--steps", "0"});
  EXPECT_NEAR(cluster["kinetic_final"].get<double>(), 0.25, 1e-6);
  EXPECT_NEAR(cluster["potential_final"].get<double>(), -0.5, 1e-6);

  const Json king = run({folder + std::string("/king_soft.bin"), "--until", "1", "--dt", "0.01"});
  EXPECT_EQ(king["softening_kernel"], "spline");
  for (const char* key : {"energy_initial", "energy_final"})
    EXPECT_NEAR(king[key].get<double>(), -32.192, 0.005);
  EXPECT_NEAR(king["kinetic_final"].get<double>(), 32.3036, 0.005);
}

/// Returns how far a planet on an ellipse of eccentricity 0.5 is from its start after one period. `others` is
/// a number of added tracers, which make the run use the solver instead of the few-body path.
double miss_of_an_orbit(Parameters parameters, double steps, std::size_t others) {
  const double period = 2 * std::numbers::pi;
  Particles bodies{{0, 1}, {1, 0, {1.5, 0, 0}, {0, std::sqrt(1.0 / 3), 0}}};
  bodies.resize(2 + others, bodies[1]);
  parameters.time_step = period / steps;
  parameters.precision = Precision::fp64;
  return glm::distance(particles_at(period, bodies, parameters)[1].position, bodies[1].position);
}

TEST(Convergence, IsOfSecondOrderForLeapfrogAndOfFourthForHermite) {
  for (const std::size_t others : {0U, 30U}) {
    const auto order = [&](const Parameters& parameters) {
      return std::log2(miss_of_an_orbit(parameters, 256, others) / miss_of_an_orbit(parameters, 512, others));
    };
    EXPECT_NEAR(order({}), 2, 0.05);
    EXPECT_NEAR(order({.integrator = IntegratorKind::hermite, .step_tolerance = 1000}), 4, 0.15);
  }
}

TEST(Convergence, FollowsTheToleranceOfAdaptiveSteps) {
  // The time step is proportional to the square root of the tolerance.
  const auto gain = [](Parameters parameters) {
    const double coarse = miss_of_an_orbit(parameters, 1, 0);
    parameters.step_tolerance /= 16;
    return std::log2(coarse / miss_of_an_orbit(parameters, 1, 0)) / 2;
  };
  EXPECT_NEAR(gain({.softening = 1e-6, .block_steps = true, .step_tolerance = 100}), 2, 0.3);
  EXPECT_NEAR(gain({.integrator = IntegratorKind::hermite, .step_tolerance = 0.002}), 4, 0.3);
}

TEST(SinglePrecision, KeepsASmallSystemAccurateFarFromTheOrigin) {
  const Particles near = make_scene("figure-eight", 3, 1).value().particles;
  const glm::dvec3 offset{1e8, -3e7, 5e6};
  Particles far = near;
  for (Particle& particle : far) particle.position += offset;
  const Particles end = particles_at(6.32591398, far, {.time_step = 0.002});
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_LT(glm::distance(end[i].position - offset, near[i].position), 1e-4);
}

}  // namespace
}  // namespace polyglow
