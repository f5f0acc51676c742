#include "compute/gravity/fmm/calibration.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace polyglow {
namespace {

TEST(Calibration, EndsWithinTheAccuracyFromEitherSide) {
  for (const double at_one : {1e-4, 2e-4, 6e-4, 1e-2}) {
    const auto error_at = [&](double scale) { return at_one * std::pow(scale, 0.6); };
    double last = 0;
    const double scale = calibrate(1e-3, 1, [&](double trial) { return error_at(last = trial); }).value();
    EXPECT_EQ(scale, last);
    EXPECT_NEAR(error_at(scale), 6.2e-4, 1e-4);
  }
}

TEST(Calibration, EndsWithinTheAccuracyIfTheErrorGrowsFasterThanUsual) {
  for (const double at_one : {2e-4, 6e-4, 3e-2})
    EXPECT_LT(at_one * calibrate(1e-3, 1, [&](double trial) { return at_one * trial; }).value(), 7.2e-4);
}

TEST(Calibration, DoesNotLoosenWithoutBound) {
  EXPECT_EQ(calibrate(1e-3, 1, [](double /*scale*/) { return 0.0; }), 48);
}

TEST(Calibration, DoesNotChaseRoundingOrOutliveAStop) {
  EXPECT_EQ(calibrate(1e-5, 1, [](double /*scale*/) { return 1e-4; }), 1);
  EXPECT_EQ(calibrate(1e-5, 1, [](double /*scale*/) { return std::nullopt; }), std::nullopt);
}

}  // namespace
}  // namespace polyglow
