#include "compute/gravity/fmm/calibration.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace polyglow {
namespace {

TEST(Calibration, EndsWithinTheAccuracyFromEitherSide) {
  for (const double at_one : {2e-4, 6e-4, 3e-2}) {
    double last = 0;
    const double scale = calibrate(1e-3, 1, [&](double trial) { return at_one * (last = trial); }).value();
    EXPECT_EQ(scale, last);
    EXPECT_NEAR(at_one * scale, 6e-4, 1.5e-4);
  }
}

TEST(Calibration, LoosensFurtherForMixedSoftenings) {
  const CalibrationTrial trial = [](double scale) { return 1e-4 * std::sqrt(scale); };
  EXPECT_EQ(calibrate(1e-3, 1, trial), 4);
  EXPECT_EQ(calibrate(1e-3, 1, trial, true), 24);
}

TEST(Calibration, DoesNotChaseRoundingOrOutliveAStop) {
  EXPECT_EQ(calibrate(1e-5, 1, [](double /*scale*/) { return 1e-4; }), 1);
  EXPECT_EQ(calibrate(1e-5, 1, [](double /*scale*/) { return std::nullopt; }), std::nullopt);
}

}  // namespace
}  // namespace polyglow
