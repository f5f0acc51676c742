// Tests the channel that passes frame requests to the workers and collects their layers.
#include "app/engine/frames/frame_channel.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace polyglow {
namespace {

class FrameChannelTest : public testing::Test {
 protected:
  FrameChannelTest() {
    channel.attach(2, [] {});
    channel.show(5);
    channel.request(view(100));
  }

  static View view(int width) { return {.camera = {}, .width = width, .height = 50}; }

  void draw(std::size_t rank) { channel.publish(rank, channel.take(rank).value().stamp, {}); }

  std::optional<FrameRequest> consume() {
    std::optional<FrameRequest> shown;
    channel.consume([&](const FrameRequest& request, std::span<const Layer> /*layers*/) {
      shown = request;
      return nullptr;
    });
    return shown;
  }

  FrameChannel channel;
};

TEST_F(FrameChannelTest, ShowsOnlyACompleteSetOfOneView) {
  draw(0);
  EXPECT_FALSE(consume());
  channel.request(view(200));
  EXPECT_FALSE(channel.take(0));
  draw(1);
  EXPECT_EQ(consume().value().view, view(100));
}

TEST_F(FrameChannelTest, SkipsToTheNewestViewAndStep) {
  draw(0);
  draw(1);
  for (int width = 101; width <= 110; ++width) {
    channel.request(view(width));
    channel.show(static_cast<std::uint64_t>(width));
  }
  consume();
  const FrameRequest next = channel.take(0).value();
  EXPECT_EQ(next.view, view(110));
  EXPECT_EQ(next.stamp.step, 110);
}

TEST_F(FrameChannelTest, DrawsAViewThatCanWaitWithTheNextStepOrOnceStepsStop) {
  const auto draw_width = [&] {
    draw(0);
    draw(1);
    return consume().value().view.width;
  };
  draw_width();
  channel.show(6);
  draw_width();
  channel.request(view(101), true);
  channel.show(7);
  EXPECT_EQ(draw_width(), 101);
  // On a slow machine, that view was drawn at once, and the step is pending now.
  if (const auto pending = channel.take(0)) {
    channel.publish(0, pending->stamp, {});
    draw(1);
    consume();
  }

  channel.request(view(102), true);
  std::this_thread::sleep_for(std::chrono::milliseconds(40));
  channel.request(view(102), true);
  EXPECT_EQ(draw_width(), 102);
}

TEST_F(FrameChannelTest, AsksForNothingWhileStillOrHeld) {
  draw(0);
  draw(1);
  consume();
  channel.request(view(100));
  EXPECT_FALSE(channel.take(0));
  channel.hold();
  channel.request(view(200));
  EXPECT_FALSE(channel.take(0));
  channel.show(6);
  EXPECT_EQ(channel.take(0).value().stamp.step, 6);
}

TEST_F(FrameChannelTest, RefusesALayerOfAnotherStep) {
  Stamp stamp = channel.take(0).value().stamp;
  ++stamp.step;
  EXPECT_THROW(channel.publish(0, stamp, {}), std::logic_error);
}

TEST_F(FrameChannelTest, DropsTheLayersOfWorkersThatLeave) {
  draw(0);
  draw(1);
  channel.detach();
  EXPECT_FALSE(consume());
}

}  // namespace
}  // namespace polyglow
