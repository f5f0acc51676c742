#include "platform/subprocess.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <system_error>

namespace polyglow {
namespace {

constexpr double generous_seconds = 60;

TEST(Subprocess, PassesArgumentsAndVariablesUnchanged) {
  Subprocess child(
      {"sh", "-c", R"(printf '%s|' "$@" "$ADDED"; echo warning >&2; exit 3)", "sh", "a b", "", "$HOME µ\""},
      {{"ADDED", "x=y"}});
  const Subprocess::Ending ending = child.wait(generous_seconds).value();
  EXPECT_EQ(ending.status, 3);
  EXPECT_EQ(ending.signal, 0);
  EXPECT_EQ(child.out(), "a b||$HOME µ\"|x=y|");
  EXPECT_EQ(last_line(child.err()), "warning");
}

TEST(Subprocess, ThrowsForAProgramThatIsMissing) {
  EXPECT_THROW(Subprocess({"polyglow-has-no-such-program"}), std::system_error);
}

TEST(Subprocess, StopsWaitingInTimeAndReportsASignal) {
  Subprocess child({"sleep", "1000"});
  EXPECT_FALSE(child.wait(0));
  EXPECT_FALSE(child.wait(0.02));
  child.interrupt();
  EXPECT_EQ(child.wait(generous_seconds).value().signal, SIGTERM);
}

TEST(Subprocess, KillsItsChildAtTheEnd) {
  int id = 0;
  {
    Subprocess child({"sh", "-c", "echo $$; exec sleep 1000"});
    while (child.out().empty() && !child.wait(0.01)) {
    }
    id = std::stoi(child.out());
  }
  EXPECT_EQ(kill(id, 0), -1);
}

TEST(Subprocess, DeliversAllInputThoughAnotherChildStartsMeanwhile) {
  Subprocess child({"wc", "-c"}, {}, true);
  // If this one inherited the pipe, the first would never see the end of its input.
  const Subprocess other({"sleep", "1000"});
  const std::vector<std::uint8_t> bytes(3'000'000);
  for (std::span left(bytes); !left.empty();) left = left.subspan(child.feed(left, 0.1).value());
  child.end_feed();
  ASSERT_TRUE(child.wait(generous_seconds));
  EXPECT_EQ(child.out(), "3000000\n");
}

TEST(Subprocess, RaisesNoSignalIfItsChildStopsReading) {
  Subprocess child({"true"}, {}, true);
  ASSERT_TRUE(child.wait(generous_seconds));
  const std::vector<std::uint8_t> bytes(100);
  child.feed(bytes, generous_seconds);
  EXPECT_FALSE(child.feed(bytes, generous_seconds));
}

TEST(Subprocess, KeepsOnlyTheEndOfEndlessOutput) {
  Subprocess child({"sh", "-c", "head -c 9000000 /dev/zero; echo end"});
  ASSERT_TRUE(child.wait(generous_seconds));
  EXPECT_LT(child.out().size(), 5'000'000);
  EXPECT_TRUE(child.out().ends_with("end\n"));
}

}  // namespace
}  // namespace polyglow
