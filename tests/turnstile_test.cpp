#include "app/engine/turnstile.hpp"

#include <gtest/gtest.h>

#include <optional>

namespace polyglow {
namespace {

TEST(Turnstile, AWaiterKeepsWorkingUntilItsTurn) {
  Turnstile turnstile;
  std::optional<Turnstile::Turn> holder(std::in_place, turnstile, [] {});
  int calls = 0;
  const Turnstile::Turn next(turnstile, [&] {
    if (++calls == 3) holder.reset();
  });
  EXPECT_EQ(calls, 3);
}

TEST(Turnstile, AWaiterThatFailsGivesUpItsPlace) {
  Turnstile turnstile;
  const auto fail = [] { throw std::runtime_error("had to wait"); };
  std::optional<Turnstile::Turn> holder(std::in_place, turnstile, fail);
  EXPECT_THROW(Turnstile::Turn(turnstile, fail), std::runtime_error);
  holder.reset();
  EXPECT_NO_THROW(Turnstile::Turn(turnstile, fail));
}

}  // namespace
}  // namespace polyglow
