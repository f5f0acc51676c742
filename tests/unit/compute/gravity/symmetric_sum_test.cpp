// Direct summation that computes each pair once, on systems far below the size at which a run would choose
// it.
#include <gtest/gtest.h>

#include <barrier>
#include <future>
#include <glm/vec4.hpp>
#include <numeric>

#include "compute/comm/thread_exchange.hpp"
#include "compute/gravity/direct/direct_evaluator.hpp"
#include "tests/support/launch_tally.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

struct SymmetricRun {
  std::vector<double> shares{1};
  bool wide_atomics = true;
  bool extended = false;
  bool last_is_cpu = false;
  /// Every third particle's last force is multiplied by this.
  float misleading = 1;
};

void mislead(const Device& device, const Shard& shard, std::size_t first, float factor) {
  auto forces = device.read_all<glm::vec4>(shard.next_forces(), shard.count());
  for (std::size_t row = 0; row < forces.size(); ++row) forces[row] *= (first + row) % 3 == 0 ? factor : 1;
  device.write(shard[Column::force], 0, std::span(forces).size_bytes(), forces.data());
}

/// Finds the forces from scratch, and then again as in a step. Returns those of the step, in input order.
std::vector<Force> symmetric_forces(const Snapshot& system, const Parameters& parameters,
                                    const SymmetricRun& run) {
  const Units units = choose_units(system, parameters);
  HostState state = HostState::of_slice(system, units, parameters);
  state.set_extended(run.extended);
  if (run.extended) state.take_residues(system);
  Gravity gravity = gravity_in(units, parameters, system);
  gravity.extended = run.extended;
  gravity.symmetric = true;
  const auto distribution = Distribution::in_input_order(state, split(state.count(), run.shares));
  std::vector<std::size_t> members(run.shares.size());
  std::iota(members.begin(), members.end(), 0);
  DeviceInfo info = list_devices().front();
  info.wide_atomics = info.wide_atomics && run.wide_atomics;

  ProgramCache programs;
  ThreadExchange threads(members.size());
  HostState result = state;
  std::barrier done(std::ssize(members));
  const auto work = [&](std::size_t self) {
    const Device device(info, programs);
    DeviceExchange exchange(device, threads, members, self, {});
    DirectEvaluator solver(device, gravity,
                           run.last_is_cpu && self == members.back() ? KernelForm::cpu : KernelForm::gpu);
    Shard shard = solver.load(state, distribution, self);
    LaunchTally scheduler(1e6);
    shard.stand_still();
    EXPECT_TRUE(solver.evaluate(shard, {.from_scratch = true}, exchange, scheduler));
    const std::size_t first = distribution.partition[self].first;
    mislead(device, shard, first, run.misleading);
    device.fill(shard.next_forces(), cl_uint{0}, 0, shard.count() * sizeof(Quad));
    EXPECT_TRUE(solver.evaluate(shard, {}, exchange, scheduler));
    device.copy(shard.next_forces(), shard[Column::force], shard.count() * sizeof(Quad));
    shard.download(result, first);
    // The others may still be reading this one's messages.
    done.arrive_and_wait();
  };
  std::vector<std::future<void>> workers;
  workers.reserve(members.size());
  for (const std::size_t self : members) workers.push_back(std::async(std::launch::async, work, self));
  for (std::future<void>& worker : workers) worker.get();
  return result.forces();
}

double worst_symmetric_error(const Snapshot& system, const Parameters& parameters,
                             std::span<const Force> forces) {
  return force_errors(system.particles, parameters, forces, 1, system.softenings).acceleration;
}

/// Only the one-sided kernel that takes the particles left over gives a potential.
std::ptrdiff_t left_over(std::span<const Force> forces) {
  return std::ranges::count_if(forces, [](const Force& force) { return force.potential != 0; });
}

TEST(SymmetricSum, MatchesTheReferenceWithTheSameBitsOnAnySplit) {
  // There are an odd and an even number of blocks, and the last one is not full.
  for (const std::size_t count : {2U * SYMMETRIC_BLOCK + 77, 2U * SYMMETRIC_BLOCK - 1}) {
    const Snapshot system{rescaled(unequal_cluster(count), 3.0857e19, 2e41, 2e5)};
    const Parameters parameters{.gravitational_constant = 6.674e-11, .softening = 1e17};
    const std::vector<Force> alone = symmetric_forces(system, parameters, {});
    EXPECT_LT(worst_symmetric_error(system, parameters, alone), 1e-4);
    EXPECT_EQ(left_over(alone), 0);
    EXPECT_TRUE(symmetric_forces(system, parameters, {.shares = {3, 1, 2}}) == alone);
    EXPECT_TRUE(symmetric_forces(system, parameters, {.wide_atomics = false}) == alone);
  }
}

TEST(SymmetricSum, SuitsAnyMassesAndDistances) {
  Snapshot system{unequal_cluster(3000)};
  for (std::size_t i = 0; i < 20; ++i) {
    system.particles[i].position *= std::pow(3.0, i);
    system.particles[100 + i].mass *= std::pow(0.1, i);
    system.particles[200 + i].position = system.particles[200].position;
  }
  system.particles[19].mass = 1e9;
  const std::vector<Force> forces = symmetric_forces(system, {}, {});
  EXPECT_LT(worst_symmetric_error(system, {}, forces), 1e-4);
  EXPECT_EQ(left_over(forces), 0);
}

TEST(SymmetricSum, SumsAgainWhereTheLastForceWasFarOff) {
  const Snapshot system{unequal_cluster(3000)};
  for (const float factor : {0.0F, 1e-7F, 1e4F}) {
    const std::vector<Force> alone = symmetric_forces(system, {}, {.misleading = factor});
    EXPECT_LT(worst_symmetric_error(system, {}, alone), 1e-4);
    EXPECT_EQ(left_over(alone), 1000);
    EXPECT_TRUE(symmetric_forces(system, {}, {.shares = {1, 2}, .misleading = factor}) == alone);
  }
}

TEST(SymmetricSum, TakesMixedSplinesInExtendedPrecision) {
  Snapshot system{two_clusters(3000, 1e6)};
  for (std::size_t i = 0; i < 3000; ++i) system.softenings.push_back(0.02 * static_cast<double>(1 + i % 3));
  const Parameters parameters{.kernel = SofteningKernel::spline, .own_softenings = true};
  const std::vector<Force> forces =
      symmetric_forces(system, parameters, {.shares = {1, 1}, .extended = true});
  EXPECT_LT(worst_symmetric_error(system, parameters, forces), 1e-4);
  EXPECT_EQ(left_over(forces), 0);
}

TEST(SymmetricSum, GivesWayToTheOneSidedSumBesideACpu) {
  const Snapshot system{unequal_cluster(3000)};
  EXPECT_LT(worst_symmetric_error(system, {},
                                  symmetric_forces(system, {}, {.shares = {1, 1}, .last_is_cpu = true})),
            1e-4);
}

}  // namespace
}  // namespace polyglow
