#include <gmock/gmock.h>

#include <future>

#include "compute/domain/balancer.hpp"
#include "compute/domain/thread_exchange.hpp"
#include "compute/model/random.hpp"

namespace polyglow {
namespace {

using Numbers = std::vector<double>;

TEST(Partition, CoversEveryRowOnce) {
  EXPECT_EQ(split(10, Numbers{1, 1, 1}), (Partition{{0, 3}, {3, 4}, {7, 3}}));
  EXPECT_EQ(split(8, Numbers{0, 3, 0, 1, 0}), (Partition{{0, 0}, {0, 6}, {6, 0}, {6, 2}, {8, 0}}));
  EXPECT_EQ(split(1, Numbers{1, 1, 1}), (Partition{{0, 0}, {0, 1}, {1, 0}}));
}

TEST(Balancer, FindsASlowDeviceWithoutOvershooting) {
  Balancer balancer({0, 1}, Numbers{1, 1});
  const Numbers& weights = balancer.weights();
  for (int step = 0; step < 10; ++step) {
    const double before = weights[1];
    balancer.observe(Numbers{weights[0], 30 * weights[1]});
    EXPECT_LE(weights[1], before);
    EXPECT_GE(weights[1], 1.0 / 31);
  }
  EXPECT_NEAR(weights[1], 1.0 / 31, 0.001);
}

TEST(Balancer, RecoversFromOneVerySlowMeasurement) {
  Balancer balancer({0, 1}, Numbers{19, 1});
  const Numbers& weights = balancer.weights();
  balancer.observe(Numbers{1, 1000});
  for (int step = 0; step < 30; ++step) balancer.observe(Numbers{weights[0], 0.2 + 19 * weights[1]});
  EXPECT_GT(weights[1], 0.015);
}

TEST(Balancer, DampsNoise) {
  Balancer balancer({0, 1}, Numbers{3, 1});
  const Numbers& weights = balancer.weights();
  Random random(1);
  for (int step = 0; step < 200; ++step) {
    balancer.observe(Numbers{weights[0] * (0.9 + 0.2 * random.uniform()), 3 * weights[1]});
    EXPECT_NEAR(weights[0], 0.75, 0.02);
  }
}

TEST(Balancer, MeasuresWorkersOnOneDeviceTogether) {
  Balancer balancer({0, 0, 1}, Numbers{1, 1, 1});
  EXPECT_FALSE(balancer.observe(Numbers{0.5, 1, 1}));
  EXPECT_THAT(balancer.weights(), testing::ElementsAre(0.25, 0.25, 0.5));
}

TEST(Exchange, GivesEveryWorkerEveryRow) {
  const Partition partition{{0, 2}, {2, 0}, {2, 3}};
  ThreadExchange exchange(3);
  const auto work = [&](std::size_t rank) {
    std::size_t received = 0;
    for (int round = 1; round <= 200; ++round) {
      std::vector<int> rows(5);
      for (std::size_t i = partition[rank].first; i < partition[rank].end(); ++i) rows[i] = round;
      received =
          exchange.all_gather(rank, std::as_writable_bytes(std::span(rows)), sizeof(int), partition, [] {});
      EXPECT_THAT(rows, testing::Each(rank == 1 ? 0 : round));
    }
    return received;
  };
  auto first = std::async(std::launch::async, work, 0);
  auto second = std::async(std::launch::async, work, 1);
  EXPECT_EQ(work(2), 8);
  EXPECT_EQ(first.get(), 12);
  EXPECT_EQ(second.get(), 0);
}

TEST(Exchange, AWaiterKeepsWorkingUntilCancelled) {
  ThreadExchange exchange(2);
  EXPECT_THROW(exchange.all_gather(0, {}, 1, {{}, {}}, [&] { exchange.cancel(); }), ExchangeCancelled);
}

}  // namespace
}  // namespace polyglow
