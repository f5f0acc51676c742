// Working in the window: its panels, files, playback and recording.
#include <gmock/gmock.h>

#include "app/io/scene/scene_file.hpp"
#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

class ViewerWindow : public DrivenWindow {
 protected:
  /// Clicks that many pixels to the right of the picture's centre.
  void click_picture(int rightwards, int times = 1) {
    const int centre = 900 - status()["picture_size"][0].get<int>() / 2;
    xdotool({"mousemove", std::to_string(centre + rightwards),
             std::to_string(28 + status()["picture_size"][1].get<int>() / 2), "click", "--repeat",
             std::to_string(times), "--delay", "20", "1"});
  }
};

TEST_F(ViewerWindow, PicksFollowsRecentresAndTurns) {
  launch({"figure-eight", "--paused"});
  const Json first = status();
  const double pixels = first["picture_size"][1].get<double>() * 1.6 / 3.6;
  click_picture(0);
  await([](const Json& now) { return !now["picked"].is_null() && now["picked"]["id"] == 2; });
  click("follow");
  xdotool({"key", "space"});
  const Json followed = await([](const Json& now) { return now["picture_step"] > 20; });
  EXPECT_EQ(followed["camera"]["target"], followed["picked"]["position"]);
  xdotool({"key", "space", "key", "Escape", "key", "r", "key", "Home"});
  await([&](const Json& now) {
    return now["picked"].is_null() && now["picture_step"] == 0 && now["camera"] == first["camera"];
  });

  click_picture(static_cast<int>(0.25 * pixels), 2);
  await([](const Json& now) { return std::abs(now["camera"]["target"][0].get<double>() - 0.25) < 0.003; });
  choose_from_menu("view", "edge-on");
  await([](const Json& now) { return std::abs(now["camera"]["forward"][2].get<double>()) < 1e-3; });
  choose_from_menu("view", "face-on");
  await([](const Json& now) { return std::abs(now["camera"]["forward"][2].get<double>()) > 0.9999; });
  xdotool({"key", "F1"});
  click("close help");
}

TEST_F(ViewerWindow, ShowsTheWholeOfAMessageThatComesWhileItIsIdle) {
  launch({"figure-eight", "--paused"});
  // The table is so long that the error comes well after the frames that follow the drop.
  std::string table = "m,x,y,z\n";
  for (int row = 0; row < 3'000'000; ++row) table += "1,2,3,4\n";
  drop(scratch.write("long.csv", table + "1,2,oops,4\n"));
  await_text("opening_failure", "line 3000002");
  await([](const Json& now) { return now["controls"].contains("dismiss"); });
}

TEST_F(ViewerWindow, SaysWhatItChoseAndWarnsOfAStepThatIsTooLong) {
  const std::string comet = POLYGLOW_FIXTURES "/defaults/comet.csv";
  launch({comet, "--dt", "0.05", "--steps", "1000000"});
  await([](const Json& now) { return !now["warnings"].empty(); });
  click("tab physics");
  click("fold steps");
  click("choose automatically");
  const Json chosen = await([](const Json& now) { return now["integrator"] == "hermite"; });
  EXPECT_THAT(chosen["choices"].dump(), testing::HasSubstr("Hermite: "));
  EXPECT_TRUE(chosen["warnings"].empty());
}

