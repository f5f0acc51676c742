// Tests the solvers with mixed softenings, against fp64 sums in which a pair uses the larger of its two.
#include <gmock/gmock.h>

#include "app/io/scene/scene_file.hpp"
#include "compute/gravity/softening_levels.hpp"
#include "tests/support/json.hpp"
#include "tests/support/running.hpp"
#include "tests/support/softening_mixes.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

/// Two galaxies whose softenings are wide enough that many expansions lie within them.
class MixedSoftenings : public testing::Test {
 protected:
  static constexpr double least = 0.1;

  [[nodiscard]] const SofteningMix& mix(std::string_view name) const {
    return *std::ranges::find(mixes, name, &SofteningMix::name);
  }

  static ForceErrors errors_of(const Snapshot& system, const Parameters& parameters, KernelForm form,
                               double fraction = 0.99) {
    Simulation simulation(system, parameters, list_devices(), {.devices = {0}, .kernels = form});
    return force_errors(system.particles, parameters, simulation.forces(), fraction, system.softenings);
  }

  void expect_accuracy(const SofteningMix& of, double accuracy, KernelForm form) const {
    const ForceErrors errors =
        errors_of({.particles = galaxies, .softenings = of.softenings}, of.parameters(least, accuracy), form);
    EXPECT_LT(errors.acceleration, accuracy) << of.name;
    EXPECT_LT(errors.potential, accuracy) << of.name;
  }

  static void expect_potentials_of_a_heap(const SofteningMix& of, KernelForm form) {
    Snapshot heap{Particles(3000, {.mass = 1, .position = {1, 2, 3}})};
    for (std::size_t i = 0; i < 3000; ++i) heap.softenings.push_back(i % 3 == 0 ? 0.4 : 0.1);
    const std::vector<Force> forces =
        Simulation(heap, of.parameters(least), list_devices(), {.devices = {0}, .kernels = form}).forces();
    EXPECT_NEAR(forces[0].potential, -2999 / 0.4, 0.1) << of.name;
    EXPECT_NEAR(forces[1].potential, -1000 / 0.4 - 1999 / 0.1, 0.1) << of.name;
    EXPECT_EQ(forces[1].acceleration, glm::dvec3(0)) << of.name;
  }

  const Particles galaxies = make_scene("collision", 12000, 1).value().particles;
  const std::vector<SofteningMix> mixes = softening_mixes(galaxies, least);
};

TEST_F(MixedSoftenings, MeetTheUsualAccuracyInTheFormForCpus) {
  for (const SofteningMix& each : mixes) expect_accuracy(each, 1e-3, KernelForm::cpu);
}

TEST_F(MixedSoftenings, MeetTheUsualAccuracyInTheFormForGpus) {
  // PoCL takes about a minute to compile this form for each mix, so only one is tested here.
  // softening_test.cpp tests this form with Plummer's kernel.
  expect_accuracy(mix("halo-spline"), 1e-3, KernelForm::gpu);
  expect_potentials_of_a_heap(mix("halo-spline"), KernelForm::gpu);
}

TEST_F(MixedSoftenings, MeetACoarseAccuracy) {
  for (const char* name : {"halo-plummer", "each-spline"}) expect_accuracy(mix(name), 1e-2, KernelForm::cpu);
}

TEST_F(MixedSoftenings, MeetTheFinestAccuracy) {
  for (const char* name : {"halo-spline", "each-plummer", "each-spline"})
    expect_accuracy(mix(name), 1e-5, KernelForm::cpu);
}

TEST_F(MixedSoftenings, MeetTheAccuracyOverSixDecadesAndWithNone) {
  Snapshot system{galaxies};
  for (std::size_t i = 0; i < galaxies.size(); ++i)
    system.softenings.push_back(i % 9 == 0 ? 0 : std::pow(10, static_cast<double>(i % 601) / 100 - 5));
  for (const char* name : {"each-plummer", "each-spline"})
    EXPECT_LT(errors_of(system, mix(name).parameters(0), KernelForm::cpu).acceleration, 1e-3) << name;
}

TEST_F(MixedSoftenings, GiveAHeapThePotentialOfEachPairsLargerOne) {
  for (const char* name : {"halo-plummer", "halo-spline"})
    expect_potentials_of_a_heap(mix(name), KernelForm::cpu);
}

TEST_F(MixedSoftenings, AreSummedDirectlyToRounding) {
  const Snapshot system{
      .particles = {galaxies.begin(), galaxies.begin() + 3001},
      .softenings = {mix("each-spline").softenings.begin(), mix("each-spline").softenings.begin() + 3001}};
  for (const char* name : {"each-plummer", "each-spline"}) {
    Parameters parameters = mix(name).parameters(least);
    parameters.solver = SolverKind::direct;
    for (const KernelForm form : {KernelForm::cpu, KernelForm::gpu}) {
      const ForceErrors errors = errors_of(system, parameters, form);
      EXPECT_LT(errors.acceleration, 1e-5) << name;
      EXPECT_LT(errors.potential, 1e-5) << name;
    }
  }
}

TEST_F(MixedSoftenings, KeepTheirBitsWhenSplit) {
  for (const char* name : {"halo-plummer", "halo-spline", "types-spline", "each-plummer", "each-spline"}) {
    const auto run = [&](const WorkerPlan& plan) {
      Simulation simulation({.particles = galaxies, .softenings = mix(name).softenings},
                            mix(name).parameters(least), list_devices(), plan);
      return outcome(simulation, 2);
    };
    EXPECT_TRUE(run({{0, 0, 0, 0}, {5, 0.002, 3, 1.3}}) == run({{0}})) << name;
  }
}

TEST_F(MixedSoftenings, HaveALevelEachOrLevelsThatSpanThem) {
  const auto levels = [&](const char* name) {
    return softening_levels({.particles = galaxies, .softenings = mix(name).softenings},
                            mix(name).parameters(least), 0.5);
  };
  EXPECT_THAT(levels("one-spline"), testing::IsEmpty());
  EXPECT_THAT(levels("halo-spline"), testing::ElementsAre(0.2F, 0.8F));
  EXPECT_EQ(levels("eight-spline").size(), 8);
  const std::vector<float> many = levels("each-spline");
  const auto [smallest, largest] = std::ranges::minmax(mix("each-spline").softenings);
  ASSERT_EQ(many.size(), MOST_BANDS);
  EXPECT_TRUE(std::ranges::is_sorted(many));
  EXPECT_EQ(many.front(), static_cast<float>(2 * smallest));
  EXPECT_EQ(many.back(), static_cast<float>(2 * largest));
}

TEST(GadgetGalaxies, KeepTheirEnergyWithASplineForEachType) {
  const char* folder = std::getenv("POLYGLOW_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "POLYGLOW_TEST_DATA is not set";
  const Json run =
      polyglow_json({"run", std::filesystem::path(folder) / "galaxy_littleendian.dat", "--softening",
                     "halo=1,disk=0.4", "--softening-kernel", "spline", "--until", "0.5"});
  EXPECT_EQ(run["solver"], "tree");
  EXPECT_EQ(run["extended_precision"], false);
  EXPECT_LT(run["force_error"], 1e-3);
  EXPECT_NEAR(run["energy_final"].get<double>() / run["energy_initial"].get<double>(), 1, 1e-3);
}

}  // namespace
}  // namespace polyglow
