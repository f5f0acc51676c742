// The real window, driven by real clicks and keys.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

class Window : public DrivenWindow {};

class WindowApi : public Window, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Api, WindowApi, testing::Values("glx", "egl"),
                         [](const testing::TestParamInfo<std::string>& api) { return api.param; });

TEST_P(WindowApi, ChangesWorkersSavesAScreenshotAndQuits) {
  const bool own_sharing = polyglow_json({"devices"})[0]["gl_sharing"];
  open({"--gl", GetParam(), "--devices", "0", "--output", scratch / "window.csv", "--json"},
       own_sharing ? Environment() : sharing_layer());
  await([](const Json& now) { return now["steps"] > 2; });

  click("device 0 more");
  click("device 0 more");
  click("apply");
  const Json three =
      await([](const Json& now) { return now["workers"].size() == 3 && now["deploying"] == false; });
  if (!own_sharing || GetParam() == "glx") {
    EXPECT_EQ(three["workers"][2]["interop"], "shared");
  }

  click("share 0", 60);
  await([](const Json& now) { return now["balanced"] == false && now["workers"][0]["count"] > 2000; });
  click("colour");
  await(
      [&](const Json& now) { return now["colouring"] == "worker" && now["picture_step"] > three["steps"]; });

  choose_from_menu("file", "screenshot");
  const Json saved = await([](const Json& now) { return !now["screenshot"].get<std::string>().empty(); });
  const Image shot = read_png(saved["screenshot"]);
  EXPECT_EQ(shot.width, saved["picture_size"][0]);
  const int picture_height = saved["picture_size"][1];
  const auto caption_start = shot.pixels.begin() + std::ptrdiff_t{3} * shot.width * picture_height;
  EXPECT_GT(part_above({.pixels = {shot.pixels.begin(), caption_start}}, 60), 0.005);
  EXPECT_GT(part_above({.pixels = {caption_start, shot.pixels.end()}}, 128), 0.01);
  xdotool({"key", "F12"});
  await([&](const Json& now) { return now["screenshot"] != saved["screenshot"]; });

  click_quit();
  const Json end = result();
  const Json batch = polyglow_json(
      Arguments{"run"} + scene() +
      Arguments{"--devices", "0", "--steps", end["steps"].dump(), "--output", scratch / "batch.csv"});
  EXPECT_EQ(end["energy_final"], batch["energy_final"]);
  EXPECT_TRUE(contents(scratch / "window.csv") == contents(scratch / "batch.csv"));
}

TEST_F(Window, PausesStepsResetsAndThenStopsRedrawing) {
  open({"--devices", "0,0", "--steps", "4", "--frame", scratch / "last.png", "--json"});
  await([](const Json& now) { return now["paused"] == true && now["picture_step"] == 4; });
  click("step");
  await([](const Json& now) { return now["picture_step"] == 5; });
  click("pause");
  await([](const Json& now) { return now["steps"] > 8; });
  xdotool({"key", "space"});
  await([](const Json& now) { return now["paused"] == true; });
  click("reset");
  await([](const Json& now) { return now["picture_step"] == 0 && now["time"] == 0; });

  // A whole second passes with no redraw.
  await([&](const Json& now) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return status()["redraws"] == now["redraws"];
  });
  xdotool({"key", "q"});
  EXPECT_EQ(result()["steps"], 0);
  EXPECT_GT(part_above(read_png(scratch / "last.png"), 60), 0.005);
}

TEST_F(Window, OrbitsPansZoomsAndResizes) {
  open({"--paused", "--json"});
  const Json first = status();
  const Json& home = first["camera"];
  drag("1");
  const Json orbited = await([&](const Json& now) { return now["camera"]["forward"] != home["forward"]; });
  EXPECT_EQ(orbited["camera"]["target"], home["target"]);
  drag("3");
  await([&](const Json& now) { return now["camera"]["target"] != home["target"]; });
  xdotool({"click", "4"});
  await([&](const Json& now) { return now["camera"]["distance"] < home["distance"]; });
  xdotool({"key", "f"});
  await([&](const Json& now) { return now["camera"] == home; });

  xdotool({"key", "Tab", "search", "--name", "Polyglow", "windowsize", "801", "603"});
  await([](const Json& now) { return now["picture_size"] == Json{801, 603}; });
  xdotool({"key", "q"});
  EXPECT_EQ(result()["steps"], 0);
}

TEST_F(Window, ShowsTheTreesErrorAndKeepsItsBitsAcrossWorkers) {
  const Arguments tree{"--solver", "tree", "--devices", "0"};
  open(tree + Arguments{"--json"});
  await([](const Json& now) {
    return now["force_error"] > 0 && now["force_error"] < 1e-3 && now["steps"] > 2;
  });
  click("device 0 more");
  click("apply");
  await([](const Json& now) { return now["workers"].size() == 2 && now["steps"] > 105; });
  xdotool({"key", "q"});
  const Json end = result();
  const Json batch =
      polyglow_json(Arguments{"run"} + scene() + tree + Arguments{"--steps", end["steps"].dump()});
  EXPECT_EQ(end["energy_final"], batch["energy_final"]);
}