TEST_F(ViewerWindow, ChangesThePhysicsLiveAndSavesEachKindOfFile) {
  open({"--steps", "3", "--solver", "direct"});
  await([](const Json& now) { return now["paused"] == true; });
  click("tab physics");
  fill("dt", "-1");
  await_text("trouble", "above 0");
  fill("softening", "0.5");
  await([](const Json& now) { return now["softening"] == 0.5 && now["deploying"] == false; });
  choose("solver", "tree");
  await([](const Json& now) {
    return now["solver"] == "tree" && now["softening"] == 0.5 && now["deploying"] == false &&
           now["trouble"].get<std::string>().empty();
  });
  click("step");
  await([](const Json& now) { return now["steps"] == 4 && now["plotted"] == 2; });
  click("tab look");
  click("show halo 1");
  xdotool({"key", "k"});

  save("checkpoint", "kept.hdf5");
  save("scene", "view.toml");
  save("projected density", "map.npy");
  const Json resumed = polyglow_json({"run", scratch / "kept.hdf5", "--steps", "0"});
  EXPECT_EQ(resumed["last_step"], 4);
  EXPECT_EQ(resumed["softening"], 0.5);
  const Scene scene = read_scene(scratch / "view.toml").scene;
  EXPECT_EQ(scene.count, 3000);
  EXPECT_TRUE(scene.setting.view_settings.look.of(1).hidden);
  EXPECT_EQ(scene.setting.view_settings.path.size(), 1);

  const std::string old = scratch.write("old.csv", "precious");
  choose_from_menu("file", "save");
  type(old);
  EXPECT_EQ(contents(old), "precious");
  click("accept");
  await_text("news", "Saved " + old);
  EXPECT_EQ(polyglow_json({"info", old})["count"], 3000);
}

TEST_F(ViewerWindow, OpensScenesFilesAndFoldersAndRemembersThem) {
  std::filesystem::create_directory(scratch / "run");
  polyglow_json({"run", "plummer", "--count", "300", "--steps", "4", "--dt", "0.25", "--series",
                 scratch / "run/s.hdf5", "--series-steps", "2"});
  open({"--paused"});
  click("tab scenes");
  click("scene cold-collapse");
  fill("count", "1234");
  click("start scene");
  await([](const Json& now) {
    return now["input"] == "cold-collapse" && now["count"] == 1234 && now["pictures"] > 0;
  });

  xdotool({"key", "space", "key", "ctrl+o"});
  await([](const Json& now) { return now["controls"].contains("play folder"); });
  type(scratch / "run");
  click("play folder");
  await([](const Json& now) {
    return now["snapshots"] == 3 && now["paused"] == true && now["picture_time"] == 1;
  });
  click("timeline", -220);
  await([](const Json& now) { return now["picture_time"] > 0.1 && now["picture_time"] < 0.4; });
  click("next");
  await([](const Json& now) { return now["picture_time"] == 0.5; });
  click("tab gpus");
  click("device 0 more");
  click("apply");
  await([](const Json& now) { return now["workers"].size() == 2; });

  open({"--paused"});
  EXPECT_EQ(status()["workers"].size(), 2);
  click("tab scenes");
  click("recent 0");
  await([](const Json& now) { return now["snapshots"] == 3; });
}

TEST_F(ViewerWindow, ShowsACosmologicalSnapshotStandingStill) {
  launch({POLYGLOW_FIXTURES "/files/gadget4_max_physical.hdf5"});
  const Json still = await([](const Json& now) { return now["paused"] == true; });
  EXPECT_EQ(still["snapshots"], 1);
  EXPECT_EQ(still["picture_time"], 1);
}

TEST_F(ViewerWindow, StartsWithDamagedSettingsOrAMissingGpu) {
  std::filesystem::create_directories(scratch / "config/polyglow");
  for (const auto& [text, expected] :
       {std::pair<std::string, std::string>{"{\"vers", "damaged"},
        {contents(POLYGLOW_FIXTURES "/settings-v1.json"), "not found now: A GPU"}}) {
    std::ofstream(scratch / "config/polyglow/settings.json") << text;
    open({"--paused"});
    EXPECT_EQ(await_text("trouble", expected)["workers"].size(), 1);
  }
  // Those settings scale the text by 1.5, which widens the panels.
  EXPECT_EQ(status()["picture_size"][0], 342);
}

