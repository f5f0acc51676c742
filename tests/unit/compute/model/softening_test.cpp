#include "compute/model/physics/softening.hpp"

#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/io/formats/snapshot_output.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/json.hpp"
#include "tests/support/running.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

TEST(Spline, IsAsDeepAsPlummersKernelAndNewtonianBeyondItsReach) {
  const auto law = [](double distance) { return softened_pair(distance, 0.5, SofteningKernel::spline); };
  EXPECT_DOUBLE_EQ(law(0).minus_potential, 2);
  EXPECT_NEAR(law(1.4 - 1e-9).minus_potential, 1 / 1.4, 1e-8);
  // The force is the slope of the potential, and is that of the enclosed mass of the cubic density.
  double within = 0;
  constexpr int shells = 2000;
  for (int shell = 0; shell < shells; ++shell) {
    const double u = (shell + 0.5) / shells;
    within += 32 * u * u * (u < 0.5 ? 1 - 6 * u * u * (1 - u) : 2 * std::pow(1 - u, 3)) / shells;
    const double r = 1.4 * (shell + 1) / shells;
    EXPECT_NEAR(law(r).force_over_distance * r * r * r, within, 1e-6);
    EXPECT_NEAR((law(r - 1e-5).minus_potential - law(r + 1e-5).minus_potential) / 2e-5,
                law(r).force_over_distance * r, 1e-6);
  }
}

TEST(OwnSoftenings, MatchTheReferenceAndAreSymmetric) {
  Snapshot system{unequal_cluster(3000)};
  for (std::size_t i = 0; i < 3000; ++i) {
    system.softenings.push_back(0.02 * static_cast<double>(i % 7));
    if (i % 11 == 0) system.particles[i].component.type = ParticleType::halo;
  }
  Parameters parameters{.softening = 0.01, .kernel = SofteningKernel::spline, .own_softenings = true};
  parameters.type_softenings[1] = 0.3;
  for (const auto& [solver, kernel, form] :
       {std::tuple{SolverKind::direct, SofteningKernel::spline, KernelForm::cpu},
        {SolverKind::direct, SofteningKernel::plummer, KernelForm::gpu},
        {SolverKind::tree, SofteningKernel::spline, KernelForm::cpu},
        {SolverKind::tree, SofteningKernel::plummer, KernelForm::gpu}}) {
    parameters.solver = solver;
    parameters.kernel = kernel;
    const std::vector<Force> forces =
        Simulation(system, parameters, list_devices(), {.devices = {0}, .kernels = form}).forces();
    const std::vector<Force> truths =
        reference_forces(system.particles, parameters, spread_indices(3000, 3000), system.softenings);
    std::vector<double> errors;
    glm::dvec3 total{0};
    for (std::size_t i = 0; i < forces.size(); ++i) {
      errors.push_back(glm::distance(forces[i].acceleration, truths[i].acceleration) /
                       glm::length(truths[i].acceleration));
      EXPECT_NEAR(forces[i].potential / truths[i].potential, 1, 1e-3);
      total += system.particles[i].mass * forces[i].acceleration;
    }
    const bool tree = solver == SolverKind::tree;
    EXPECT_LT(quantile(errors, 0.99), tree ? 1e-3 : 1e-5);
    EXPECT_LT(glm::length(total), tree ? 1e-4 : 1e-7);
  }
}

TEST(OwnSoftenings, OfAFileAreTheDefaultUnderItsConvention) {
  const Scratch scratch;
  const Snapshot pair{.particles = {{0, 1}, {1, 1, {1, 0, 0}}}, .softenings = {0.1, 0.5}};
  for (const char* name : {"pair.csv", "pair.tipsy"}) SnapshotOutput(scratch / name, {}).write(pair);
  const auto minus_potential = [&](const std::string& name, const Arguments& options) {
    return -polyglow_json(Arguments{"run", scratch / name, "--steps", "0"} + options)["potential_final"]
                .get<double>();
  };
  EXPECT_NEAR(minus_potential("pair.csv", {}), 1 / std::sqrt(1.25), 1e-6);
  EXPECT_NEAR(minus_potential("pair.tipsy", {}),
              softened_pair(1, 0.5, SofteningKernel::spline).minus_potential, 1e-6);
  EXPECT_NEAR(minus_potential("pair.tipsy", {"--softening", "2"}), 1 / std::sqrt(5), 1e-6);
  EXPECT_NEAR(minus_potential("pair.csv", {"--softening", "star=3"}), 1 / std::sqrt(10), 1e-6);
}

}  // namespace
}  // namespace polyglow
