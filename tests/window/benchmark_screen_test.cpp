// The benchmark in the window: watching it, and its results.
#include <gmock/gmock.h>

#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

class BenchmarkWindow : public DrivenWindow {
 protected:
  Json await_screen(const std::function<bool(const Json&)>& condition) {
    return await([&](const Json& now) { return condition(now["benchmark_screen"]); })["benchmark_screen"];
  }
  Json await_page(const std::string& page) {
    return await_screen([&](const Json& screen) { return screen["page"] == page; });
  }
  /// Signals the benchmark's process, which alone has this test's folder as its output.
  void signal_benchmark(const std::string& signal) {
    ASSERT_EQ(Process({"pkill", "-" + signal, "-f", "--", "--output=" + scratch / "shots"}).wait().status, 0);
  }
};

TEST_F(BenchmarkWindow, ShowsEachCaseAndEndsOnResultsThatLastAndCanBeCompared) {
  std::filesystem::permissions(scratch.write("xdg-open", "#!/bin/sh\nprintf %s \"$1\" >\"$0.out\"\n"),
                               std::filesystem::perms::owner_all);
  screenshot_folder = "shots & $(more)";
  open({}, {{"PATH", scratch / ":" + std::getenv("PATH")}});
  click("quick benchmark");
  await([](const Json& now) {
    const Json& screen = now["benchmark_screen"];
    return now["paused"] == true && screen["pictures"] > 1 && !screen["rates"].empty();
  });
  await([](const Json& now) {
    return now["benchmark"].dump().find("] buffer-") != std::string::npos ||
           now["benchmark_screen"]["page"] == "results";
  });
  const std::string text = await_page("results")["results"];
  const std::filesystem::path folder = *std::filesystem::directory_iterator(scratch / screenshot_folder);
  EXPECT_EQ(text, png_chunk(folder / "summary.png", "Description"));
  EXPECT_THAT(text, testing::HasSubstr("Quick score, version 1"));
  EXPECT_FALSE(std::filesystem::exists(folder / ".picture"));

  click("copy");
  EXPECT_EQ(clipboard(), text);
  click("open folder");
  EXPECT_TRUE(eventually([&] { return contents(scratch / "xdg-open.out") == folder; }));
  scroll_to("card summary.png");
  click("card summary.png");
  await_page("card");
  click("close card");
  click("compare references 0");
  EXPECT_THAT(await_page("comparison")["results"].get<std::string>(),
              testing::ContainsRegex("- A: NVIDIA H200.*- Scores: A 5,"));
  click("close results");
  await([](const Json& now) { return now["paused"] == false; });

  // A window that was started elsewhere still has it in its history.
  screenshot_folder = "shots";
  open({"--paused"});
  xdotool({"key", "b"});
  EXPECT_EQ(await_page("results")["results"], text);
  act({"key", "F12"});
  EXPECT_EQ(read_png(await_text("screenshot", ".png")["screenshot"].get<std::string>()).width, 900);
  click("close results");
  drop(POLYGLOW_FIXTURES "/bench-summary-v1.png");
  EXPECT_THAT(await_page("comparison")["results"].get<std::string>(), testing::HasSubstr("- A: NVIDIA H100"));
  drop(POLYGLOW_FIXTURES "/pair.txt");
  await_screen([](const Json& screen) {
    return screen["notice"].dump().find("cannot be compared") != std::string::npos;
  });
  act({"key", "Escape"});
  click("forget");
  act({"key", "Escape"});
  await_page("");
  EXPECT_EQ(status()["paused"], true);
  act({"key", "b"});
  EXPECT_EQ(await_page("results")["results"], "");
  EXPECT_TRUE(std::filesystem::exists(folder / "results.json"));
}

TEST_F(BenchmarkWindow, DrawsNothingWhileARepeatIsTimedAndOutlivesACrash) {
  open({"--json"});
  choose_from_menu("benchmark", "benchmark results");
  choose("sustain length", "10-minutes");
  click("sustain");
  await_screen([](const Json& screen) { return screen["pictures"] > 0 && screen["timing"] == true; });
  ASSERT_TRUE(eventually([&] {
    signal_benchmark("STOP");
    // A message that was already on its way is drawn meanwhile.
    act({"mousemove", "400", "300"});
    act({"mousemove", "500", "300"});
    if (status()["benchmark_screen"]["timing"] == true) return true;
    signal_benchmark("CONT");
    return false;
  }));
  const Json before = status();
  act({"mousemove", "600", "400"});
  EXPECT_EQ(status()["swaps"], before["swaps"]);
  EXPECT_EQ(status()["pictures"], before["pictures"]);

  signal_benchmark("KILL");
  EXPECT_THAT(await_page("results")["notice"].get<std::string>(),
              testing::HasSubstr("crashed with signal 9"));
  click("close results");
  await([&](const Json& now) { return now["picture_step"] > before["steps"]; });
  xdotool({"key", "q"});
  EXPECT_GT(result()["steps"], before["steps"]);
}

TEST_F(BenchmarkWindow, CancelKeepsTheCasesSoFarAndGivesNoScore) {
  open({"--paused"});
  click("full benchmark");
  await_text("benchmark", "] direct-16k");
  click("stop benchmark");
  const Json screen = await_page("results");
  EXPECT_EQ(screen["notice"], "The benchmark was cancelled.");
  EXPECT_THAT(screen["results"].get<std::string>(),
              testing::HasSubstr("No score\nThe benchmark was not finished.\n- direct-16k: "));
}

}  // namespace
}  // namespace polyglow