TEST_F(Window, OpensADroppedFileAndGoesOnAfterABadOne) {
  open({"--devices", "0,0", "--checkpoint", scratch / "first", "--checkpoint-seconds", "0.1", "--json"});
  drop(scratch.write("bad one", "m,x,y,z\n1,2,oops,4\n"));
  const Json refused =
      await([](const Json& now) { return !now["opening_failure"].get<std::string>().empty(); });
  EXPECT_THAT(refused["opening_failure"].get<std::string>(), testing::HasSubstr("bad one: line 2"));
  await([&](const Json& now) {
    return now["steps"] > refused["steps"] && std::filesystem::exists(scratch / "first");
  });

  drop(scratch.write(
      "pair.toml",
      "[camera]\ndistance = 9\nfrom = [0, 0, 1]\n[[component]]\nmodel = 'sphere'\ncount = 77\ntype = 'gas'"));
  const Json opened = await([](const Json& now) { return now["count"] == 77 && now["pictures"] > 0; });
  EXPECT_EQ(opened["input"], "pair.toml");
  EXPECT_EQ(opened["workers"].size(), 2);
  EXPECT_EQ(opened["camera"]["distance"], 9);
  EXPECT_NEAR(opened["camera"]["forward"][2].get<double>(), -1, 1e-12);
  EXPECT_THAT(opened["notes"].dump(), testing::HasSubstr("collisionless"));
  xdotool({"key", "q"});
  const Json first = result();
  EXPECT_EQ(first["count"], 3000);
  EXPECT_EQ(polyglow_json({"info", scratch / "first"})["step"], first["steps"]);
}

TEST_F(Window, SaysWhyADeviceHasNoParticles) {
  open({"--devices", "all"}, slow_layer("1 0.04"));
  const std::size_t slowed = slowed_device();
  const Json now = await([&](const Json& status) {
    return status["workers"][slowed]["rest_reason"].get<std::string>().starts_with("steps took");
  });
  EXPECT_EQ(now["workers"][slowed]["count"], 0);
}

TEST_F(Window, GoesOnWithoutAFailedWorkerAndSaysSo) {
  open({"--devices", "0,0", "--json"}, fault_layer("commit 1 12 -5"));
  const Json now =
      await([](const Json& status) { return status["workers"].size() == 1 && status["picture_step"] > 14; });
  EXPECT_THAT(now["incidents"].dump(), testing::HasSubstr("CL_OUT_OF_RESOURCES"));
  xdotool({"key", "q"});
  const Json end = result();
  EXPECT_EQ(end["energy_final"], polyglow_json(Arguments{"run"} + scene() +
                                               Arguments{"--steps", end["steps"].dump()})["energy_final"]);
}

TEST_F(Window, QuitsThoughAWorkerHasHung) {
  open({"--devices", "0,0", "--hang-seconds", "100000", "--json"}, fault_layer("commit 1 30 hang"));
  ASSERT_TRUE(eventually([&] { return messages().find("(hanging)") != std::string::npos; }));
  click_quit();
  EXPECT_EQ(result()["incidents"].size(), 1);
}

TEST_F(Window, KeepsItsWorkersIfNewOnesCannotStart) {
  // Rusticl has no double precision.
  const Environment both{{"RUSTICL_ENABLE", "llvmpipe"}};
  const Json lacking = polyglow_json({"devices"}, both).back();
  ASSERT_EQ(lacking["fp64"], false);
  open({"--devices", "0", "--precision", "double", "--json"}, both);
  click("device " + lacking["index"].dump());
  click("apply");
  const Json refused = await([](const Json& now) { return !now["notice"].get<std::string>().empty(); });
  EXPECT_THAT(refused["notice"].get<std::string>(), testing::HasSubstr("no double precision"));
  await([&](const Json& now) { return now["picture_step"] > refused["steps"]; });
  xdotool({"key", "q"});
  EXPECT_EQ(result()["workers"].size(), 1);
}

TEST(Wayland, ShowsTheWindowWithNoXServer) {
  const Scratch scratch;
  // Debian's GLFW for Wayland is another package, which scripts/test unpacks beside the tests.
  const Environment environment{{"XDG_RUNTIME_DIR", scratch / ""},
                                {"WAYLAND_DISPLAY", "wayland-test"},
                                {"LD_LIBRARY_PATH", built("wayland")}};
  const Process compositor(
      {"weston", "--backend=headless-backend.so", "--no-config", "--socket=wayland-test"}, environment);
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch / "wayland-test"); }))
      << compositor.err();
  const Arguments scene{"collision", "--count", "3000", "--steps", "5", "--devices", "0,0"};
  Process window(
      Arguments{built("polyglow")} + scene +
          Arguments{"--status-file", scratch / "status", "--frame", scratch / "last.png", "--json"},
      environment);
  ASSERT_TRUE(eventually([&] {
    Json now = Json::parse(contents(scratch / "status"), nullptr, false);
    return now.is_object() && now["picture_step"] == 5;
  })) << window.err();
  window.signal(SIGTERM);
  const Exit exit = window.wait();
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(Json::parse(exit.out)["energy_final"], polyglow_json(Arguments{"run"} + scene)["energy_final"]);
  EXPECT_GT(part_above(read_png(scratch / "last.png"), 60), 0.005);
}

}  // namespace
}  // namespace polyglow
