// Rewinding, tagging, measuring and directing a video, in the window.
#include <gmock/gmock.h>

#include "app/engine/frames/camera/camera_path.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/file_fields.hpp"
#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

class ExploringWindow : public DrivenWindow {
 protected:
  /// Makes videos small, so that they are quick to record.
  void use_small_videos() {
    std::filesystem::create_directories(scratch / "config/polyglow");
    std::ofstream(scratch / "config/polyglow/settings.json")
        << R"({"version": 1, "video_width": 160, "video_height": 80})";
  }

  /// The middle of the picture, in a window of the usual size.
  static constexpr glm::ivec2 middle{658, 429};
};

TEST_F(ExploringWindow, RewindsByKeyAndByDragAndUndoesAChangeWithItsSteps) {
  open({"--steps", "40", "--solver", "direct"});
  const Json end = await([](const Json& now) { return now["paused"] == true && now["steps"] == 40; });
  act({"key", "Left"});
  await([](const Json& now) {
    return now["steps"] < 40 && now["picture_step"] == now["steps"] && now["rewind"]["end"] == 40;
  });
  drag_by(place_of("timeline") + glm::ivec2(150, 0), {-150, 0});
  await([](const Json& now) { return now["picture_step"] == 20; });
  click("tab physics");
  fill("softening", "0.5");
  await([](const Json& now) { return now["softening"] == 0.5 && now["rewind"]["end"] == 20; });
  act({"key", "Right", "key", "s"});
  await([](const Json& now) { return now["steps"] == 22; });
  act({"key", "ctrl+z"});
  await([&](const Json& now) {
    return now["steps"] == 20 && now["softening"] == end["softening"] && now["rewind"]["end"] == 40;
  });
  // Quitting keeps the furthest state, and not the one on show.
  click_quit();
  EXPECT_EQ(ending().status, 0);
  polyglow_json(Arguments{"run"} + scene() +
                Arguments{"--steps", "40", "--solver", "direct", "--output", scratch / "plain.hdf5"});
  const std::filesystem::path kept = *std::filesystem::directory_iterator(scratch / "state/polyglow/kept");
  EXPECT_TRUE(read_snapshot(kept).snapshot.particles ==
              read_snapshot(scratch / "plain.hdf5").snapshot.particles);
}

TEST_F(ExploringWindow, ASnapshotWaitsAndIsSelectedColouredAndExportedWithItsFields) {
  std::string table = "mass,x,y,z,heat\n";
  for (int row = 0; row < 400; ++row)
    table += fmt::format("1,{},{},0,{}\n", row % 20 - 9.5, (row - row % 20) / 20.0 - 9.5, row);
  static_cast<void>(scratch.write("sheet.csv", table));
  launch({scratch.write(
              "view.toml",
              "input = 'sheet.csv'\ncamera = { target = [0, 0, 0], from = [0, 0, 1], distance = 64.16 }"),
          "--softening", "1"});
  EXPECT_TRUE(status()["paused"] == true && status()["steps"] == 0);
  // A unit of length covers 20 pixels.
  act({"key", "x"});
  drag_by(middle, {100, -60});
  await([](const Json& now) { return now["tags"] == Json{15}; });
  click("tab explore");
  click("sphere");
  drag_by(middle, {36, 0});
  await([](const Json& now) { return now["tags"] == Json{15, 12}; });
  click("remove tag 2");
  choose("rest", "hidden");
  choose("select by", "field");
  fill("select range 0", "220");
  click("tag range");
  await([](const Json& now) { return now["tags"] == Json{15, 10}; });
  click("show tag 1");
  click("export tagged");
  type(scratch / "tagged.csv");
  await_text("news", "Saved 10 particles");
  const Snapshot tagged = read_snapshot(scratch / "tagged.csv").snapshot;
  EXPECT_EQ(tagged.particles.front().position, glm::dvec3(0.5, 1.5, 0));
  EXPECT_EQ(tagged.file_fields->all().all().at("heat").reals.front(), 230);

  click("clip");
  click("tab look");
  choose("colour by", "field");
  await([](const Json& now) {
    return now["colouring"] == "field" && now["colour_range"].is_array() && now["colour_range"][1] > 390;
  });
  save("scene", "again.toml");
  const Look look = read_scene(scratch / "again.toml").scene.setting.view_settings.look;
  EXPECT_EQ(look.field, "heat");
  EXPECT_EQ(look.slab, 4);
}

