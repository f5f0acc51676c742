// The tree solver with the system divided among several workers. Most tests compare the result with that of
// one worker, bit for bit, which checks the migration, and both the replica and the locally essential trees.
#include <gmock/gmock.h>

#include <cstring>

#include "app/engine/simulation.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "compute/comm/thread_exchange.hpp"
#include "compute/model/input_error.hpp"
#include "tests/support/hard_systems.hpp"
#include "tests/support/running.hpp"
#include "tests/support/sanitized.hpp"
#include "tests/support/systems.hpp"
#include "tests/support/tree_workers.hpp"

namespace polyglow {
namespace {

/// Sanitizers watch only the host's code, which takes the same paths for a small system as for a large one.
constexpr bool use_small_systems = sanitized;

Parameters stepped_tree(double softening, double time_step = 0.01, double accuracy = 1e-3) {
  return {.softening = softening, .time_step = time_step, .solver = SolverKind::tree, .accuracy = accuracy};
}

WorkerPlan with_shares(std::vector<double> shares) {
  return {std::vector<std::size_t>(shares.size()), std::move(shares)};
}

/// The devices, of which none will hold a replica unless it is allowed.
std::vector<DeviceInfo> devices_with_replicas(bool allowed) {
  std::vector<DeviceInfo> devices = list_devices();
  if (!allowed) devices.front().replica_limit = 0;
  return devices;
}

auto full_outcome(Simulation& simulation, std::uint64_t step) {
  while (simulation.step() < step) simulation.advance(step - simulation.step());
  return std::tuple(simulation.particles(), simulation.measure().value(), simulation.force_error(),
                    smoothing_lengths_of(simulation), simulation.inspector().landmarks());
}

void expect_one_workers_bits(const Particles& particles, const Parameters& parameters,
                             const std::vector<std::vector<double>>& splits) {
  const auto run = [&](const std::vector<double>& shares, bool replica) {
    Simulation simulation({particles}, parameters, devices_with_replicas(replica), with_shares(shares));
    return full_outcome(simulation, 3);
  };
  const auto alone = run({1}, false);
  for (const std::vector<double>& shares : splits) {
    EXPECT_TRUE(run(shares, false) == alone) << testing::PrintToString(shares);
    EXPECT_TRUE(shares.size() > 8 || run(shares, true) == alone)
        << "replica " << testing::PrintToString(shares);
  }
}

TEST(Domains, ChangeNoBitOnHardSystems) {
  for (const HardSystem& system : hard_systems(use_small_systems ? 2000 : 20000)) {
    SCOPED_TRACE(system.name);
    expect_one_workers_bits(system.particles, stepped_tree(system.softening, 1e-3), {{5, 0.002, 3, 0, 1.3}});
  }
}

TEST(Domains, ChangeNoBitAtAnyAccuracy) {
  const Particles particles = unequal_cluster(use_small_systems ? 4000 : 30000);
  for (const double accuracy : {1e-2, 1e-5})
    expect_one_workers_bits(particles, stepped_tree(0, 0.01, accuracy), {{1, 2, 4}});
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

TEST(Domains, ChangeNoBitWhenTheInteriorIsWalkedDuringTheTransfer) {
  // Only the GPU form does that, and only on a device that it seems to have to itself.
  const Particles particles = unequal_cluster(use_small_systems ? 4000 : 30000);
  const Parameters parameters = stepped_tree(0.05, 0.01, 1e-2);
  const auto forces_after_a_step = [&](std::vector<double> shares) {
    HostState state(particles, {}, parameters);
    ThreadExchange exchange(shares.size());
    TreeWorkers workers(
        state, gravity_in({}, parameters),
        {.shares = std::move(shares), .time_step = 0.01, .form = KernelForm::gpu, .replica = false},
        exchange);
    workers.each(&TreeWorker::find_forces);
    workers.each(&TreeWorker::step);
    workers.download(state);
    return state.forces();
  };
  EXPECT_TRUE(forces_after_a_step({4, 1, 2}) == forces_after_a_step({1}));
}

TEST(Domains, ReportAPositionThatIsNotFinite) {
  HostState state(unequal_cluster(2000), {}, stepped_tree(0.05));
  const float infinity = HUGE_VALF;
  std::memcpy(state.row(Column::position, 7), &infinity, sizeof infinity);
  for (const KernelForm form : {KernelForm::cpu, KernelForm::gpu}) {
    ThreadExchange exchange(1);
    TreeWorkers workers(state, gravity_in({}, stepped_tree(0.05)), {.form = form}, exchange);
    EXPECT_THAT([&] { workers[0].find_forces(); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("not finite")));
  }
}

TEST(Domains, TellTheBalancerWhatKindOfWorkEachPhaseOfEveryStepIs) {
  using enum LaunchScheduler::WorkKind;
  using testing::ElementsAre;
  const HostState state(unequal_cluster(2000), {}, stepped_tree(0.05));
  for (const bool replica : {true, false}) {
    ThreadExchange exchange(2);
    TreeWorkers workers(state, {.softening = 0.05, .solver = SolverKind::tree, .accuracy = 1e-3},
                        {.shares = {1, 1}, .time_step = 0.01, .replica = replica}, exchange);
    workers.each(&TreeWorker::find_forces);
    workers[0].take_counted_phases();
    for (int step = 0; step < 2; ++step) workers.each(&TreeWorker::step);
    CountedPhases counted = workers[0].take_counted_phases();
    EXPECT_THAT(counted["sort"], ElementsAre(preparing));
    EXPECT_THAT(counted["moments"], ElementsAre(replica ? repeated : preparing));
    EXPECT_THAT(counted["leaves"], ElementsAre(solving));
  }
}

TEST(Domains, FollowTheirSharesAsTheSystemMoves) {
  Particles particles = unequal_cluster(20000);
  for (Particle& particle : particles) particle.velocity.x += 1;
  Simulation simulation({particles}, stepped_tree(0.05, 0.02), list_devices(), with_shares({1, 3, 4}));
  full_outcome(simulation, 40);
  // If the domains' borders stayed fixed, two thirds of the first two workers' particles would have moved to
  // the third worker by now.
  const std::vector<WorkerReport> workers = simulation.workers();
  EXPECT_NEAR(static_cast<double>(workers[0].count), 2500, 400);
  EXPECT_NEAR(static_cast<double>(workers[2].count), 10000, 400);
  EXPECT_EQ(workers[0].count + workers[1].count + workers[2].count, particles.size());
}

TEST(Domains, HoldAReplicaOnlyIfEveryDeviceWantsOne) {
  const Particles particles = unequal_cluster(20000);
  const auto received_for_each_other = [&](std::size_t second_limit) {
    std::vector<DeviceInfo> devices(2, list_devices().front());
    devices[1].index = 1;
    devices[1].replica_limit = second_limit;
    Simulation simulation({particles}, stepped_tree(0.05, 1e-4), devices, {{0, 1}, {1, 1}});
    simulation.advance(1);
    simulation.advance(1);
    const WorkerReport first = simulation.workers().front();
    return static_cast<double>(first.bytes_received_per_step) /
           static_cast<double>(particles.size() - first.count);
  };
  // A replica takes a position, a mass and the size of an acceleration. So small a domain sends more as a
  // tree.
  EXPECT_NEAR(received_for_each_other(10001), 20, 0.5);
  EXPECT_GT(received_for_each_other(10000), 25);
}

TEST(Domains, ReceiveLessThanAllPositionsAndNeedLessMemoryEach) {
  // The exchange is this small only if the domains are large for the accuracy.
  constexpr std::size_t count = use_small_systems ? 1'000'000 : 2'000'000;
  const Particles particles = unequal_cluster(count);
  const Parameters parameters = stepped_tree(0.006, 0.019, use_small_systems ? 1e-2 : 1e-3);
  Simulation simulation({particles}, parameters, devices_with_replicas(false), with_shares({1, 1, 1, 1}));
  simulation.advance(1);
  for (const WorkerReport& worker : simulation.workers()) {
    EXPECT_LT(worker.bytes_received_per_step, 0.8 * 16 * static_cast<double>(count - worker.count));
    EXPECT_LT(worker.device_bytes, worker_bytes(count, count / 4, parameters));
    EXPECT_LT(worker.device_bytes, worker_bytes(count, count, parameters) / 2);
  }
}

TEST(Domains, RunASystemThatFitsOnNoOneDevice) {
  const Particles particles = unequal_cluster(use_small_systems ? 150'000 : 400'000);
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

}  // namespace
}  // namespace polyglow
