#include "app/engine/workers/placement/device_choice.hpp"

#include <gtest/gtest.h>

namespace polyglow {
namespace {

TEST(SolverChoice, FollowsTheSizeAndTheDeviceAndNotTheSplit) {
  std::vector<DeviceInfo> devices(2);
  devices[0].nominal_rate = 2e12;
  devices[1].nominal_rate = 1e10;
  const auto choice = [&](std::size_t count, const std::vector<std::size_t>& chosen,
                          Precision precision = Precision::fp32) {
    return faster_solver(count, {.precision = precision}, hardware_of({chosen}, devices, single_process()));
  };
  EXPECT_EQ(choice(1000, {1}), SolverKind::direct);
  EXPECT_EQ(choice(30000, {1, 1, 1, 1, 1, 1, 1}), SolverKind::tree);
  EXPECT_EQ(choice(30000, {1, 0}), SolverKind::direct);
  EXPECT_EQ(choice(1000000, {0}), SolverKind::tree);
  EXPECT_EQ(choice(1000000, {0}, Precision::fp64), SolverKind::direct);
}

}  // namespace
}  // namespace polyglow
