#include "app/engine/workers/interop/pairing_turn.hpp"

#include <gtest/gtest.h>

#include <future>
#include <optional>

#include "tests/support/process.hpp"

namespace polyglow {
namespace {

/// A second worker, which asks for the turn while the first has it.
class PairingTurnTest : public testing::Test {
 protected:
  PairingTurnTest() {
    EXPECT_TRUE(eventually([&] { return second->beats() > 2; }));
    EXPECT_EQ(paired.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  }

  std::shared_ptr<Heartbeat> first = std::make_shared<Heartbeat>();
  std::shared_ptr<Heartbeat> second = std::make_shared<Heartbeat>();
  std::optional<PairingTurn> held{std::in_place, first};
  std::future<void> paired = std::async(std::launch::async, [this] { const PairingTurn turn(second); });
};

TEST_F(PairingTurnTest, PassesOnWhenItEnds) {
  held.reset();
  EXPECT_NO_THROW(paired.get());
}

TEST_F(PairingTurnTest, PassesOnWhenItsHolderIsAbandoned) {
  EXPECT_TRUE(first->abandon(first->beats()));
  EXPECT_NO_THROW(paired.get());
}

TEST_F(PairingTurnTest, IsNoLongerAwaitedByAHaltedWorker) {
  second->halt();
  EXPECT_THROW(paired.get(), Halted);
}

}  // namespace
}  // namespace polyglow
