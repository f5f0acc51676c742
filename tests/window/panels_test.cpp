// The GPU panel as a monitor, and the layout of the panels and dialogs.
#include <gmock/gmock.h>

#include <set>

#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

class PanelsWindow : public DrivenWindow {};

TEST_F(PanelsWindow, MonitorsEightGpusWithoutScrollingInASmallWindow) {
  Environment eight = disguised("twins", 8);
  eight["LD_LIBRARY_PATH"] = built("nvml");
  window_size = "1024x600";
  open({"--solver", "direct", "--shares", "1,1,1,1,1,1,1,1"}, eight);
  const Json now = await([](const Json& status) {
    const Json& monitor = status["monitor"];
    return monitor["timeline_rows"] == 8 && !monitor["devices"][7]["celsius"].is_null() &&
           monitor["devices"][7]["draw"] > 0;
  });
  EXPECT_EQ(now["tab_scrolls"], false);
  EXPECT_THAT(now["monitor"]["bottleneck"].get<std::string>(),
              testing::ContainsRegex("limits the speed.*Another"));
  std::set<double> temperatures;
  for (const Json& device : now["monitor"]["devices"]) {
    EXPECT_TRUE(now["controls"].contains("device " + device["device"].dump()));
    EXPECT_NEAR(device["count"].get<double>(), 375, 128);
    EXPECT_GT(device["device_bytes"], 0);
    EXPECT_EQ(device["watts"], 412.5);
    EXPECT_EQ(device["core_megahertz"], 1980);
    EXPECT_TRUE(device["memory_megahertz"].is_null());
    temperatures.insert(device["celsius"].get<double>());
  }
  EXPECT_EQ(temperatures.size(), 8);
  click("device 2 details");
  await([](const Json& status) { return status["controls"].contains("share 2"); });
}

TEST_F(PanelsWindow, ShowsWhoWaitsForASlowDevice) {
  open({"--devices", "all", "--shares", "1,1", "--solver", "direct"}, slow_layer("1 0.04"));
  const std::size_t slowed = slowed_device();
  const Json monitor = await([&](const Json& now) {
    return now["monitor"]["bottleneck"].get<std::string>().starts_with("Device " + std::to_string(slowed) +
                                                                       " limits");
  })["monitor"];
  EXPECT_GT(monitor["devices"][1 - slowed]["wait"], monitor["devices"][slowed]["wait"]);
}

TEST_F(PanelsWindow, AScreenshotCreditsOnlyTheDevicesThatWorked) {
  open({"--devices", "0,1", "--shares", "1,0", "--solver", "direct"}, twin_gpus());
  await([](const Json& now) { return now["controls"].contains("share 1") && now["tab_scrolls"] == false; });
  await([](const Json& now) { return now["pictures"] > 8 && now["steps"] > 2; });
  xdotool({"key", "F12"});
  const std::string caption = png_chunk(await_text("screenshot", ".png")["screenshot"], "Description");
  EXPECT_THAT(caption, testing::StartsWith("Worker 0, 100% of the particles: Twin GPU (device 0)"));
  EXPECT_THAT(caption, testing::HasSubstr("Driver: Portable Computing Language"));
  EXPECT_THAT(caption, testing::ContainsRegex("484 × 802 at [0-9.]+ frames/s"));
  EXPECT_THAT(caption, testing::Not(testing::HasSubstr("device 1")));
}

TEST_F(PanelsWindow, AFirstLaunchSaysThatKernelsAreBeingCompiled) {
  start(scene() + Arguments{"--paused"}, {{"XDG_CACHE_HOME", scratch / "cache"},
                                          {"POCL_CACHE_DIR", scratch / "cache"},
                                          {"CUDA_CACHE_DISABLE", "1"}});
  await([](const Json& now) { return !now["compiling_for"].get<std::string>().empty(); });
  await(
      [](const Json& now) { return now["pictures"] > 0 && now["compiling_for"].get<std::string>().empty(); });
}

TEST_F(PanelsWindow, ClipsNoControlWithLargeTextInASmallWindow) {
  std::filesystem::create_directories(scratch / "config/polyglow");
  std::ofstream(scratch / "config/polyglow/settings.json") << R"({"version": 1, "text_scale": 2})";
  window_size = "1024x600";
  open({"--paused", "--devices", "0,0"});
  act({"key", "k"});
  for (const std::string tab : {"gpus", "look", "physics", "scenes", "record"}) {
    click("tab " + tab);
    EXPECT_EQ(status()["clipped"], Json::array()) << tab;
  }
  for (const char* key : {"ctrl+s", "ctrl+o", "F1", "b"}) {
    act({"key", key});
    EXPECT_EQ(status()["clipped"], Json::array()) << key;
    act({"key", "Escape"});
  }
  click("menu file");
  act({"key", "Escape"});
  EXPECT_FALSE(status()["controls"].contains("quit"));
}

TEST_F(PanelsWindow, TheFileDialogFiltersAndMakesFolders) {
  std::filesystem::create_directory(scratch / "data");
  for (const std::string name : {"Ring.csv", "ring.toml", "disk.csv"})
    static_cast<void>(scratch.write("data/" + name, "x"));
  const auto listed = [&] {
    const Json controls = status()["controls"];
    std::string names;
    for (const char* name : {"disk.csv", "Ring.csv", "ring.toml"})
      names += controls.contains(std::string("file ") + name) ? name : "";
    return names;
  };
  open({"--paused"});
  choose_from_menu("file", "save");
  type(scratch / "data");
  EXPECT_EQ(listed(), "disk.csvRing.csvring.toml");
  fill("file filter", "rin");
  EXPECT_EQ(listed(), "Ring.csvring.toml");
  choose("file kind", "Tables-and-arrays");
  EXPECT_EQ(listed(), "Ring.csv");

  click("new folder");
  type("new run");
  type("first.csv");
  await_text("news", "Saved " + scratch / "data/new run/first.csv");
}

TEST_F(PanelsWindow, ADoubleClickOnAThumbnailStartsItsScene) {
  open({"--paused"});
  click("tab scenes");
  point_at("scene figure-eight");
  ASSERT_TRUE(eventually([&] {
    // Two clicks count as a double click only if the window draws a frame between them, soon enough.
    xdotool({"mousedown", "1", "sleep", "0.06", "mouseup", "1", "sleep", "0.06", "mousedown", "1", "sleep",
             "0.06", "mouseup", "1", "sleep", "0.5"});
    return status()["input"] == "figure-eight";
  }));
}

}  // namespace
}  // namespace polyglow
