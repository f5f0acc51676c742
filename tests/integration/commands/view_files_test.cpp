// Tests saved scenes and their views, folders of snapshots, legends, and the window's stored settings.
#include <gmock/gmock.h>

#include "app/engine/frames/camera/camera_path.hpp"
#include "app/engine/frames/camera/facing.hpp"
#include "app/io/formats/series.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/media/legend.hpp"
#include "app/io/scene/scene_writer.hpp"
#include "app/ui/files/remembered_devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace polyglow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

ViewSettings rich_view_settings() {
  return {.target = {{1, 2, 0.1}},
          .from = {{0, -1, 0}},
          .distance = 7.5,
          .exposure = -0.5,
          .colouring = Colouring::speed,
          .look = {ColourMap::magma, {{0, 2.5}}, 0.5, 2, 0, false, {{7, {true, {1, 0, 0}, 3}}}},
          .path = {{0, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}, 3}, {2.5, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, 30}}};
}

TEST(SavedScene, KeepsItsViewPathAndFilesInAnotherFolder) {
  const Scratch scratch;
  const std::string table = scratch.write("a \"b\".csv", "m,x,y,z\n1,0,0,0\n2,1,0,0\n");
  const std::string first =
      scratch.write("first.toml",
                    "count = 50\n[[component]]\nfile = 'a \"b\".csv'\n[[component]]\nmodel = 'plummer'\nmass "
                    "= 0.1\nrotation = {axis = [1, 0, 0], degrees = 3}");
  std::filesystem::create_directory(scratch / "deeper");
  const std::string second = scratch / "deeper/second.toml";
  write_scene(second, read_scene(first).source, rich_view_settings(),
              Parameters{.gravitational_constant = 3, .softening = 0.25, .time_step = 0.1});
  const Scene scene = read_scene(second).scene;
  EXPECT_EQ(scene.setting.view_settings, rich_view_settings());
  EXPECT_EQ(scene.preferences.time_step, 0.1);
  EXPECT_EQ(polyglow_json({"run", second, "--steps", "0"})["G"], 3);
  EXPECT_EQ(build_scene(scene).particles, build_scene(read_scene(first).scene).particles);

  write_scene(second, scene_around(std::vector<std::filesystem::path>{table}, ""), rich_view_settings(), {});
  EXPECT_THAT(contents(second), HasSubstr("../a "));
  EXPECT_EQ(run_polyglow({"run", second, "--steps", "1", "--checkpoint", scratch / "kept"}).status, 0);
  EXPECT_EQ(read_snapshot(scratch / "kept").snapshot.view_settings, rich_view_settings());
}

TEST(SavedScene, NamesTheLineOfABadView) {
  const auto error_for = [](const std::string& text) {
    return complaint([&] { parse_scene({"input = 'x'\n" + text, ""}); });
  };
  EXPECT_THAT(error_for("[look]\ncolour_by = 'mass'\nlow = 0\nhigh = 1"),
              HasSubstr("line 4: give both low and high"));
  EXPECT_THAT(error_for("[look]\ntrails = 1"), HasSubstr("line 3: trails must be true or false"));
  EXPECT_THAT(error_for("[[keyframe]]\nseconds = 1"), HasSubstr("needs a distance"));
  EXPECT_THAT(error_for("[[keyframe]]\nseconds = 1\ndistance = 1\n[[keyframe]]\nseconds = 1"),
              HasSubstr("line 6: each keyframe needs seconds, later"));
  EXPECT_THAT(error_for("[[component]]\nmodel = 'point'"), HasSubstr("remove component or input"));
}

TEST(CameraPath, PassesItsKeyframesSmoothlyAndHoldsOnARepeatedOne) {
  std::vector<Keyframe> path = rich_view_settings().path;
  path.push_back({3, {4, 0, 0}, {-1, 0, 0}, {0, 0, 1}, 40});
  path.push_back(path.back());
  path.back().seconds = 5;
  for (const Keyframe& key : path) {
    const Camera camera = camera_on_path(path, key.seconds);
    EXPECT_LT(glm::distance(camera.eye(), key.target + key.distance * key.from), 1e-9);
    const auto eye = [&](double later) { return camera_on_path(path, key.seconds + later).eye(); };
    EXPECT_LT(glm::length(eye(1e-5) - 2.0 * eye(0) + eye(-1e-5)) / 1e-5, 0.1)
        << "its speed jumps at " << key.seconds;
  }
  EXPECT_LT(glm::distance(camera_on_path(path, 4).eye(), camera_on_path(path, 3).eye()), 1e-9);
  EXPECT_NEAR(camera_on_path(std::span(path).first(2), 1.25).distance, std::sqrt(90), 1e-9);
}

TEST(Facing, FindsATiltedDisksAxisAndSense) {
  Scene scene = built_in_scene("galaxy")->scene;
  scene.count = 4000;
  scene.parts[0].rotation = glm::mat3_cast(glm::angleAxis(2.2, glm::normalize(glm::dvec3(1, 2, 0))));
  Particles disk = build_scene(scene).particles;
  std::erase_if(disk, [](const Particle& particle) { return particle.component.type == ParticleType::halo; });
  const glm::dvec3 axis = scene.parts[0].rotation[2];
  EXPECT_GT(glm::dot(-Camera{.orientation = facing(disk)}.forward(), axis), 0.999);
  EXPECT_GT(glm::dot(Camera{.orientation = edge_on(facing(disk))}.up(), axis), 0.999);
  EXPECT_NEAR(glm::length(facing({{.mass = 1}})), 1, 1e-9);
}

