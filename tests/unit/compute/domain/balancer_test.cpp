// The balancer on made-up devices, whose time is a formula.
#include "compute/domain/balancer.hpp"

#include <gmock/gmock.h>

#include "compute/model/generators/random.hpp"

namespace polyglow {
namespace {

struct FakeDevice {
  WorkTime whole;    ///< The time that it would take for the whole system.
  double fixed = 0;  ///< The seconds that it adds for any share at all.
  double guess = 1;
  double limit = 1;
  bool fits_alone = true;
  double packing = 0;  ///< The seconds that it works for the exchange, unless it is alone.
};

class FakeRun {
 public:
  explicit FakeRun(std::vector<FakeDevice> fakes, double exchange_seconds = 0)
      : devices(std::move(fakes)), balancer(members()), exchange_seconds_(exchange_seconds) {}

  /// Returns how often the shares changed.
  int run(double seconds, double noise = 0) {
    int changes = 0;
    while (seconds > 0) {
      std::vector<WorkTime> work_times;
      WorkTime longest;
      const bool alone = std::ranges::max(balancer.weights()) == 1;
      for (std::size_t i = 0; i < devices.size(); ++i) {
        const double weight = share(i) * (1 + noise * (2 * random_.uniform() - 1));
        const FakeDevice& device = devices[i];
        work_times.push_back(
            {weight * device.whole.preparing,
             weight * device.whole.solving + (weight > 0 ? device.fixed : 0) + (alone ? 0 : device.packing),
             weight > 0 ? device.whole.repeated : 0});
        longest = {std::max(longest.preparing, work_times[i].preparing),
                   std::max(longest.solving, work_times[i].solving + work_times[i].repeated)};
      }
      step = longest.preparing + longest.solving + (alone ? 0 : exchange_seconds_);
      changes += balancer.observe(work_times, step, 1) ? 1 : 0;
      seconds -= step;
      elapsed += step;
      ++steps;
    }
    return changes;
  }

  [[nodiscard]] double share(std::size_t device) const { return balancer.weights()[device]; }

  /// The run's rate, as a fraction of the sum of the devices' own rates.
  [[nodiscard]] double efficiency() const {
    double rates = 0;
    for (const FakeDevice& device : devices) rates += 1 / (device.whole.total() + device.fixed);
    return 1 / step / rates;
  }

  std::vector<FakeDevice> devices;
  Balancer balancer;
  double step = 0;
  double elapsed = 0;
  double steps = 0;

 private:
  [[nodiscard]] std::vector<Balancer::Member> members() const {
    std::vector<Balancer::Member> members;
    members.reserve(devices.size());
    for (const FakeDevice& device : devices)
      members.push_back({members.size(), device.guess, device.limit, device.fits_alone});
    return members;
  }

