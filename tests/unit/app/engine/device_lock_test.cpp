// Tests how workers wait for the lock of a device that they share.
#include "app/engine/workers/device_lock.hpp"

#include <gtest/gtest.h>

#include <optional>

namespace polyglow {
namespace {

TEST(DeviceLock, AWaiterKeepsWorkingUntilItsTurn) {
  DeviceLock device_lock;
  std::optional<DeviceLock::Turn> holder(std::in_place, device_lock, [] {});
  int calls = 0;
  const DeviceLock::Turn next(device_lock, [&] {
    if (++calls == 3) holder.reset();
  });
  EXPECT_EQ(calls, 3);
}

TEST(DeviceLock, AWaiterThatFailsGivesUpItsPlace) {
  DeviceLock device_lock;
  const auto fail = [] { throw std::runtime_error("had to wait"); };
  std::optional<DeviceLock::Turn> holder(std::in_place, device_lock, fail);
  EXPECT_THROW(DeviceLock::Turn(device_lock, fail), std::runtime_error);
  holder.reset();
  EXPECT_NO_THROW(DeviceLock::Turn(device_lock, fail));
}

}  // namespace
}  // namespace polyglow
