// A force is code. It runs only if the user has agreed to it, and then it must really run.
#include "app/io/user/trust.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "tests/support/driven_window.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

std::string pushing_code(const std::string& first_line = "") {
  return "real3 acceleration(real3 position, real3 velocity, real time, Parameters p) {\n" + first_line +
         "\n  return (real3)(0, 0, 2);\n}\n";
}

std::string scene_with(const std::string& code) {
  return "[force]\ncode = '''\n" + code + "'''\n[[component]]\nmodel = 'point'\n";
}

class Trust : public WorkFolder {
 protected:
  void become_another_user() const { std::filesystem::remove_all(home / "config"); }

  /// Returns the particle's final height. After a time of 1 under pushing_code(), it should be 1.
  [[nodiscard]] double height() const {
    return read_snapshot(folder / "end.csv").snapshot.particles.at(0).position.z;
  }
};

TEST_F(Trust, NoCommandRunsTheCodeOfAReceivedFileUnderAnyName) {
  static_cast<void>(folder.write("scene.toml", scene_with(pushing_code())));
  run("run scene.toml --trust --dt 0.25 --steps 1 --checkpoint innocent.csv --output out.hdf5");
  static_cast<void>(folder.write("push.cl", pushing_code()));
  static_cast<void>(
      folder.write("beside.toml", "[force]\nfile = 'push.cl'\n[[component]]\nmodel = 'point'\n"));
  static_cast<void>(folder.write("around.toml", "input = 'out.hdf5'\n"));
  become_another_user();
  // Any attempt to compile would end in a crash.
  const Environment watched = fault_layer("clBuildProgram 0 1+ crash");
  for (const std::string input : {"scene.toml", "beside.toml", "around.toml", "innocent.csv", "out.hdf5"}) {
    for (const char* line : {"run ", "forces --output f.csv ", "record --output f.png "})
      expect_refusal(line + input, "add --trust", watched);
    EXPECT_THAT(attempt("info " + input, watched).out,
                testing::AllOf(HasSubstr("only with --trust"), HasSubstr(pushing_code())));
  }
  run("convert innocent.csv copy.hdf5", watched);
  expect_refusal("run copy.hdf5", "add --trust", watched);
}

TEST_F(Trust, IsRememberedForThatVeryCode) {
  static_cast<void>(folder.write("scene.toml", scene_with(pushing_code())));
  run("run scene.toml --trust --steps 0");
  run("run scene.toml --until 1 --dt 0.25 --output end.csv");
  EXPECT_NEAR(height(), 1, 1e-5);
  EXPECT_EQ(Json::parse(attempt("info scene.toml --json").out)["force"]["trusted"], true);
  static_cast<void>(folder.write("scene.toml", scene_with(pushing_code(" "))));
  expect_refusal("run scene.toml", "add --trust");
}

TEST_F(Trust, IsNotNeededForBuiltInCodeOrTheUsersOwnForceAndItsCheckpoints) {
  static_cast<void>(folder.write("one.csv", "m,x,y,z\n1,0,0,0\n"));
  static_cast<void>(folder.write("push.cl", pushing_code()));
  run("run one.csv --force push.cl --dt 0.25 --steps 2 --checkpoint own");
  std::filesystem::remove(folder / "push.cl");
  run("run own --steps 2 --output end.csv");
  EXPECT_NEAR(height(), 1, 1e-5);
  run("run attractor --count 100 --steps 1 --checkpoint built-in");
  become_another_user();
  run("run built-in --steps 1");
  // The user's force takes the place of the file's.
  static_cast<void>(folder.write("other.cl", pushing_code("// Another.")));
  run("run own --force other.cl --steps 1");
  expect_refusal("run own", "add --trust");
}

TEST(VisibleText, HidesNothingFromTheReader) {
  EXPECT_EQ(visible_text("// a\rb();\x1b[2K\r\n\tc\xe2\x80\xae"), "// a\nb();?[2K\n\tc???");
}

TEST_F(Trust, AForceWithAPrintfMovesItsParticles) {
  static_cast<void>(folder.write("one.csv", "m,x,y,z\n1,0,0,0\n"));
  static_cast<void>(
      folder.write("push.cl", pushing_code(R"(if (time < -1) printf("%s %f\n", "never", position.x);)")));
  for (const std::string integrator : {"leapfrog", "hermite"}) {
    run("run one.csv --force push.cl --until 1 --dt 0.25 --output end.csv --integrator " + integrator);
    EXPECT_NEAR(height(), 1, 1e-5) << integrator;
  }
}

TEST_F(Trust, AnyKernelThatDoesNotRunIsAnError) {
  const std::string tree =
      "run collision --count 1200 --steps 2 --solver tree --size 32x32 --frame f.png --kernels cpu --devices "
      "0";
  for (const std::string& line : {tree, std::string("run rings --count 300 --steps 2 --devices 0")}) {
    run(line + " --trace trace");
    const Json trace = Json::parse(contents(folder / "trace"));
    std::map<std::string, int> launches;
    for (const Json& event : trace["traceEvents"]) {
      if (event.value("cat", "") == "kernel") ++launches[event["name"]];
    }
    EXPECT_GT(launches.size(), 3);
    for (const auto& [kernel, count] : launches) {
      const Exit exit = attempt(line, fault_layer(kernel + " 0 1+ skip"));
      expect_one_message(exit, 1, "its kernel '" + kernel + "' did not run");
    }
  }
  expect_one_message(attempt("run plummer --count 500 --steps 9 --devices 0", fault_layer("commit 0 7 skip")),
                     1, "'commit' did not run");
}

class TrustWindow : public DrivenWindow {};

TEST_F(TrustWindow, ShowsTheCodeAndRunsItOnlyAfterAYes) {
  const std::string scene = scratch.write("scene.toml", scene_with(pushing_code()));
  const auto await_question = [&] { await_text("asking", pushing_code()); };
  start({scene}, fault_layer("clBuildProgram 0 1+ crash"));
  await_question();
  point_at("distrust");
  // The keys that one presses without reading must not count as a yes.
  act({"key", "Return", "key", "space"});
  xdotool({"key", "Escape"});
  expect_one_message(ending(), 2, "nothing was run");

  launch({"figure-eight"});
  drop(scene);
  await_question();
  click("distrust");
  const int steps = await([](const Json& now) { return now["asking"].get<std::string>().empty(); })["steps"];
  await([&](const Json& now) { return now["input"] == "figure-eight" && now["steps"] > steps; });
  drop(scene);
  await_question();
  click("trust");
  await([](const Json& now) { return now["count"] == 1 && now["steps"] > 0; });

  launch({scene});
  await([](const Json& now) { return now["count"] == 1 && now["steps"] > 0; });
}

}  // namespace
}  // namespace polyglow
