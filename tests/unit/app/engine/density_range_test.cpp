// Tests the automatic range of the colour map for projected density.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "app/engine/frames/finishing.hpp"

namespace polyglow {
namespace {

/// Makes a map from a function of the distance from its centre, in pixels.
DensityMap radial_map(const auto& density_at) {
  constexpr std::size_t side = 401;
  DensityMap map{side, side, 1, {}};
  for (std::size_t i = 0; i < side * side; ++i)
    map.values.push_back(density_at(glm::length(glm::dvec2(i % side, i / side) - 200.0)));
  return map;
}

double plummer_surface(double radius, double scale) {
  return std::pow(1 + radius * radius / (scale * scale), -2);
}

double part_of_map_above(const DensityMap& map, double density) {
  return static_cast<double>(
             std::ranges::count_if(map.values, [&](double value) { return value > density; })) /
         static_cast<double>(map.values.size());
}

TEST(DensityRange, AHaloThatFillsTheMapHasADarkBackgroundInAnyUnits) {
  for (const double unit : {1e-30, 1.0, 1e30}) {
    const DensityMap map = radial_map([&](double radius) { return unit / (1 + radius / 2); });
    const glm::dvec2 range = fit_range(map);
    EXPECT_NEAR(part_of_map_above(map, range.x), 0.75, 0.1) << unit;
    EXPECT_LT(part_of_map_above(map, std::sqrt(range.x * range.y)), 0.1) << unit;
    EXPECT_LT(part_of_map_above(map, range.y), 1e-4) << unit;
  }
}

TEST(DensityRange, ASmallSystemKeepsItsPeakAndItsOutskirts) {
  const glm::dvec2 range =
      fit_range(radial_map([](double radius) { return radius < 60 ? plummer_surface(radius, 3) : 0; }));
  EXPECT_NEAR(range.y, 1, 0.05);
  EXPECT_LT(range.x, 1e-3);
  EXPECT_GT(range.x, 1e-5);
}

TEST(DensityRange, AnEvenBallStandsOutFromAFaintHazeAndHasRoomToCollapse) {
  const glm::dvec2 range = fit_range(radial_map([](double radius) {
    return radius < 100 ? std::sqrt(1 - radius * radius / 1e4) : std::exp(-radius / 10);
  }));
  EXPECT_NEAR(range.x, 0.2, 0.05);
  EXPECT_NEAR(range.y / range.x, 100, 5);
}

TEST(DensityRange, AMoonShowsBesideItsPlanet) {
  DensityMap map = radial_map([](double radius) { return radius == 0 ? 5.0 : 0.0; });
  map.values[7] = 5e-4;
  const glm::dvec2 range = fit_range(map);
  EXPECT_LT(range.x, 5e-5);
  EXPECT_EQ(range.y, 5);
}

TEST(DensityRange, MapsWithNoContrastHaveAValidRange) {
  EXPECT_EQ(fit_range(radial_map([](double /*radius*/) { return 3.0; })), glm::dvec2(1.5, 6));
  for (const DensityMap& map : {DensityMap(), radial_map([](double /*radius*/) { return 0.0; })})
    EXPECT_TRUE(is_valid_range(fit_range(map), Colouring::projected_density));
}

}  // namespace
}  // namespace polyglow
