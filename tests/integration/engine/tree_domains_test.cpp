// The tree on several workers. One worker's bits are the test of the whole exchange.
#include <gmock/gmock.h>

#include "app/engine/simulation.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "compute/model/generators/random.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/hard_systems.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

Parameters stepped_tree(double softening, double time_step = 0.01, double accuracy = 1e-3) {
  return {.softening = softening, .time_step = time_step, .solver = SolverKind::tree, .accuracy = accuracy};
}

WorkerPlan with_shares(std::vector<double> shares) {
  return {std::vector<std::size_t>(shares.size()), std::move(shares)};
}

auto full_outcome(Simulation& simulation, std::uint64_t step) {
  while (simulation.step() < step) simulation.advance(step - simulation.step());
  return std::tuple(simulation.particles(), simulation.measure().value(), simulation.force_error(),
                    simulation.smoothing_lengths(), simulation.landmarks());
}

void expect_one_workers_bits(const Particles& particles, const Parameters& parameters,
                             const std::vector<std::vector<double>>& splits) {
  const auto run = [&](const std::vector<double>& shares) {
    Simulation simulation({particles}, parameters, list_devices(), with_shares(shares));
    return full_outcome(simulation, 3);
  };
  const auto alone = run({1});
  for (const std::vector<double>& shares : splits)
    EXPECT_TRUE(run(shares) == alone) << testing::PrintToString(shares);
}

TEST(Domains, ChangeNoBitOnHardSystems) {
  for (const HardSystem& system : hard_systems(20000)) {
    SCOPED_TRACE(system.name);
    expect_one_workers_bits(system.particles, stepped_tree(system.softening, 1e-3), {{5, 0.002, 3, 0, 1.3}});
  }
}

TEST(Domains, ChangeNoBitAtAnyAccuracy) {
  for (const double accuracy : {1e-2, 1e-5})
    expect_one_workers_bits(unequal_cluster(30000), stepped_tree(0, 0.01, accuracy), {{1, 2, 4}});
}

TEST(Domains, ChangeNoBitWhenTheyAreSmallerThanALeaf) {
  for (const std::size_t count : {1U, 3U, 33U, 70U, 300U}) {
    SCOPED_TRACE(count);
    expect_one_workers_bits(unequal_cluster(count), stepped_tree(0.05), {{1, 1, 1, 1, 1, 1, 1}});
  }
}

TEST(Domains, ChangeNoBitWithMoreWorkersThanAWordHasBits) {
  expect_one_workers_bits(unequal_cluster(12000), stepped_tree(0.05), {std::vector(35, 1.0)});
}

TEST(Domains, ChangeNoBitWhenBordersCutAHeapOrAChain) {
  Particles heap(3000, {.mass = 1, .position = {1, 2, 3}});
  for (std::size_t i = 0; i < heap.size(); ++i) heap[i].mass = static_cast<double>(i % 7);
  expect_one_workers_bits(heap, stepped_tree(0.1), {{1, 2, 1.7}});

  Particles chain = unequal_cluster(3000);
  for (std::size_t i = 0; i < 120; ++i)
    chain[i].position[static_cast<int>(i % 3)] = std::ldexp(1, static_cast<int>(i / 3));
  expect_one_workers_bits(chain, stepped_tree(0), {{1, 1}, {0.1, 0.2, 5, 0.3}});
}

TEST(Domains, ChangeNoBitWhenNearlyEveryParticleMigrates) {
  Particles particles = unequal_cluster(9000);
  for (Particle& particle : particles) particle.velocity = -2.0 * particle.position;
  expect_one_workers_bits(particles, stepped_tree(0.05, 1), {{1, 1, 1}});
}

TEST(Domains, FollowTheirSharesAsTheSystemMoves) {
  Particles particles = unequal_cluster(20000);
  for (Particle& particle : particles) particle.velocity.x += 1;
  Simulation simulation({particles}, stepped_tree(0.05, 0.02), list_devices(), with_shares({1, 3, 4}));
  full_outcome(simulation, 40);
  // With fixed borders, two thirds of the first two would have gone to the third by now.
  const std::vector<WorkerReport> workers = simulation.workers();
  EXPECT_NEAR(static_cast<double>(workers[0].count), 2500, 400);
  EXPECT_NEAR(static_cast<double>(workers[2].count), 10000, 400);
  EXPECT_EQ(workers[0].count + workers[1].count + workers[2].count, particles.size());
}

TEST(Domains, TakeLittleOfTheOthersAndLessMemoryEach) {
  constexpr std::size_t count = 2'000'000;
  const Particles particles = unequal_cluster(count);
  const Parameters parameters = stepped_tree(0.006, 0.019);
  Simulation simulation({particles}, parameters, list_devices(), with_shares({1, 1, 1, 1}));
  simulation.advance(1);
  for (const WorkerReport& worker : simulation.workers()) {
    EXPECT_LT(worker.bytes_received_per_step, 0.8 * 16 * static_cast<double>(count - worker.count));
    EXPECT_LT(worker.device_bytes, worker_bytes(count, count / 4, parameters));
    EXPECT_LT(worker.device_bytes, worker_bytes(count, count, parameters) / 2);
  }
}

TEST(Domains, RunASystemThatFitsOnNoOneDevice) {
  const Particles particles = unequal_cluster(400'000);
  const Parameters parameters = stepped_tree(0.01, 0.01, 1e-2);
  Simulation large({particles}, parameters, list_devices(), {{0}});
  const auto expected = full_outcome(large, 2);

  const std::size_t memory = large.workers().front().device_bytes * 9 / 10;
  std::vector<DeviceInfo> small(6, list_devices().front());
  WorkerPlan plan;
  for (DeviceInfo& device : small) {
    device.memory_bytes = memory;
    plan.devices.push_back(device.index = plan.devices.size());
  }
  EXPECT_THROW(Simulation({particles}, parameters, small, {{0}}), InputError);
  Simulation together({particles}, parameters, small, plan);
  EXPECT_TRUE(full_outcome(together, 2) == expected);
  for (const WorkerReport& worker : together.workers()) EXPECT_LT(worker.device_bytes, memory);
}

TEST(MemoryBudget, AdmitsASystemThatFitsOnNoOneDevice) {
  std::vector<DeviceInfo> devices(3);
  for (std::size_t index = 0; index < devices.size(); ++index) {
    devices[index].index = index;
    devices[index].name = "Small";
    devices[index].memory_bytes = devices[index].max_allocation_bytes = std::size_t{index == 2 ? 1U : 2U}
                                                                        << 30U;
  }
  const auto refusal = [&](const WorkerPlan& plan) {
    return complaint([&] { check_memory(12'000'000, stepped_tree(0), plan, devices); });
  };
  EXPECT_THAT(
      refusal({{0}}),
      testing::ContainsRegex("12000000 particles need 2.[0-9] GiB on device 0 .Small., which has 2.0 GiB"));
  EXPECT_THAT(refusal({{0, 0, 0}}), testing::HasSubstr("on device 0"));
  EXPECT_THAT(refusal({{0, 1, 2}, {1, 1, 2}}), testing::HasSubstr("on device 2"));
  EXPECT_NO_THROW(check_memory(12'000'000, stepped_tree(0), {{0, 1, 2}}, devices));
}

}  // namespace
}  // namespace polyglow
