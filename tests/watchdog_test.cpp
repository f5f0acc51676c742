#include "app/engine/watchdog.hpp"

#include <gmock/gmock.h>

#include <future>

#include "tests/support/errors.hpp"

namespace polyglow {
namespace {

TEST(Watchdog, AbandonsOnlyAWorkerThatIsSilentAtWork) {
  const std::vector pulses{std::make_shared<Pulse>(), std::make_shared<Pulse>()};
  pulses[0]->set_resting(true);
  pulses[1]->beat("clFinish");
  std::promise<std::pair<std::size_t, std::string>> report;
  const Watchdog watchdog(pulses, 0.1, {}, [&](std::size_t worker, const std::string& cause) {
    report.set_value({worker, cause});
  });
  EXPECT_THAT(report.get_future().get(),
              testing::Pair(1, testing::StartsWith("it hung in clFinish for 0.1")));
  EXPECT_THROW(pulses[1]->returned(), Halted);
  EXPECT_NO_THROW(pulses[0]->beat());
  pulses[0]->set_resting(true);
  EXPECT_TRUE(has_abandoned_workers());
}

TEST(Watchdog, GivesACompilerTenTimesAsLong) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::string cause = complaint<std::runtime_error>([&] {
    run_watched({.hang_seconds = 0.1}, [done](const std::shared_ptr<Pulse>& pulse) {
      pulse->set_compiling(true);
      pulse->beat("clBuildProgram");
      done->get_future().wait();
    });
  });
  EXPECT_THAT(cause, testing::StartsWith("it hung in clBuildProgram for 1"));
  done->set_value();
}

TEST(Pulse, IsNotAbandonedAfterAFreshBeat) {
  Pulse pulse;
  const std::uint64_t seen = pulse.beats();
  pulse.beat();
  EXPECT_FALSE(pulse.abandon(seen));
  EXPECT_TRUE(pulse.abandon(pulse.beats()));
}

}  // namespace
}  // namespace polyglow