  double exchange_seconds_;
  Random random_{1};
};

TEST(Balancer, FindsASlowDeviceWithoutOvershooting) {
  FakeRun run({{{0, 1}}, {{0, 9}}});
  for (int step = 0; step < 10; ++step) {
    const double before = run.share(1);
    run.run(0.01);
    EXPECT_LE(run.share(1), before);
    EXPECT_GE(run.share(1), 0.1);
  }
  EXPECT_NEAR(run.share(1), 0.1, 0.003);
}

TEST(Balancer, SettlesNearTheSumOfVeryDifferentRates) {
  for (const double slowness : {1.0, 3.0, 10.0, 30.0, 1000.0}) {
    FakeRun run({{{0.02, 0.08}, 0.001}, {{0.02 * slowness, 0.08 * slowness}, 0.001}, {{0.04, 0.16}, 0.001}});
    run.run(40 + slowness, 0.03);
    run.run(1);
    EXPECT_GT(run.efficiency(), 0.9) << slowness;
  }
}

TEST(Balancer, DoesNotSwingWithNoise) {
  FakeRun run({{{0.02, 0.08}}, {{0.06, 0.24}}});
  int changes = 0;
  for (int window = 0; window < 500; ++window) {
    const double before = run.share(0);
    changes += run.run(0.1, 0.05);
    EXPECT_GE(run.share(0), before);
  }
  EXPECT_LT(changes, 8);
  EXPECT_NEAR(run.share(0), 0.75, 0.01);
}

TEST(Balancer, SeldomMovesManyDevicesWhoseLongStepsAreNoisy) {
  std::vector<FakeDevice> fakes(16, {{10, 40}});
  fakes.front().whole = {12, 48};
  FakeRun run(fakes);
  EXPECT_LT(run.run(350, 0.08), 20);
  EXPECT_GT(run.steps, 100);
  run.run(1);
  EXPECT_GT(run.efficiency(), 0.95);
}

TEST(Balancer, GivesLessToADeviceThatHoldsUpOneStage) {
  // Equal totals would give it a fifth, and make a step of 0.104.
  FakeRun run({{{0.01, 0.09}}, {{0.16, 0.24}}});
  run.run(30);
  EXPECT_LT(run.step, 0.0975);
}

TEST(Balancer, AllowsForWorkThatEveryDeviceRepeats) {
  // Both take 1.12 s with a share of 0.08, and the fast one takes 1.2 s alone.
  FakeRun run({{{0, 1, 0.2}}, {{0, 4, 0.8}}});
  while (run.steps < 3) run.run(0.01);
  EXPECT_NEAR(run.share(1), 0.08, 0.01);
  run.run(40);
  EXPECT_LT(run.step, 1.02 * 1.12);
}

TEST(Balancer, SoonDropsADeviceWhoseRepeatedWorkOutlastsAStep) {
  FakeRun run({{{0, 1, 0.2}}, {{0, 10, 2}}});
  run.run(0.01);
  EXPECT_GT(run.share(1), 0.01);
  while (run.steps < 5) run.run(0.01);
  EXPECT_EQ(run.share(1), 0);
}

TEST(Balancer, DropsADeviceThatAddsLessThanTheOtherWorksForTheExchange) {
  // With the best shares, a step takes 1.025 s.
  FakeRun run({{.whole = {0, 1}, .packing = 0.08}, {{0, 2, 0.915}}});
  run.run(40);
  EXPECT_EQ(run.step, 1);
}

TEST(Balancer, RecoversFromOneVerySlowMeasurement) {
  FakeRun run({{{0, 1}, 0, 9}, {{0, 9000}}});
  run.run(1);
  run.devices[1] = {{0, 9}, 0.2};
  run.run(50);
  EXPECT_GT(run.efficiency(), 0.95);
}

TEST(Balancer, DropsADeviceThatSlowsTheRunAndTriesItAgainLater) {
  FakeRun run({{{0, 0.1}}, {{0, 0.2}, 0.15}});
  while (run.share(1) > 0 && run.elapsed < 20) run.run(0.01);
  const double last_step_with_it = run.step;
  run.run(20 - run.elapsed);
  EXPECT_EQ(run.share(1), 0);
  EXPECT_DOUBLE_EQ(run.balancer.slowdown(1).value(), last_step_with_it / 0.1);
  EXPECT_EQ(run.balancer.slowdown(0), std::nullopt);
  EXPECT_EQ(run.run(35), 0);

  run.devices[1].fixed = 0;
  run.run(40);
  EXPECT_NEAR(run.share(1), 1.0 / 3, 0.02);
  EXPECT_EQ(run.balancer.slowdown(1), std::nullopt);
}

TEST(Balancer, LosesUnderTwoPercentOfAMinuteToAUselessDevice) {
  // Each is guessed to be as fast as the good one, which takes 10 ms for a step.
  for (const FakeDevice& useless :
       {FakeDevice{{0.04, 0.16}, 0.02}, FakeDevice{{0.002, 0.008}, 0.03}, FakeDevice{{0.1, 0.4}, 0.01}}) {
    FakeRun run({{{0.002, 0.008}}, useless}, 0.001);
    for (const double seconds : {59, 10, 60, 1000}) {
      run.run(seconds, 0.02);
      EXPECT_LT(run.elapsed / run.steps, 0.0102) << useless.fixed << " after " << run.elapsed << " s";
    }
  }
}

TEST(Balancer, LeavesASmallSystemToOneOfTwoEqualDevicesOnlyIfThatIsFaster) {
  for (const auto& [exchange, share] : {std::pair{0.001, 0.0}, {0.0001, 0.5}}) {
    FakeRun run({{{0, 0.001}}, {{0, 0.001}}}, exchange);
    run.run(2);
    EXPECT_EQ(std::ranges::min(run.balancer.weights()), share);
    EXPECT_EQ(run.run(50), 0);
  }
}

TEST(Balancer, NeverGivesADeviceMoreThanFits) {
  FakeRun run({{{0, 0.1}, 0, 50, 0.6, false}, {{0, 5}, 1}});
  for (int step = 0; step < 40; ++step) {
    EXPECT_DOUBLE_EQ(run.share(0), 0.6);
    EXPECT_DOUBLE_EQ(run.share(1), 0.4);
    run.run(1);
  }
}

TEST(Balancer, LetsADeviceHoldAllThatFitsOnlyAlone) {
  FakeRun run({{{0, 0.1}, 0, 50, 0.87}, {{0, 5}, 0, 1, 0.4, false}});
  EXPECT_DOUBLE_EQ(run.share(0), 0.87);
  run.run(20);
  EXPECT_EQ(run.share(0), 1);
  EXPECT_EQ(FakeRun({{{0, 1}, 0, 1, 0.02, false}, {{0, 1}, 0, 1, 0.87}}).share(1), 1);
}

TEST(Balancer, TriesNoneOfManyEqualDevicesOutForTheCostOfTheExchange) {
  EXPECT_EQ(FakeRun(std::vector(64, FakeDevice{{1, 5}}), 0.02).run(200, 0.002), 0);
}

TEST(Balancer, MeasuresWorkersOnOneDeviceTogether) {
  Balancer balancer(std::vector<Balancer::Member>{{7}, {7}, {3}});
  EXPECT_FALSE(balancer.observe(std::vector<WorkTime>{{0, 0.5}, {0, 1}, {0, 1}}, 1, 1));
  EXPECT_THAT(balancer.weights(), testing::ElementsAre(0.25, 0.25, 0.5));
}

}  // namespace
}  // namespace polyglow
