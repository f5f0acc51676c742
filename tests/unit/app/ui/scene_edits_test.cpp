#include <gmock/gmock.h>

#include "app/io/scene/scene_writer.hpp"
#include "app/ui/editor/scene_edits.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scene_text.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

class SceneEdits : public testing::Test {
 protected:
  ScenePreview preview() { return maker.make(scene.source()); }
  [[nodiscard]] Snapshot built() const { return build_scene(parse_scene(scene.source()).scene); }

  PreviewMaker maker;
  SceneDocument scene;
};

TEST_F(SceneEdits, EveryBuiltInSceneHasAPreviewAndSurvivesAnEditAndItsReversal) {
  for (const std::string_view name : built_in_scenes) {
    SCOPED_TRACE(name);
    scene = SceneDocument(with_count(built_in_scene(name).value().source, 64, 1));
    const Particles before = built().particles;
    const ScenePreview first = preview();
    if (first.scene.is_lattice()) {
      EXPECT_THAT(complaint([&] { add_component(scene, first, Model::king); }),
                  testing::HasSubstr("fills its scene"));
      continue;
    }
    const SceneItem added = add_component(scene, first, Model::point);
    remove_item(scene, preview(), added);
    EXPECT_TRUE(built().particles == before);
    EXPECT_TRUE(parse_scene(scene.source()).scene.preferences == first.scene.preferences);
    EXPECT_TRUE(scene.source().text.starts_with("# "));
  }
}

TEST_F(SceneEdits, EachModelAndFieldCanBeAddedAndPutOnEachOrbit) {
  scene = SceneDocument({"count = 60\n[[component]]\nmodel = 'plummer'", {}});
  for (const bool fields : {false, true}) {
    const SceneItem item = add_component(scene, preview(), fields ? Model::disk : Model::nfw);
    for (const OrbitKind kind :
         {OrbitKind::circular, OrbitKind::pericentre, OrbitKind::elements, OrbitKind::none}) {
      set_orbit(scene, preview(), item.index, kind);
      EXPECT_EQ(orbit_kind(scene, item), kind);
      EXPECT_GT(glm::length(bulk_of(group_of(built().particles, item.index)).momentum), 0);
    }
    for (const std::string_view name :
         std::span(analytic_field_names).subspan(fields ? 0 : 1, fields ? 1 : 8))
      add_field(scene, preview(), field_model_named(name));
  }
  add_obstacle(scene, preview(), Shape::plane);
  EXPECT_EQ(preview().scene.preferences.external_forces.fields.size(), analytic_field_names.size());
}

TEST_F(SceneEdits, RemovingAComponentLeavesTheOthersWhereTheyWere) {
  scene = SceneDocument(
      {"[[look.component]]\ngroup = 4\nhidden = true\n[[component]]\nmodel = 'point'\n[[component]]\nmodel = "
       "'point'\nmass = 0.1\norbit.semi_major_axis = 3\n"
       "[[component]]\nmodel = 'point'\nmass = 0.01\norbit = { semi_major_axis = 0.3, about = 2 }\n"
       "[[component]]\nname = 'Fourth \"é\"'\nmodel = 'point'\nmass = 0\norbit = { semi_major_axis = 0.03, "
       "about = 3 }",
       {}});
  const Particles before = built().particles;
  remove_item(scene, preview(), {SceneList::component, 1});
  const Snapshot after = built();
  for (std::size_t k = 1; k < 3; ++k)
    EXPECT_LT(glm::distance(after.particles[k].position, before[k + 1].position) +
                  glm::distance(after.particles[k].velocity, before[k + 1].velocity),
              1e-14);
  EXPECT_EQ(after.view_settings.names[2], "Fourth \"é\"");
  EXPECT_TRUE(after.view_settings.look.of(Component{ParticleType::star, 2}.index()).hidden);
  duplicate_item(scene, preview(), {SceneList::component, 2});
  EXPECT_EQ(built().view_settings.names[3], "Fourth \"é\" copy");
  EXPECT_NE(built().particles[3].position, after.particles[2].position);
}

