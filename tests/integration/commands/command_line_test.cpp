#include <gmock/gmock.h>

#include <csignal>

#include "app/io/formats/snapshot_file.hpp"
#include "tests/support/json.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/pictures.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

constexpr const char* pair_table = "id,mass,x,y,z,vx,vy,vz\n7,0.1,0,0,0,0,0,0\n7,3,2,0,0,0,0.3,0\n";

TEST(CommandLine, RunReportsTheDocumentedKeys) {
  const Json run = polyglow_json({"run", "plummer", "--count", "1e3", "--steps", "4", "--dt", "0.125",
                                  "--devices", "0,0", "--shares", "3,1"});
  EXPECT_EQ(run["count"], 1000);
  EXPECT_EQ(run["steps"], 4);
  EXPECT_EQ(run["time"], 0.5);
  EXPECT_EQ(run["solver"], "direct");
  EXPECT_NEAR(run["energy_initial"].get<double>(), -0.25, 0.04);
  EXPECT_NEAR(run["energy_final"].get<double>(), run["energy_initial"].get<double>(), 0.005);
  EXPECT_GT(run["seconds_per_step"], 0);
  const Json& worker = run["workers"][0];
  EXPECT_EQ(worker["device"], 0);
  EXPECT_EQ(worker["count"], 750);
  EXPECT_EQ(worker["bytes_received_per_step"], 250 * 16);
  for (const char* key : {"gl_renderer", "interop", "layer_path"}) EXPECT_EQ(worker[key], "none");
}

TEST(CommandLine, ALargeSystemGetsTheTreeAndItsError) {
  const Json run = polyglow_json({"run", "plummer", "--count", "200000", "--steps", "1"});
  EXPECT_EQ(run["solver"], "tree");
  EXPECT_GT(run["force_error"], 1e-5);
  EXPECT_LT(run["force_error"], 1e-3);
  EXPECT_NEAR(run["energy_final"].get<double>(), -0.25, 0.003);
}

TEST(CommandLine, DevicesListsTheDocumentedKeys) {
  const Json device = polyglow_json({"devices"}).at(0);
  EXPECT_EQ(device["index"], 0);
  EXPECT_GT(device["memory_bytes"], 0);
  EXPECT_TRUE(device["gl_sharing"].is_boolean());
  for (const char* key : {"name", "platform", "type"}) {
    EXPECT_THAT(run_polyglow({"devices"}).out, HasSubstr(device[key].get<std::string>()));
  }
}

TEST(CommandLine, ForcesAreWrittenInInputOrderAndUnits) {
  const Scratch scratch;
  polyglow_json(
      {"forces", scratch.write("pair", pair_table), "--G", "8", "--output", scratch / "forces.csv"});
  std::string table = contents(scratch / "forces.csv");
  ASSERT_THAT(table, testing::StartsWith("id,ax,ay,az,potential\n"));
  std::replace(table.begin(), table.end(), ',', ' ');
  std::istringstream numbers(table.substr(table.find('\n')));
  EXPECT_THAT(std::vector<double>(std::istream_iterator<double>(numbers), {}),
              testing::Pointwise(testing::DoubleNear(1e-5),
                                 std::vector<double>{7, 6, 0, 0, -12, 7, -0.2, 0, 0, -0.4}));
}

TEST(CommandLine, NoStepsWritesTheInputBackAndDrawsIt) {
  const Scratch scratch;
  const std::string output = scratch / "a {b} $c %s.csv";
  polyglow_json({"run", scratch.write("pair", pair_table), "--steps", "0", "--output", output, "--frame",
                 scratch / "pair.png", "--size", "200x100"});
  EXPECT_EQ(contents(output), pair_table);
  const Image image = read_png(scratch / "pair.png");
  EXPECT_EQ(image.width, 200);
  EXPECT_EQ(image.height, 100);
  EXPECT_GT(part_above(image, 128), 0);
}

TEST(CommandLine, AnInterruptedRunStillWritesItsState) {
  const Scratch scratch;
  Process run({built("polyglow"), "run", "plummer", "--count", "500", "--steps", "1e9", "--output",
               scratch / "end.csv"});
  ASSERT_TRUE(eventually([&] { return run.err().find(" left\n") != std::string::npos; }));
  run.signal(SIGINT);
  const Exit exit = run.wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("interrupted"));
  EXPECT_EQ(read_snapshot(scratch / "end.csv").snapshot.particles.size(), 500);
}

