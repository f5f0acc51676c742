// The centre, the radii and the angular momentum that the devices measure, against the host's in fp64.
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/io/reports/diagnostics_file.hpp"
#include "tests/support/json.hpp"
#include "tests/support/running.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

void expect_hosts_structure(Simulation& simulation) {
  const Structure own = simulation.structure();
  const Snapshot system{simulation.particles()};
  const Structure host = structure_of(system);
  EXPECT_LT(glm::distance(own.centre, host.centre), 1e-4 * host.radii[2]);
  EXPECT_LE(glm::distance(own.angular_momentum, host.angular_momentum),
            1e-5 * glm::length(host.angular_momentum));
  const std::vector<double> radii = lagrangian_radii(system, own.centre, lagrangian_fractions);
  for (std::size_t k = 0; k < radii.size(); ++k) EXPECT_NEAR(own.radii.at(k) / radii[k], 1, 1e-6) << k;
}

TEST(Structure, IsTheHostsAndTheSameOnAnySplit) {
  Particles particles = rescaled(unequal_cluster(9001), 3e19, 2e41, 2e5);
  for (Particle& particle : particles) {
    particle.position.x += 2e20;
    particle.velocity.y += 1e5;
  }
  const Parameters parameters{
      .gravitational_constant = 6.674e-11, .softening = 1e18, .time_step = 1e12, .solver = SolverKind::tree};
  Simulation alone({particles}, parameters, list_devices(), {{0}});
  Simulation split({particles}, parameters, list_devices(), {{0, 0, 0}, {5, 0, 2}});
  run_to(alone, 2);
  run_to(split, 2);
  expect_hosts_structure(alone);
  const Structure one = alone.structure();
  const Structure three = split.structure();
  EXPECT_EQ(one.centre, three.centre);
  EXPECT_EQ(one.radii, three.radii);
  EXPECT_EQ(one.angular_momentum, three.angular_momentum);
}

TEST(Structure, HoldsInExtendedAndDoublePrecisionAndWithNoMass) {
  Particles far = two_clusters(1000, 1e6);
  for (Particle& particle : std::span(far).subspan(500)) particle.mass *= 100;
  Simulation extended({far}, {.softening = 0.01, .time_step = 0.001}, list_devices(), {{0}});
  run_to(extended, 1);
  ASSERT_TRUE(extended.run_state().extended);
  expect_hosts_structure(extended);

  Particles tracers = unequal_cluster(1000);
  Simulation doubles({tracers}, {.time_step = 0.01, .precision = Precision::fp64}, list_devices(), {{0}});
  expect_hosts_structure(doubles);
  for (Particle& particle : tracers) particle.mass = 0;
  Simulation massless({tracers}, {.time_step = 0.01}, list_devices(), {{0}});
  expect_hosts_structure(massless);
}

TEST(Structure, OfALargeSystemIsLoggedBesideASeriesAndAfterResuming) {
  const Scratch scratch;
  const auto log_of = [&](const std::string& name, const Arguments& more) {
    polyglow_json(Arguments{"run", "plummer", "--count", "70000", "--accuracy", "1e-2", "--diagnostics-steps",
                            "1", "--diagnostics", scratch / name} +
                  more);
    return contents(scratch / name);
  };
  const std::string whole =
      log_of("whole.csv", {"--steps", "3", "--series", scratch / "s.hdf5", "--series-steps", "2"});
  const Arguments resuming{"--checkpoint", scratch / "last.hdf5", "--resume", "--devices", "0,0", "--steps"};
  log_of("parts.csv", resuming + Arguments{"1"});
  EXPECT_EQ(log_of("parts.csv", resuming + Arguments{"3"}), whole);
  EXPECT_EQ(read_diagnostics(scratch / "whole.csv").value().size(), 4);
  // The last row ends with r50, r75 and r90, and the half-mass radius in these units is 0.7686.
  EXPECT_THAT(whole, testing::ContainsRegex(",0\\.7[5-8][0-9]*,[0-9.]+,[0-9.]+\n$"));
}

}  // namespace
}  // namespace polyglow
