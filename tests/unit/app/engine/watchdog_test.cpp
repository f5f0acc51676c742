// Tests how the watchdog detects a hung worker from its heartbeat.
#include "app/engine/workers/watchdog.hpp"

#include <gmock/gmock.h>

#include <future>

#include "tests/support/errors.hpp"

namespace polyglow {
namespace {

TEST(Watchdog, AbandonsOnlyABusyWorkerWithNoHeartbeat) {
  const std::vector heartbeats{std::make_shared<Heartbeat>(), std::make_shared<Heartbeat>()};
  heartbeats[0]->set_idle(true);
  heartbeats[1]->beat("clFinish");
  std::promise<std::pair<std::size_t, std::string>> report;
  const Watchdog watchdog(heartbeats, 0.1, {}, [&](std::size_t worker, const std::string& cause) {
    report.set_value({worker, cause});
  });
  EXPECT_THAT(report.get_future().get(),
              testing::Pair(1, testing::StartsWith("it hung in clFinish for 0.1")));
  EXPECT_THROW(heartbeats[1]->returned(), Halted);
  EXPECT_NO_THROW(heartbeats[0]->beat());
  heartbeats[0]->set_idle(true);
  EXPECT_TRUE(has_abandoned_workers());
}

TEST(Watchdog, GivesACompilerTenTimesAsLong) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::string cause = complaint<std::runtime_error>([&] {
    run_watched({.hang_seconds = 0.1}, [done](const std::shared_ptr<Heartbeat>& heartbeat) {
      heartbeat->set_compiling(true);
      heartbeat->beat("clBuildProgram");
      done->get_future().wait();
    });
  });
  EXPECT_THAT(cause, testing::StartsWith("it hung in clBuildProgram for 1"));
  done->set_value();
}

TEST(Heartbeat, IsNotAbandonedAfterAFreshBeat) {
  Heartbeat heartbeat;
  const std::uint64_t seen = heartbeat.beats();
  heartbeat.beat();
  EXPECT_FALSE(heartbeat.abandon(seen));
  EXPECT_TRUE(heartbeat.abandon(heartbeat.beats()));
}

}  // namespace
}  // namespace polyglow