TEST_F(ViewerWindow, GoesBackToTheLastRunIfTheNextCannotStart) {
  // Rusticl has no double precision.
  const Environment both{{"RUSTICL_ENABLE", "llvmpipe"}};
  open({"--devices", polyglow_json({"devices"}, both).back()["index"].dump(), "--steps", "2"}, both);
  await([](const Json& now) { return now["paused"] == true; });
  drop(scratch.write("fine.toml", "[solver]\nprecision = 'double'\n[[component]]\nmodel = 'point'"));
  await_text("trouble", "no double precision");
  await([](const Json& now) { return now["count"] == 3000 && now["picture_step"] == 2; });
}

TEST_F(ViewerWindow, RecordsWhatTheCommandRecordsAndSavesStills) {
  const std::string scene =
      scratch.write("a.toml",
                    "count = 900\n[[component]]\nmodel = 'galaxy'\n[[keyframe]]\nseconds = 0\ndistance = 20\n"
                    "[[keyframe]]\nseconds = 0.1\nfrom = [1, 0, 1]");
  std::filesystem::create_directories(scratch / "config/polyglow");
  std::ofstream(scratch / "config/polyglow/settings.json")
      << R"({"version": 1, "video_width": 200, "video_height": 120, "still_width": 1500, "still_height": 1000})";
  launch({scene, "--paused"});
  click("tab record");
  choose("video format", "numbered-PNGs");
  fill("steps per frame", "0.5");
  click("record");
  await_text("news", "Saved 4 frames");
  const std::filesystem::path folder = *std::filesystem::directory_iterator(scratch / "shots");
  const double step = status()["dt"];
  polyglow_json({"record", scene, "--size", "200x120", "--until", Json(1.5 * step).dump(), "--output",
                 scratch / "frames"});
  for (const std::string name : {"frame_000001.png", "frame_000003.png"})
    EXPECT_LE(largest_difference(read_png(folder / name), read_png(scratch / ("frames/" + name))), 1) << name;

  const auto corner_of_still = [&] {
    const Json before = status()["screenshot"];
    click("still");
    const Image still =
        read_png(await([&](const Json& now) { return now["screenshot"] != before; })["screenshot"]);
    EXPECT_EQ(still.width * still.height, 1500 * 1000);
    return still.pixels[2];
  };
  EXPECT_LT(corner_of_still(), 10);
  choose("still with", "the-panels");
  EXPECT_NEAR(corner_of_still(), 35, 1);
}

TEST_F(ViewerWindow, ResizesMinimisesAndClosesDuringALongStep) {
  start_window_manager();
  const Json device = polyglow_json({"devices"})[0];
  launch({"plummer", "--solver", "direct", "--count", device["type"] == "cpu" ? "2e6" : "3e7", "--devices",
          "0"});
  const auto manage = [&](const Arguments& action) {
    xdotool(Arguments{"search", "--name", "Polyglow"} + action);
  };
  manage({"windowsize", "%1", "840", "500"});
  await([](const Json& now) { return now["picture_size"] == Json{424, 402}; });
  manage({"windowminimize"});
  await([](const Json& now) { return now["minimised"] == true; });
  manage({"windowactivate"});
  await([](const Json& now) { return now["minimised"] == false; });
  xdotool({"key", "F11"});
  await([](const Json& now) { return now["full_screen"] == true && now["picture_size"][1] > 900; });
  xdotool({"key", "F11"});
  await([](const Json& now) { return now["picture_size"] == Json{424, 402}; });

  if (device["type"] == "cpu") {
    ASSERT_TRUE(eventually([&] {
      // It zooms in and out again, since a close view of a few particles would need no draft.
      manage({"mousemove", "--window", "%1", "600", "200"});
      xdotool(
          {"click", "--repeat", "2", "--delay", "40", "4", "click", "--repeat", "2", "--delay", "40", "5"});
      return status()["subset"] < 1;
    }));
    await([](const Json& now) { return now["subset"] == 1; });
  }
  EXPECT_EQ(status()["steps"], 0);
  xdotool({"key", "alt+F4"});
  EXPECT_EQ(ending().status, 0);
}

}  // namespace
}  // namespace polyglow
