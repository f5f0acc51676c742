// The walk that serves substeps with few due particles. Here it finds the forces of all of them.
#include <gtest/gtest.h>

#include "compute/comm/thread_exchange.hpp"
#include "tests/support/hard_systems.hpp"
#include "tests/support/systems.hpp"
#include "tests/support/tree_workers.hpp"

namespace polyglow {
namespace {

struct SparseResult {
  Particles particles;
  std::vector<Force> forces;
};

/// Builds a tree in one substep, and takes two more without one.
SparseResult after_sparse_walks(const Snapshot& system, Parameters parameters, const TreeRun& run,
                                bool extended = false) {
  parameters.solver = SolverKind::tree;
  HostState state(system.particles, {}, parameters, system.softenings);
  state.set_extended(extended);
  if (extended) state.take_residues(system);
  Gravity gravity = gravity_in({}, parameters, system);
  gravity.extended = extended;
  gravity.adaptive = true;
  ThreadExchange exchange(run.shares.size());
  TreeWorkers workers(state, gravity, run, exchange);
  workers.each([](TreeWorker& worker) {
    worker.find_forces();
    for (const bool first : {true, false, false}) worker.substep(first);
  });
  workers.download(state);
  SparseResult result{system.particles, state.forces()};
  state.unpack(result.particles);
  return result;
}

double sparse_error(const Snapshot& system, const Parameters& parameters, const TreeRun& run,
                    bool extended = false) {
  const auto [particles, forces] = after_sparse_walks(system, parameters, run, extended);
  return force_errors(particles, parameters, forces, 0.99, system.softenings).acceleration;
}

Snapshot with_varied_softenings(Particles particles) {
  Snapshot system{std::move(particles)};
  for (std::size_t i = 0; i < system.particles.size(); ++i)
    system.softenings.push_back(0.01 * static_cast<double>(i % 5 == 0 ? 20 : 1 + i % 3));
  return system;
}

TEST(SparseWalk, MeetsTheAccuracyOnHardSystems) {
  for (const HardSystem& system : hard_systems(12000)) {
    for (const double accuracy : {1e-2, 1e-3, 1e-4}) {
      const Parameters parameters{.softening = system.softening, .accuracy = accuracy};
      EXPECT_LT(sparse_error({system.particles}, parameters, {}), accuracy) << system.name;
    }
  }
}

TEST(SparseWalk, MeetsTheAccuracyAfterTheGroupsHaveMixed) {
  const Parameters parameters{.softening = 0.05};
  for (const KernelForm form : {KernelForm::cpu, KernelForm::gpu})
    EXPECT_LT(sparse_error({unequal_cluster(3000)}, parameters, {.time_step = 0.1, .form = form}),
              parameters.accuracy);
}

TEST(SparseWalk, MeetsTheAccuracyWithMixedSoftenings) {
  for (const SofteningKernel kernel : {SofteningKernel::plummer, SofteningKernel::spline}) {
    const Parameters parameters{.kernel = kernel, .own_softenings = true};
    EXPECT_LT(sparse_error(with_varied_softenings(unequal_cluster(12000)), parameters, {}),
              parameters.accuracy);
  }
}

TEST(SparseWalk, MeetsTheAccuracyFarFromTheOrigin) {
  const Parameters parameters{.softening = 0.01};
  EXPECT_LT(sparse_error({two_clusters(8000, 1e6)}, parameters, {}, true), parameters.accuracy);
}

TEST(SparseWalk, GivesTheSameBitsForAnySplit) {
  const Snapshot system{unequal_cluster(3500)};
  const Parameters parameters{.softening = 0.01};
  for (const KernelForm form : {KernelForm::cpu, KernelForm::gpu}) {
    const SparseResult alone = after_sparse_walks(system, parameters, {.time_step = 0.01, .form = form});
    for (const bool replica : {true, false}) {
      // The second and the third worker have only parts of a group that the first one owns.
      const TreeRun split{.shares = {12, 1, 2, 20}, .time_step = 0.01, .form = form, .replica = replica};
      EXPECT_TRUE(after_sparse_walks(system, parameters, split).forces == alone.forces) << replica;
    }
  }
}

}  // namespace
}  // namespace polyglow
