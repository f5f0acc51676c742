// Tests how the recovery store reuses and shares its host copies of the state.
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "app/engine/recovery/recovery_store.hpp"

namespace polyglow {
namespace {

class StoredCopies : public testing::Test {
 protected:
  StoredCopies() { restart(2); }

  void restart(std::size_t count) {
    const auto input = std::make_shared<const Snapshot>(Snapshot{Particles(count)});
    store.restart(input, HostState(input->particles, {}, {}), {}, {});
  }

  /// Stores a new copy, and returns the address of the state that holds it.
  const HostState* keep_next(std::uint64_t step) {
    const std::shared_ptr<HostState> state = store.take_spare();
    store.keep(state, {.time_step = static_cast<double>(step)}, {.clock = {.step = step}});
    return state.get();
  }

  RecoveryStore store;
};

TEST_F(StoredCopies, AlternateBetweenTwoStates) {
  const HostState* first = keep_next(1);
  EXPECT_NE(keep_next(2), first);
  EXPECT_EQ(keep_next(3), first);
}

TEST_F(StoredCopies, AreNeverReusedWhileTheyAreRead) {
  const Capture reading = store.copy();
  for (std::uint64_t step = 1; step < 5; ++step) EXPECT_NE(keep_next(step), reading.state().get());
}

TEST_F(StoredCopies, OfAnotherShapeAreNotReused) {
  std::optional<Capture> reading = store.copy();
  keep_next(1);
  restart(5);
  reading.reset();
  EXPECT_EQ(store.take_spare()->count(), 5);
}

TEST_F(StoredCopies, AreConsistentForAnotherThread) {
  const auto write_copy = [&](std::uint64_t step) {
    const std::shared_ptr<HostState> state = store.take_spare();
    *state->row(Column::smoothing, 0) = static_cast<std::byte>(step);
    store.keep(state, {.time_step = static_cast<double>(step)}, {.clock = {.step = step}});
  };
  std::atomic<bool> done = false;
  std::jthread reader([&] {
    do {
      const Capture copy = store.copy();
      EXPECT_EQ(copy.parameters().time_step, static_cast<double>(copy.clock().step));
      EXPECT_EQ(*copy.state()->row(Column::smoothing, 0), static_cast<std::byte>(copy.clock().step));
    } while (!done);
  });
  for (std::uint64_t step = 1; step < 5000; ++step) write_copy(step);
  done = true;
}

}  // namespace

}  // namespace polyglow