TEST_F(SceneEdits, RemovingFromASceneThatCannotStartKeepsTheOtherOrbits) {
  const std::string point = "[[component]]\nmodel = 'point'\n";
  scene = SceneDocument(
      {point + point + point + point + "position = [4, 0, 0]\norbit = { circular = true, about = 3 }", {}});
  for (int removal = 0; removal < 2; ++removal) remove_item(scene, {}, {SceneList::component, 0});
  const Particles pair = built().particles;
  EXPECT_NEAR(glm::distance(pair[0].position, pair[1].position), 4, 1e-12);
  EXPECT_NEAR(glm::distance(pair[0].velocity, pair[1].velocity), std::sqrt(0.5), 1e-9);
}

TEST_F(SceneEdits, TakeARunsConstantAndItsForcesSliders) {
  const Scratch scratch;
  const std::array<std::filesystem::path, 1> files{scratch.write("pair.txt", "0 0 0 2\n1 0 0 2\n")};
  scene = SceneDocument(scene_around(files, "x,y,z,mass"));
  scene.set("force.code", std::string("float3 force() { return 0; }"));
  scene.set("force.parameters.pull", 2.0);
  Parameters parameters{.gravitational_constant = 4.3e-6,
                        .time_step = 0.1,
                        .external_forces = preview().scene.preferences.external_forces};
  parameters.external_forces.force->parameters[0].value = 3;
  take_physics(scene, parameters, {}, 1);
  EXPECT_EQ(preview().scene.preferences.gravitational_constant, 4.3e-6);
  EXPECT_EQ(preview().scene.preferences.external_forces, parameters.external_forces);
  add_component(scene, preview(), Model::plummer);
  EXPECT_EQ(built().gravitational_constant, 4.3e-6);
}

TEST_F(SceneEdits, AnOrbitAboutAFileIsAboutItsCentreAndTheMassWithin) {
  const Scratch scratch;
  const std::filesystem::path file =
      scratch.write("shells.csv",
                    "x,y,z,vx,vy,vz,mass\n11,0,0,0,0,3,1\n9,0,0,0,0,3,1\n10,1.5,0,0,0,3,1\n10,-"
                    "1.5,0,0,0,3,1\n10,0,9,0,0,3,1\n10,0,-9,0,0,3,1\n");
  scene =
      SceneDocument({"[[component]]\nfile = 'shells.csv'\n[[component]]\nmodel = 'point'\nmass = 0\nposition "
                     "= [14, 0, 0]\norbit = { circular = true }",
                     file.parent_path()});
  const Particles all = built().particles;
  EXPECT_LT(glm::distance(all.back().velocity - all.front().velocity, {0, 1, 0}), 1e-9);
}

TEST_F(SceneEdits, ASnapshotBecomesTheFirstComponentAndARunsChangesAreTaken) {
  const Scratch scratch;
  const std::array<std::filesystem::path, 1> files{scratch.write("pair.txt", "0 0 0 2\n1 0 0 2\n")};
  scene = SceneDocument(scene_around(files, "x,y,z,mass"));
  add_component(scene, preview(), Model::point);
  EXPECT_EQ(built().count(), 3);
  Parameters parameters{.softening = 0.3,
                        .time_step = 0.1,
                        .external_forces = {{{.model = FieldModel::nfw, .mass = 2, .radius = 1}}}};
  parameters.automatic.time_step = true;
  take_physics(scene, parameters, {}, 1);
  const Preferences taken = preview().scene.preferences;
  EXPECT_EQ(taken.softening, 0.3);
  EXPECT_FALSE(taken.time_step);
  EXPECT_EQ(taken.external_forces, parameters.external_forces);
}

}  // namespace

}  // namespace polyglow
