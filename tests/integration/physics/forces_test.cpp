// Tests direct summation, in both kernel forms, against the fp64 reference.
#include <gmock/gmock.h>

#include "app/engine/simulation.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/sampled_sum.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

class Forces : public testing::TestWithParam<KernelForm> {
 protected:
  static std::vector<Force> solve(const Particles& particles, const Parameters& parameters) {
    // A CPU would take minutes for a large system in the GPU's form, so only the checked rows are summed.
    if (particles.size() > 100'000 && GetParam() != form_for(list_devices().front()))
      return sampled_sum(particles, parameters, spread_indices(particles.size(), 2000), GetParam());
    return Simulation({particles}, parameters, list_devices(), {.devices = {0}, .kernels = GetParam()})
        .forces();
  }

  static void expect_within(double bound, double fraction, const Particles& particles,
                            const Parameters& parameters) {
    const ForceErrors errors = force_errors(particles, parameters, solve(particles, parameters), fraction);
    EXPECT_LT(errors.acceleration, bound) << particles.size() << " particles";
    EXPECT_LT(errors.potential, bound) << particles.size() << " particles";
  }

  static void expect_accuracy(std::size_t count) {
    const Particles particles = unequal_cluster(count);
    expect_within(1e-4, 0.99, particles, {.softening = 0.01});
    expect_within(1e-4, 0.99, rescaled(particles, 3.0857e19, 2e41, 2e5),
                  {.gravitational_constant = 6.674e-11});
  }
};

INSTANTIATE_TEST_SUITE_P(Kernel, Forces, testing::Values(KernelForm::cpu, KernelForm::gpu),
                         [](const auto& form) { return form.param == KernelForm::cpu ? "cpu" : "gpu"; });

TEST_P(Forces, MatchTheReferenceInAnyUnits) {
  for (const std::size_t count : {1U, 2U, 65U, 4099U}) expect_accuracy(count);
}

TEST_P(Forces, MatchTheReferenceAt200000) {
  expect_accuracy(200'000);
}

TEST_P(Forces, MatchTheReferenceInDoublePrecision) {
  if (!list_devices().front().fp64) GTEST_SKIP() << "the device has no fp64";
  expect_within(1e-12, 1, rescaled(unequal_cluster(777), 1.1, 1.1, 1), {.precision = Precision::fp64});
}

TEST_P(Forces, SurviveCoincidentAndMasslessParticles) {
  Particles particles = unequal_cluster(300);
  for (std::size_t i = 1; i < 40; ++i) particles[i].position = particles[0].position;
  particles[50].mass = 0;
  particles[51].position = {};
  for (const double softening : {0.0, 0.05}) expect_within(1e-4, 1, particles, {.softening = softening});
}

TEST_P(Forces, KeepTheirAccuracyFarFromTheOriginAndWithAnEscaper) {
  Particles particles = unequal_cluster(500);
  for (Particle& particle : particles) particle.position += glm::dvec3(1e7, -3e8, 5e6);
  particles[7].position.x += 1e9;
  expect_within(1e-4, 1, particles, {});
}

TEST_P(Forces, RefuseAParticleBeyondTheRangeOfFloats) {
  Particles particles = unequal_cluster(100);
  particles[7].position.x = 1e30;
  EXPECT_THAT(complaint([&] { solve(particles, {}); }),
              testing::HasSubstr("particle 8 of the input is too far"));
}

}  // namespace
}  // namespace polyglow
