#include "app/engine/frames/frame_channel.hpp"

#include <gtest/gtest.h>

namespace polyglow {
namespace {

class Board : public testing::Test {
 protected:
  Board() {
    board.attach(2, [] {});
    board.show(5);
    board.request(view(100));
  }

  static View view(int width) { return {.camera = {}, .width = width, .height = 50}; }

  void draw(std::size_t rank) { board.publish(rank, board.take(rank).value().stamp, {}); }

  std::optional<FrameRequest> consume() {
    std::optional<FrameRequest> shown;
    board.consume([&](const FrameRequest& ticket, std::span<const Layer> /*layers*/) {
      shown = ticket;
      return nullptr;
    });
    return shown;
  }

  FrameChannel board;
};

TEST_F(Board, ShowsOnlyACompleteSetOfOneView) {
  draw(0);
  EXPECT_FALSE(consume());
  board.request(view(200));
  EXPECT_FALSE(board.take(0));
  draw(1);
  EXPECT_EQ(consume().value().view, view(100));
}

TEST_F(Board, SkipsToTheNewestViewAndStep) {
  draw(0);
  draw(1);
  for (int width = 101; width <= 110; ++width) {
    board.request(view(width));
    board.show(static_cast<std::uint64_t>(width));
  }
  consume();
  const FrameRequest next = board.take(0).value();
  EXPECT_EQ(next.view, view(110));
  EXPECT_EQ(next.stamp.step, 110);
}

TEST_F(Board, AsksForNothingWhileStillOrHeld) {
  draw(0);
  draw(1);
  consume();
  board.request(view(100));
  EXPECT_FALSE(board.take(0));
  board.hold();
  board.request(view(200));
  EXPECT_FALSE(board.take(0));
  board.show(6);
  EXPECT_EQ(board.take(0).value().stamp.step, 6);
}

TEST_F(Board, RefusesALayerOfAnotherStep) {
  Stamp stamp = board.take(0).value().stamp;
  ++stamp.step;
  EXPECT_THROW(board.publish(0, stamp, {}), std::logic_error);
}

TEST_F(Board, DropsTheLayersOfWorkersThatLeave) {
  draw(0);
  draw(1);
  board.detach();
  EXPECT_FALSE(consume());
}

}  // namespace
}  // namespace polyglow
