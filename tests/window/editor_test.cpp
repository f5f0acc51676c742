#include <gmock/gmock.h>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/scene_document.hpp"
#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

class EditorWindow : public DrivenWindow {
 protected:
  EditorWindow() { window_size = "1000x1000"; }

  /// Waits for the preview, and returns the scene.
  SceneDocument edited() {
    const Json now =
        await([](const Json& own) { return !own["editor"].is_null() && own["editor"]["drawn"] == true; });
    fault = now["editor"]["fault"];
    return SceneDocument({now["editor"]["scene"], {}});
  }

  std::string fault;
};

TEST_F(EditorWindow, BuildsAThirdGalaxyAndSavesASceneThatGivesTheSameRun) {
  open({"--paused"});
  click("tab edit");
  edited();
  choose("add component", "galaxy");
  fill("component 3 name", "Intruder");
  const glm::dvec3 placed = edited().get<glm::dvec3>("component[2].position").value();
  drag_by(place_of("handle move z"), {0, -40});
  const glm::dvec3 lifted = edited().get<glm::dvec3>("component[2].position").value();
  EXPECT_EQ(glm::dvec2(lifted), glm::dvec2(placed));
  EXPECT_GT(lifted.z, 1);
  drag_by(place_of("handle turn x"), {35, 35});
  EXPECT_GT(edited().get<double>("component[2].rotation.degrees"), 3);
  choose("component 3 orbit", "by-pericentre");
  const SceneDocument good = edited();

  fill("component 3 orbit pericentre", "-4");
  edited();
  EXPECT_EQ(fault, "pericentre must be above 0");
  act({"key", "ctrl+z"});
  EXPECT_TRUE(edited() == good && fault.empty());
  act({"key", "ctrl+z", "key", "ctrl+z", "key", "ctrl+z"});
  EXPECT_EQ(edited().get<glm::dvec3>("component[2].position"), placed);
  act({"key", "ctrl+y", "key", "ctrl+y", "key", "ctrl+y"});
  EXPECT_TRUE(edited() == good);

  click("save");
  type(scratch / "three.toml");
  await_text("news", "Saved " + scratch / "three.toml");
  click("start edited");
  await([](const Json& now) { return now["editor"].is_null() && now["steps"] > 2; });
  act({"key", "space"});
  const Json steps = await([](const Json& now) { return now["paused"] == true; })["steps"];
  save("checkpoint", "window.hdf5");
  polyglow_json(
      {"run", scratch / "three.toml", "--steps", steps.dump(), "--output", scratch / "command.hdf5"});
  const Snapshot shown = read_snapshot(scratch / "window.hdf5").snapshot;
  EXPECT_TRUE(shown.particles == read_snapshot(scratch / "command.hdf5").snapshot.particles);
  EXPECT_EQ(shown.view_settings.names[2], "Intruder");
}

TEST_F(EditorWindow, KeepsAnEditedSceneWhenAnotherIsChosen) {
  open({"--paused"});
  click("tab edit");
  edited();
  choose("add component", "king");
  edited();
  click("tab scenes");
  click("scene plummer");
  click("edit scene");
  await_text("news", "the editor's scene");
  const std::filesystem::path kept = *std::filesystem::directory_iterator(scratch / "state/polyglow/kept");
  EXPECT_EQ(read_scene(kept).scene.parts.size(), 3);
}

TEST_F(EditorWindow, EditsOnesOwnSceneWithAFileAndAFieldAndKeepsWhatIsNotSaved) {
  const std::string file = scratch.write("pair.csv", "mass,x,y,z\n1,0,0,0\n1,0.5,0,0\n");
  const std::string own = "[[component]]\nmodel = 'point'\nposition = [3, 0, 0]\n";
  launch({scratch.write("mine.toml", own), "--paused"});
  click("tab edit");
  edited();
  choose("add field", "logarithmic");
  edited();
  choose("add component", "file");
  type(file);
  edited();
  choose("component 2 orbit", "circular");
  edited();
  click("duplicate");
  EXPECT_EQ(edited().size("component"), 3);
  click("component 1 centre");
  click("remove item");
  click("fold solver");
  fill("solver dt", "0.125");
  const SceneDocument last = edited();
  EXPECT_EQ(fault, "");
  EXPECT_EQ(last.get<std::string>("component[0].orbit.about"), "fields");
  click_quit();
  EXPECT_EQ(ending().status, 0);

  EXPECT_EQ(contents(scratch / "mine.toml"), own);
  const std::filesystem::path kept = *std::filesystem::directory_iterator(scratch / "state/polyglow/kept");
  const Scene scene = read_scene(kept).scene;
  EXPECT_EQ(scene.total_count(), 4);
  EXPECT_EQ(scene.preferences.time_step, 0.125);
}

}  // namespace

}  // namespace polyglow
