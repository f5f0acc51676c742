// The window keeps what a key or a button would otherwise discard.
#include <gmock/gmock.h>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_file.hpp"
#include "app/io/user/kept_files.hpp"
#include "compute/model/run/restart.hpp"
#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

class KeptWork : public DrivenWindow {
 protected:
  void SetUp() override { setenv("XDG_STATE_HOME", (scratch / "state").c_str(), 1); }
};

TEST_F(KeptWork, AResetAndQuittingKeepTheRunAndTheScenesTabOpensIt) {
  open({"--steps", "3", "--json"});
  await([](const Json& now) { return now["paused"] == true && now["steps"] == 3; });
  xdotool({"key", "r"});
  await([](const Json& now) { return now["steps"] == 0 && kept_files().size() == 1; });
  click("tab scenes");
  click("kept 0");
  await([](const Json& now) {
    return now["steps"] >= 3 && now["pictures"] > 0 && now["input"] != "collision";
  });

  open({"--steps", "2", "--json"});
  await([](const Json& now) { return now["paused"] == true && now["steps"] == 2; });
  xdotool({"key", "k", "key", "q"});
  EXPECT_EQ(result()["steps"], 2);
  const std::vector<KeptFile> files = kept_files();
  const auto kept = std::ranges::find(files, 2U, &KeptFile::step);
  ASSERT_NE(kept, files.end());
  const Snapshot snapshot = read_snapshot(kept->path()).snapshot;
  EXPECT_TRUE(is_checkpoint(snapshot));
  EXPECT_EQ(snapshot.view_settings.path.size(), 1);
}

TEST_F(KeptWork, QuittingKeepsAnEditedSceneAndNothingOfAnUntouchedOne) {
  open({"--paused", "--json"});
  xdotool({"key", "q"});
  result();
  EXPECT_TRUE(kept_files().empty());
  open({"--paused", "--json"});
  act({"key", "k"});
  xdotool({"key", "q"});
  result();
  const Scene scene = read_scene(kept_files().at(0).path()).scene;
  EXPECT_EQ(scene.count, 3000);
  EXPECT_EQ(scene.setting.view_settings.path.size(), 1);
}

TEST_F(KeptWork, StartKeepsThePathAndTheLookAndSwitchingScenesKeepsTheirEdits) {
  open({"--paused"});
  act({"key", "k"});
  click("tab look");
  choose("colour by", "speed");
  click("tab scenes");
  click("scene cold-collapse");
  fill("count", "1234");
  click("scene plummer");
  fill("count", "777");
  click("scene cold-collapse");
  click("start scene");
  const Json started =
      await([](const Json& now) { return now["input"] == "cold-collapse" && now["pictures"] > 0; });
  EXPECT_EQ(started["count"], 1234);
  EXPECT_EQ(started["keyframes"], 1);
  EXPECT_EQ(started["colouring"], "speed");
}

TEST(KeptFiles, ALongRunOutlastsManyShortOnesAndOtherFilesAreLeftAlone) {
  const Scratch scratch;
  setenv("XDG_STATE_HOME", (scratch / "").c_str(), 1);
  std::filesystem::create_directories(scratch / "polyglow/kept");
  const std::string own = scratch.write("polyglow/kept/mine.hdf5", "x");
  for (std::uint64_t run = 10; run < 30; ++run) {
    const KeptFile file{"20260101-0000" + std::to_string(run), run == 10 ? 9000 : run, run, "a_b"};
    std::ofstream(file.path()) << "x";
    prune_kept_files();
  }
  std::vector<std::uint64_t> steps;
  std::ranges::transform(kept_files(), std::back_inserter(steps), &KeptFile::step);
  EXPECT_THAT(steps, testing::ElementsAre(29, 28, 27, 26, 25, 10));
  EXPECT_TRUE(std::filesystem::exists(own));
}

}  // namespace
}  // namespace polyglow