TEST_F(ExploringWindow, NamesTheEarthAndGivesItsOrbit) {
  std::string text = built_in_scene("solar-system").value().source.text;
  text.replace(text.find("target"), text.find("\n\n[[component]]") - text.find("target"),
               "target = [-0.184, 0.964, 0]\ndistance = 3");
  launch({scratch.write("planets.toml", text), "--paused"});
  xdotool({"mousemove", std::to_string(middle.x), std::to_string(middle.y), "click", "1"});
  const Json earth = await([](const Json& now) { return !now["picked"].is_null(); })["picked"];
  EXPECT_EQ(earth["name"], "Earth");
  EXPECT_NEAR(earth["orbit"]["eccentricity"], 0.01671123, 1e-7);
  EXPECT_NEAR(earth["orbit"]["period"], 1, 1e-4);
}

TEST_F(ExploringWindow, SavesTheProfilesOfAnalyse) {
  const Arguments sphere{"plummer", "--count", "2000"};
  launch(sphere + Arguments{"--paused"});
  click("tab explore");
  click("measure profiles");
  click("save profiles");
  await_text("news", "beside it");
  const Json profile = polyglow_json(Arguments{"analyse"} + sphere)["components"][0]["profile"];
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(scratch / "shots")) {
    if (path.extension() == ".png") {
      EXPECT_GT(part_above(read_png(path), 150), 0.002);
    } else {
      EXPECT_THAT(contents(path),
                  testing::HasSubstr(fmt::format(",{},{},", profile["density"][3].get<double>(),
                                                 profile["enclosed_mass"][3].get<double>())));
    }
  }
}

TEST_F(ExploringWindow, ScrubsAVideoRecordsItBackwardsAndRecordsATurntable) {
  use_small_videos();
  open({"--steps", "12", "--solver", "direct"});
  await([](const Json& now) { return now["paused"] == true && now["steps"] == 12; });
  click("tab record");
  click("frame guide");
  await([](const Json& now) { return now["picture_size"] == Json{484, 242}; });
  // A zoom stops the camera from framing the particles by itself.
  act({"mousemove", std::to_string(middle.x), std::to_string(middle.y), "click", "4"});
  act({"key", "k"});
  const double distance = status()["camera"]["distance"];
  click("see path");
  await([&](const Json& now) { return now["camera"]["distance"] > distance; });
  choose("video format", "numbered-PNGs");
  fill("frames", "5");
  fill("steps per frame", "-3");
  click("scrub");
  await([&](const Json& now) { return now["picture_step"] == 6 && now["camera"]["distance"] == distance; });
  click("record");
  await_text("news", "Saved 5 frames");
  EXPECT_EQ(status()["steps"], 0);
  const auto frame = [&](int number) {
    return read_png(std::filesystem::directory_iterator(scratch / "shots")->path() /
                    fmt::format("frame_{:06}.png", number));
  };
  const Image first_step = frame(4);
  EXPECT_GT(largest_difference(frame(0), first_step), 20);
  std::filesystem::remove_all(scratch / "shots");

  fill("frames", "4");
  click("turntable");
  await_text("news", "Saved 4 frames");
  EXPECT_EQ(status()["steps"], 0);
  EXPECT_LE(largest_difference(frame(0), first_step), 1);
  EXPECT_GT(largest_difference(frame(0), frame(1)), 50);
}

TEST(Turntable, GoesRoundTheSystemsAxisAtASteadyRate) {
  const Camera camera{{1, 2, 3}, 5, orientation_from({0, -0.6, 0.8}, {0, 0, 1})};
  const std::vector<Keyframe> path = turntable_path(camera, {0, 0, -1}, 4, 2);
  EXPECT_LT(glm::distance(camera_on_path(path, 0).eye(), camera.eye()), 1e-12);
  EXPECT_LT(glm::distance(camera_on_path(path, 0.5).eye(), {4, 2, 7}), 1e-12);
  EXPECT_LT(glm::distance(camera_on_path(path, 1.5).eye(), {-2, 2, 7}), 1e-12);
}

}  // namespace

}  // namespace polyglow
