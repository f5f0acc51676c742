// Tests load balancing between two real devices, one of which a layer slows. The margins are far wider than
// any timing noise.
#include <gmock/gmock.h>

#include "tests/support/json.hpp"

namespace polyglow {
namespace {

/// The parameter is the solver.
class SlowDevice : public testing::TestWithParam<std::string> {
 protected:
  /// Runs on both devices, and returns the report of the slowed device's worker.
  static Json slowed_worker(const std::string& slowing, const std::string& count, const std::string& steps) {
    const Arguments command{"run",      "plummer",   "--count", count,    "--solver",
                            GetParam(), "--devices", "all",     "--steps"};
    // The first run compiles the kernels.
    polyglow_json(command + Arguments{"1"}, slow_layer("1 0"));
    const Json run = polyglow_json(command + Arguments{steps}, slow_layer(slowing));
    EXPECT_NEAR(run["energy_final"].get<double>() / run["energy_initial"].get<double>(), 1, 0.01);
    EXPECT_EQ(run["workers"][0]["count"].get<int>() + run["workers"][1]["count"].get<int>(),
              std::stoi(count));
    return run["workers"][slowed_device()];
  }
};

INSTANTIATE_TEST_SUITE_P(Solver, SlowDevice, testing::Values("direct", "tree"),
                         [](const auto& solver) { return solver.param; });

TEST_P(SlowDevice, GetsASmallShare) {
  EXPECT_LT(slowed_worker("10 0", "20000", "60")["count"], 5000);
}

TEST_P(SlowDevice, GetsNoParticlesAndAReasonIfItWouldSlowTheRun) {
  const Json worker = slowed_worker(GetParam() == "tree" ? "1 0.002" : "1 0.04", "2000", "300");
  EXPECT_EQ(worker["count"], 0);
  EXPECT_THAT(worker["rest_reason"].get<std::string>(),
              testing::MatchesRegex("steps took .*% longer with its device"));
}

}  // namespace
}  // namespace polyglow
