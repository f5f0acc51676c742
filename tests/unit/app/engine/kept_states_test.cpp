#include <gmock/gmock.h>

#include <deque>

#include "app/engine/live/rewind/kept_states.hpp"

namespace polyglow {
namespace {

class KeptStatesTest : public testing::Test {
 protected:
  /// Returns a state that has 10 bytes of its own.
  KeptState at(std::uint64_t step) { return {.step = step, .blocks = {{&blocks_.emplace_back(), 10}}}; }

  static std::vector<std::uint64_t> steps_of(const KeptStates& kept) {
    std::vector<std::uint64_t> steps;
    for (const KeptState& state : kept.states()) steps.push_back(state.step);
    return steps;
  }

 private:
  std::deque<int> blocks_;
};

TEST_F(KeptStatesTest, StayWithinTheBudgetAndAreDensestNearThePresent) {
  KeptStates kept(125);
  for (std::uint64_t step = 0; step <= 1000; ++step) {
    kept.keep(at(step));
    ASSERT_LE(kept.bytes(), 125);
  }
  const std::vector<std::uint64_t> steps = steps_of(kept);
  ASSERT_EQ(steps.size(), 12);
  EXPECT_EQ(steps.front(), 0);
  EXPECT_EQ(steps.back(), 1000);
  EXPECT_GT(steps[1] - steps[0], 2 * (steps[10] - steps[9]));
  for (std::size_t k = 1; k < steps.size(); ++k) EXPECT_LT(steps[k] - steps[k - 1], 400);
  EXPECT_EQ(kept.start_for(steps[5] + 1).step, steps[5]);
}

TEST_F(KeptStatesTest, ABranchHidesTheFutureUntilItIsUndone) {
  KeptStates kept(1000);
  for (const std::uint64_t step : {0U, 10U, 20U, 30U}) kept.keep(at(step));
  kept.branch(at(15), at(15), false);
  kept.keep(at(17));
  kept.branch(at(18), at(18), true);
  EXPECT_THAT(steps_of(kept), testing::ElementsAre(0, 10, 15, 17, 18));
  EXPECT_TRUE(kept.start_for(15).pinned);
  EXPECT_EQ(kept.undoable(), 1);
  const KeptState before = kept.undo().value();
  EXPECT_EQ(before.step, 15);
  EXPECT_FALSE(before.pinned);
  EXPECT_THAT(steps_of(kept), testing::ElementsAre(0, 10, 15, 20, 30));
  EXPECT_FALSE(kept.undo());
}

TEST_F(KeptStatesTest, GiveUpUndoingAndThenTheStartBeforeAChangeThatStepsNeed) {
  KeptStates kept(30);
  kept.keep(at(0));
  for (const std::uint64_t step : {5U, 9U, 12U}) kept.branch(at(step), at(step), false);
  EXPECT_THAT(steps_of(kept), testing::ElementsAre(5, 9, 12));
  EXPECT_EQ(kept.undoable(), 0);
  KeptStates none(9);
  none.keep(at(0));
  EXPECT_TRUE(none.states().empty());
}

}  // namespace

}  // namespace polyglow