TEST(SnapshotFolder, GivesTheLargestSetInOrderAndEachSnapshotOnce) {
  const auto listed = [](std::initializer_list<std::string> names) {
    const Scratch scratch;
    for (const std::string& name : names) {
      std::filesystem::create_directories(std::filesystem::path(scratch / name).parent_path());
      std::ofstream(scratch / name) << "x";
    }
    std::vector<std::string> found;
    for (const std::filesystem::path& path : snapshots_in(scratch / "")) found.push_back(path.filename());
    return found;
  };
  EXPECT_THAT(listed({"s_10.csv", "s_9.csv", "log.csv", "f1.png", "f2.png", "f3.png", ".s_1.csv"}),
              ElementsAre("s_9.csv", "s_10.csv"));
  EXPECT_THAT(listed({"s_1.0.hdf5", "s_1.1.hdf5", "s_0.0.hdf5", "s_0.1.hdf5"}),
              ElementsAre("s_0.0.hdf5", "s_1.0.hdf5"));
  EXPECT_THAT(listed({"dir_1/s_1.0", "dir_1/s_1.1", "dir_0/s_0.0", "dir_0/s_0.1", "notes"}),
              ElementsAre("s_0.0", "s_1.0"));
  EXPECT_THAT(listed({"t0.5.hdf5", "t0.25.hdf5", "t0.0.hdf5"}),
              ElementsAre("t0.0.hdf5", "t0.25.hdf5", "t0.5.hdf5"));
  EXPECT_THAT(complaint([&] { listed({"a.png"}); }), HasSubstr("holds no snapshots"));
}

TEST(ReadingProgress, RisesToTheEndInEachFormatAndCanGiveUp) {
  const Scratch scratch;
  const Snapshot sphere = make_scene("plummer", 20000, 1).value();
  for (const char* name : {"a.csv", "a.hdf5", "a.npy", "a.tipsy", "a.gadget"}) {
    SnapshotOutput(scratch / name, {}).write(sphere);
    std::vector<double> parts;
    read_snapshot(scratch / name, {.on_progress = [&](double part) { parts.push_back(part); }});
    EXPECT_TRUE(std::ranges::is_sorted(parts) && parts.at(parts.size() - 1) > 0.9) << name;
    EXPECT_THROW(read_snapshot(scratch / name, {.on_progress = [](double) { throw std::range_error(""); }}),
                 std::range_error);
  }
}

TEST(Legend, IsInPhysicalUnitsAndTrueToScale) {
  const std::vector<LegendItem> marks = legend_items(
      {{gadget_units}, 0.5, 100, Colouring::projected_density, {.range = {{1e-5, 1e-1}}}}, {1000, 500}, 16);
  std::vector<std::string> words;
  for (const LegendItem& mark : marks) {
    if (!mark.words.empty()) words.push_back(mark.words);
  }
  EXPECT_THAT(words, ElementsAre("t = 0.4889 Gyr", "20 kpc", "projected density, Msun/kpc²", "1e6", "1e7",
                                 "1e8", "1e9"));
  EXPECT_NEAR(marks[1].size.x, 100, 0.01);
  EXPECT_EQ(with_legend({16, 16, std::vector<std::uint8_t>(768)}, {}).pixels.size(), 768);
}

TEST(RememberedDevices, AreFoundByIdentityAndNotByIndex) {
  std::vector<DeviceInfo> devices(3);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    devices[i].index = i;
    devices[i].name = "twin";
    devices[i].uuid = {static_cast<std::uint8_t>(i)};
  }
  const auto remembered = remember_devices(std::vector<std::size_t>{0, 2, 2}, devices);
  devices[0].uuid = devices[2].uuid;
  devices.pop_back();
  EXPECT_THAT(recall_devices(remembered, devices).workers, ElementsAre(0, 0));
  EXPECT_THAT(recall_devices(remembered, devices).missing, ElementsAre("twin"));
}

class StoredSettings : public testing::Test {
 protected:
  SettingsFile stored(const std::string& text) {
    setenv("XDG_CONFIG_HOME", (scratch / "").c_str(), 1);
    std::filesystem::create_directory(scratch / "polyglow");
    path = scratch.write("polyglow/settings.json", text);
    return {};
  }

  Scratch scratch;
  std::string path;
};

TEST_F(StoredSettings, OfVersion1OpenWhole) {
  SettingsFile file = stored(contents(POLYGLOW_FIXTURES "/settings-v1.json"));
  Settings expected{{{"A GPU", "A platform", "00ff", "0000:01:00.0", 2}},
                    {"/data/a.hdf5"},
                    800,
                    600,
                    1.5,
                    false,
                    false,
                    7680,
                    4320,
                    640,
                    480,
                    60};
  EXPECT_EQ(file.settings(), expected);
  expected.recent.clear();
  file.save(expected);
  EXPECT_EQ(SettingsFile().settings(), expected);
  EXPECT_EQ(file.take_warning(), "");
}

TEST_F(StoredSettings, ThatAreDamagedOrLaterAreKeptAndNotUsed) {
  for (const char* text : {"", R"({"version": 1, "leg)", "[]", R"({"version": 1, "recent": 3})",
                           R"({"version": 1, "devices": [1]})"}) {
    SettingsFile file = stored(text);
    EXPECT_EQ(file.settings(), Settings());
    EXPECT_THAT(file.take_warning(), HasSubstr("damaged"));
    EXPECT_EQ(contents(path + ".damaged"), text);
  }
  EXPECT_EQ(stored(R"({"version": 1, "still_width": 1e99})").settings().still_width, 8192);
  stored(R"({"version": 2})").save({.legend = false});
  EXPECT_EQ(contents(path), R"({"version": 2})");
}

}  // namespace
}  // namespace polyglow