TEST(CommandLine, BadUsageGetsOneMessageWithTheRemedy) {
  const Scratch scratch;
  const std::string pair = scratch.write("pair.csv", pair_table);
  for (const auto& [arguments, words] : std::vector<std::pair<Arguments, std::string>>{
           {{"run"}, "INPUT is required; see 'polyglow run --help'"},
           {{"run", "plumer"}, "give a snapshot or a scene: collision, galaxy, plummer"},
           {{"run", scratch / "."}, "not a plain file"},
           {{"run", scratch.write("bad.csv", "mass,x,y,z,vx,vy,vz\n1,oops,0,0,0,0,0\n")}, "bad.csv: line 2"},
           {{"run", pair, "--fast"}, "--fast"},
           {{"run", pair, "more.csv"}, "not expected: more.csv; see 'polyglow run --help'"},
           {{"--steps", "1", "run", pair}, "the command 'run' must come first"},
           {{"run", "info"}, "there is no file 'info'"},
           {{"run", pair, "--dt", "1", "--dt", "2"}, "--dt"},
           {{"run", pair, "--legend"}, "add --frame"},
           {{"bench", "--compare", "a", "b", "--quick"}, "give only one"},
           {{"convert", pair}, "OUT is required; see 'polyglow convert --help'"},
           {{"convert", pair, "b.csv", "c.csv"}, "not expected: b.csv"},
           {{"run", pair, "--count", "5"}, "are for scenes"},
           {{"run", "plummer", "--count", "-5"}, "--count is '-5'; it must be a whole number from 1"},
           {{"run", pair, "--devices", "99"}, "'polyglow devices' lists them"},
           {{"run", pair, "--devices", "0,"}, "such as 0,1"},
           {{"run", pair, "--devices", "0,0", "--shares", "1"}, "one number for each worker"},
           {{"run", pair, "--devices", "0,0", "--shares", "0,0"}, "at least one must be above 0"},
           {{"run", pair, "--interop", "fast"}, "auto or shared or mapped or staged"},
           {{"run", pair, "--dt", "nan"}, "--dt is 'nan'"},
           {{"run", pair, "--softening", "-1"}, "not negative"},
           {{"run", pair, "--size", "100"}, "such as 1920x1080"},
           {{"run", pair, "--steps", "1", "--until", "1"}, "give only one"},
           {{"run", pair, "--until", "2Gyr"}, "no physical units"},
           {{"run", pair, "--output", pair}, "is the input"},
           {{"run", pair, "--output", scratch / "absent/out.csv"}, "choose a folder that exists"},
           {{"run", pair, "--frame", scratch / "picture.jpg"}, "end the name in .png"},
           {{"run", pair, "--accuracy", "1e-9"}, "from 1e-5 to 0.1"},
           {{"run", pair, "--solver", "tree", "--precision", "double"}, "use --solver direct"},
           {{"run", pair, "--solver", "tree", "--integrator", "hermite"}, "needs jerks"},
           {{"run", pair, "--block-steps", "--softening", "0"}, "set by the softening"},
           {{"run", pair, "--dt", "0.1", "--step-tolerance", "0.1"}, "add --block-steps"},
           {{"run", pair, "--softening", "moon=1"}, "types from gas, halo"},
           {{"run", pair, "--field", "nfw,mass=1"}, "nfw,mass=X,radius=X"},
           {{"run", pair, "--field", "isothermal"}, "uniform or point-mass"},
           {{"run", pair, "--obstacle", "plane,restitution=2"}, "restitution is from 0 to 1"},
           {{"run", pair, "--set", "drag=1"}, "add --force"},
           {{"run", "attractor", "--set", "drag=1"}, "the force has"},
           {{"run", pair, "--force", scratch / "absent.cl"}, "absent.cl: cannot open"},
           {{"run", "plummer", "--count", "2e9"}, "GiB on device 0"},
           {{"run", pair, "--output", scratch / "out.xlsx"}, "end the name in one of .csv"},
           {{"run", pair, "--checkpoint", pair}, "is the input"},
           {{"run", pair, "--diagnostics", scratch / "a.csv", "--output", scratch / "./a.csv"},
            "named for two outputs"},
           {{"run", pair, "--series", scratch / "absent/s.hdf5"}, "choose a folder that exists"},
           {{"run", scratch.write("s_000100.csv", pair_table), "--series", scratch / "s.csv"},
            "could replace the input"},
           {{"run", pair, "--series-steps", "5"}, "add --series"},
           {{"run", pair, "--series", scratch / "s.tipsy", "--with", "acceleration"}, "tipsy has no place"},
           {{"convert", pair, pair}, "is the input"},
           {{"convert", pair, scratch / "out"}, "give --format"},
           {{"convert", pair, scratch / "out", "--format", "fits"}, "one of csv, tsv"},
           {{"convert", pair, scratch / "out.csv", "--files", "2"}, "--files is for Gadget and HDF5"},
           {{"forces", pair}, "add --output"}}) {
    expect_one_message(run_polyglow(arguments), 2, words);
  }
  EXPECT_EQ(contents(pair), pair_table);
}

TEST(CommandLine, WarnsOfALargeEnergyErrorInAFieldToo) {
  const Scratch scratch;
  const Exit exit = run_polyglow({"run", scratch.write("ball.csv", "mass,x,y,z\n1,1,0,0\n"), "--field",
                                  "point-mass,mass=1", "--dt", "1.41", "--steps", "2"});
  EXPECT_THAT(exit.err, testing::HasSubstr("warning: by step 1, time 1.41, the energy has changed"));
}

TEST(CommandLine, EachCommandHasItsOwnHelp) {
  const std::string overview = run_polyglow({"--help"}).out;
  for (const std::string command :
       {"run", "record", "forces", "info", "convert", "devices", "doctor", "bench"}) {
    EXPECT_THAT(overview, HasSubstr("\n  " + command + " "));
    EXPECT_THAT(run_polyglow({command, "--help"}).out, HasSubstr("Usage: polyglow " + command));
    EXPECT_EQ(run_polyglow({command, "--version"}).out, "polyglow " POLYGLOW_VERSION "\n");
  }
  EXPECT_THAT(run_polyglow({"--manual"}).out, testing::StartsWith(".TH POLYGLOW 1"));
}

TEST(CommandLine, AMissingDriverGetsOneMessageWithTheRemedy) {
  const Scratch empty;
  for (const Arguments& arguments : {Arguments{"devices"}, Arguments{"run", "plummer"}}) {
    expect_one_message(run_polyglow(arguments, {{"OCL_ICD_VENDORS", empty / "."}}), 1, "pocl-opencl-icd");
  }
}

TEST(CommandLine, AMissingDisplayGetsOneMessageWithTheRemedy) {
  expect_one_message(run_polyglow({}), 1, "polyglow run collision --frame");
}

}  // namespace
}  // namespace polyglow
