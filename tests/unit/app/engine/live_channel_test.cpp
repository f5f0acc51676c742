// Tests the channel that passes commands to a live run and its status back to the window.
#include <gtest/gtest.h>

#include <thread>

#include "app/engine/live/live_channel.hpp"

namespace polyglow {
namespace {

TEST(LiveChannel, OnlyAnUrgentCommandStopsTheWorkInProgress) {
  LiveChannel channel({}, [] {});
  const std::stop_token stop = channel.take().stop;
  channel.post([](LiveSystem&) {}, false);
  EXPECT_FALSE(stop.stop_requested());
  channel.post([](LiveSystem&) {}, true);
  EXPECT_TRUE(stop.stop_requested());

  const LiveChannel::Batch batch = channel.take();
  EXPECT_EQ(batch.commands.size(), 2);
  EXPECT_FALSE(batch.stop.stop_requested());
  EXPECT_FALSE(batch.closed);
}

TEST(LiveChannel, ClosingEndsAWaitAndKeepsTheWaitingCommands) {
  LiveChannel channel({}, [] {});
  std::jthread waiting([&] { channel.wait(3600); });
  channel.close();
  waiting.join();
  channel.post([](LiveSystem&) {}, false);
  const LiveChannel::Batch batch = channel.take();
  EXPECT_TRUE(batch.closed);
  EXPECT_EQ(batch.commands.size(), 1);
}

TEST(LiveChannel, WakesTheWindowOnlyForWhatNoPictureAnnounces) {
  int wakes = 0;
  LiveStatus status;
  LiveChannel channel(status, [&] { ++wakes; });
  status.step = 1;
  channel.publish(status);
  EXPECT_EQ(wakes, 0);
  EXPECT_EQ(channel.status().step, 1);
  status.paused = true;
  channel.publish(status);
  channel.publish(status);
  EXPECT_EQ(wakes, 1);
  status.step = 2;
  channel.publish(status);
  EXPECT_EQ(wakes, 2);
}

}  // namespace

}  // namespace polyglow
