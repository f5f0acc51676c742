// Units and cosmological conventions, through reading, labels and every conversion.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>
#include <numbers>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/media/legend.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/units/unit_conversion.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

constexpr PhysicalUnits megaparsec_units{1e6 * parsec, 1e10 * solar_mass, 1e5};

/// Returns two particles at redshift 3, as SWIFT stores them.
Snapshot swift_box() {
  return {.particles = {{0, 8, {1, 2, 3}, {100, 0, 0}}, {1, 8, {3, 2, 3}, {0, -50, 0}}},
          .time = 0.25,
          .gravitational_constant = megaparsec_units.gravitational_constant(),
          .softenings = {0.5, 0.5},
          .units = megaparsec_units,
          .box_size = 10,
          .cosmology = Cosmology{3, 0.3, 0.7, 0.5, swift_conventions}};
}

Snapshot star_and_planet() {
  const PhysicalUnits units{1.495978707e13, solar_mass, 1.495978707e13 / julian_year};
  return {.particles = {{0, 1, {0, 0, 0}, {0, 0.1, 0}}, {1, 1e-3, {1, 0, 0}, {0, 6, 0}}},
          .time = 2,
          .gravitational_constant = units.gravitational_constant(),
          .units = units};
}

/// Returns a mass, a distance, a speed and G, in CGS if the snapshot has units.
std::array<double, 4> physical_values(Snapshot snapshot) {
  make_isolated(snapshot);
  convert_units(snapshot, {});
  const Particles& two = snapshot.particles;
  return {two[1].mass, glm::distance(two[0].position, two[1].position), glm::length(two[1].velocity),
          snapshot.gravitational_constant};
}

void expect_same_system(const Snapshot& back, const Snapshot& original) {
  for (std::size_t i = 0; i < 4; ++i)
    EXPECT_NEAR(physical_values(back).at(i) / physical_values(original).at(i), 1, 1e-6) << i;
  ASSERT_EQ(back.cosmology.has_value(), original.cosmology.has_value());
  if (!back.cosmology) return;
  EXPECT_NEAR(back.cosmology->redshift, 3, 1e-12);
  EXPECT_NEAR(back.cosmology->hubble, 0.5, 1e-12);
  EXPECT_EQ(back.cosmology->omega_lambda, 0.7);
}

TEST(Conventions, OfEachCodeGiveItsOwnValues) {
  Snapshot snapshot = swift_box();
  convert_conventions(snapshot, gadget_conventions);
  EXPECT_EQ(snapshot.particles[0], (Particle{0, 4, {0.5, 1, 1.5}, {200, 0, 0}}));
  EXPECT_EQ(snapshot.softenings[0], 0.25);
  EXPECT_EQ(snapshot.box_size, 5);
  make_isolated(snapshot);
  EXPECT_EQ(snapshot.particles[0], (Particle{0, 8, {0.25, 0.5, 0.75}, {100, 0, 0}}));
  EXPECT_EQ(std::tie(snapshot.time, snapshot.box_size), std::tuple(0, 0));

  const Scratch scratch;
  SnapshotOutput(scratch / "a.tipsy", {}).write(swift_box());
  std::filesystem::remove(scratch / "a.tipsy.units");
  const Snapshot tipsy = read_snapshot(scratch / "a.tipsy").snapshot;
  expect_same_system(tipsy, swift_box());
  EXPECT_NEAR(tipsy.particles[0].position.x, -0.4, 1e-7);
  // The unit of speed is the box times H0, 500 km/s, over H0 in Tipsy's units.
  EXPECT_NEAR(tipsy.particles[0].velocity.x, 100 / 0.25 / 500 * std::sqrt(8 * std::numbers::pi / 3), 1e-6);
  EXPECT_EQ(std::tie(tipsy.gravitational_constant, tipsy.box_size, tipsy.time), std::tuple(1, 1, 0.25));
}

TEST(Conventions, OfTheBoxDoNotSplitAHaloThatIsIsolated) {
  Snapshot halo = swift_box();
  halo.particles[1].position.x = 9.5;
  make_isolated(halo);
  EXPECT_EQ(halo.particles[0].position, glm::dvec3(0.25, 0.5, 0.75));
  EXPECT_EQ(halo.particles[1].position, glm::dvec3(-0.125, 0.5, 0.75));
}

TEST(Conventions, SurviveEveryPairOfFormats) {
  const std::vector<WriteOptions> formats{{"csv"},        {"npy"},
                                          {"hdf5"},       {"gadget1"},
                                          {"tipsy"},      {.format = "gadget2", .as_stored = true},
                                          {"gadget2", 2}, {.format = "tipsy", .as_stored = true}};
  const auto through = [](const Snapshot& snapshot, const WriteOptions& options) {
    const Scratch scratch;
    SnapshotOutput(scratch / "out", options).write(snapshot);
    return read_snapshot(scratch / "out").snapshot;
  };
  for (const Snapshot& original : {swift_box(), star_and_planet()}) {
    for (const WriteOptions& first : formats) {
      const Snapshot once = through(original, first);
      EXPECT_TRUE(!first.as_stored || once.particles[0].mass == original.particles[0].mass);
      for (const WriteOptions& second : formats) {
        SCOPED_TRACE(first.format + " and " + second.format);
        expect_same_system(through(once, second), original);
      }
    }
  }
}

TEST(Conventions, LeaveASystemWithNoUnitsWithout) {
  const Snapshot original{.particles = {{0, 2, {1, 0, 0}, {0, 1, 0}}, {1, 2}}, .gravitational_constant = 4};
  for (const WriteOptions& options :
       std::vector<WriteOptions>{{"csv"}, {"npy"}, {"hdf5"}, {"gadget1"}, {"gadget1", 2}, {"tipsy"}}) {
    const Scratch scratch;
    SnapshotOutput(scratch / "out", options).write(original);
    const Snapshot back = read_snapshot(scratch / "out").snapshot;
    EXPECT_FALSE(back.units) << options.format;
    EXPECT_EQ(back.gravitational_constant, options.format == "tipsy" ? 1 : 4);
    EXPECT_EQ(back.gravitational_constant * back.particles[0].mass, 8);
    EXPECT_EQ(back.particles[0].velocity, original.particles[0].velocity);
  }
}

TEST(Conventions, LeaveGadget4ItsTotals) {
  const Scratch scratch;
  SnapshotOutput(scratch / "s", {"gadget1", 2}).write({{{0, 1}, {1, 1}, {2, 1}}});
  std::array<std::int64_t, 6> totals{};
  std::memcpy(totals.data(), &contents(scratch / "s.1").at(4 + 208), sizeof totals);
  EXPECT_THAT(totals, testing::ElementsAre(0, 0, 0, 0, 3, 0));
}

TEST(Conventions, OfATipsyFolderHoldForAllThatIsWrittenThere) {
  const Scratch scratch;
  const std::string theirs =
      scratch.write("run.param", "# A run\ndKpcUnit\t= 2\ndMsolUnit = 1e9 # each\nbComove = 0\n");
  SnapshotOutput(scratch / "a.tipsy", {}).write(star_and_planet());
  EXPECT_FALSE(std::filesystem::exists(scratch / "a.tipsy.param"));
  std::filesystem::remove(scratch / "a.tipsy.units");
  const Snapshot back = read_snapshot(scratch / "a.tipsy").snapshot;
  EXPECT_DOUBLE_EQ(back.units.value().length, 2e3 * parsec);
  expect_same_system(back, star_and_planet());
  EXPECT_THAT(complaint([&] { SnapshotOutput(scratch / "b.tipsy", {}).write(swift_box()); }),
              testing::AllOf(HasSubstr(theirs), HasSubstr(switch_on("as_stored"))));

  // Polyglow's own parameter file may be replaced while no other file needs it, and does not apply to other
  // programs' files.
  const Scratch own;
  for (const Snapshot& snapshot : {star_and_planet(), swift_box()})
    SnapshotOutput(own / "a.tipsy", {}).write(snapshot);
  EXPECT_THAT(contents(own / "a.tipsy.param"), HasSubstr("bComove = 1"));
  EXPECT_FALSE(read_snapshot(own.write("b.tipsy", contents(scratch / "a.tipsy"))).snapshot.units);
  EXPECT_THAT(complaint([&] { SnapshotOutput(own / "a.tipsy", {}).write(star_and_planet()); }),
              HasSubstr(switch_on("as_stored")));
}

TEST(Conventions, OfOneRunFitOneTipsyFolder) {
  const Scratch scratch;
  Snapshot snapshot = swift_box();
  snapshot.gravitational_constant = snapshot.units->gravitational_constant(gadget_newton_constant);
  for (const char* name : {"a.tipsy", "b.tipsy"}) SnapshotOutput(scratch / name, {}).write(snapshot);
  expect_same_system(read_snapshot(scratch / "b.tipsy").snapshot, snapshot);
}

TEST(Conventions, OfOtherTipsyFilesStayAsTheyWere) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch / "out");
  SnapshotOutput(scratch / "out/run2.00010", {"tipsy"}).write({{{0, 1}}});
  for (const std::string name : {"run2", "run"})
    static_cast<void>(scratch.write(
        name + ".param", fmt::format("achOutName = {}\ndKpcUnit = {}\ndMsolUnit = 1", name, name.size())));
  EXPECT_DOUBLE_EQ(read_snapshot(scratch / "out/run2.00010").snapshot.units.value().length, 4e3 * parsec);
  std::filesystem::remove(scratch / "run.param");
  SnapshotOutput(scratch / "out/mine.tipsy", {}).write(star_and_planet());
  EXPECT_NEAR(read_snapshot(scratch / "out/mine.tipsy").snapshot.units.value().length / parsec, 4e3, 1e-6);
  EXPECT_DOUBLE_EQ(read_snapshot(scratch / "out/run2.00010").snapshot.units.value().length, 4e3 * parsec);
}

TEST(Conventions, AreThoseOfAUsersFileOfUnits) {
  const Scratch scratch;
  SnapshotOutput(scratch / "a.gadget", {}).write(swift_box());
  static_cast<void>(scratch.write("a.gadget.units", "pos: kpc a\nvel: km s^-1 a**-1/2\n"));
  EXPECT_EQ(read_snapshot(scratch / "a.gadget").snapshot.cosmology.value().conventions,
            (Conventions{{1, 0}, {0, -1}, {-0.5, 0}}));
}

TEST(Conventions, AreInferredFromTheBoxWhereAFileStatesNone) {
  Snapshot box{.particles = {}, .time = 0.5};
  for (int corner = 0; corner < 8; ++corner)
    box.particles.push_back(
        {corner, 0.3 / 8, 0.98 * glm::dvec3(corner % 2, corner / 2 % 2, corner >= 4) - 0.49});
  const Scratch scratch;
  SnapshotOutput(scratch / "a.tipsy", {}).write(box);
  EXPECT_FALSE(read_snapshot(scratch / "a.tipsy").snapshot.cosmology);
  std::filesystem::remove(scratch / "a.tipsy.units");
  EXPECT_EQ(read_snapshot(scratch / "a.tipsy").snapshot.cosmology,
            (Cosmology{1, 0, 0, 0, tipsy_conventions}));

  SnapshotOutput(scratch / "a.gadget", {.as_stored = true}).write([] {
    Snapshot dense = swift_box();
    dense.cosmology->conventions = gadget_conventions;
    dense.particles[0].mass = 8000;
    dense.gravitational_constant = gadget_gravitational_constant;
    return dense;
  }());
  std::filesystem::remove(scratch / "a.gadget.units");
  EXPECT_NEAR(read_snapshot(scratch / "a.gadget").snapshot.gravitational_constant, 43.0071, 1e-4);
}

TEST(Conventions, AreInTheLegend) {
  const auto words = [](const Snapshot& snapshot, Colouring colouring) {
    std::string all;
    for (const LegendItem& mark :
         legend_items({units_of(snapshot), 0.25, 10, colouring, {.range = {{0, 100}}}}, {1000, 500}, 16))
      all += mark.words.empty() ? "" : mark.words + "; ";
    return all;
  };
  Snapshot snapshot = swift_box();
  EXPECT_EQ(words(snapshot, Colouring::speed),
            "z = 3.00, age 2.96 Gyr; 2 cMpc; speed, km/s; 0; 20; 40; 60; 80; 100; ");
  convert_conventions(snapshot, gadget_conventions);
  EXPECT_EQ(words(snapshot, Colouring::speed), "z = 3.00, age 2.96 Gyr; 2 cMpc/h; speed, km/s; 0; 20; 40; ");
  EXPECT_EQ(display_unit(units_of(snapshot), Colouring::density).name, "(Msun/h)/(cMpc/h)³");
}

using CosmologicalInput = WorkFolder;

TEST_F(CosmologicalInput, IsSimulatedOnlyIfIsolated) {
  SnapshotOutput(folder / "box.hdf5", {}).write(swift_box());
  static_cast<void>(folder.write("scene.toml", "[[component]]\nfile = 'box.hdf5'\n"));
  for (const char* line : {"run box.hdf5", "run box.hdf5 --steps 0 --checkpoint c.hdf5",
                           "forces box.hdf5 --output f.csv", "record box.hdf5 --output v.png",
                           "box.hdf5 --until 1", "run scene.toml", "convert scene.toml s.hdf5"})
    expect_refusal(line, "add --isolated");
  EXPECT_THAT(attempt("info box.hdf5").out,
              testing::AllOf(HasSubstr("scale factor    0.25"), testing::Not(HasSubstr("time"))));

  run("run box.hdf5 --steps 0 --output same.hdf5");
  expect_same_system(read_snapshot(folder / "same.hdf5").snapshot, swift_box());
  for (const std::string input : {"box.hdf5", "scene.toml"}) {
    run("run " + input + " --isolated --until 1e-6 --output end.hdf5");
    const Snapshot end = read_snapshot(folder / "end.hdf5").snapshot;
    EXPECT_FALSE(end.cosmology);
    EXPECT_EQ(end.time, 1e-6);
    EXPECT_NEAR(end.particles[0].position.x, 0.25 + 1e-4, 1e-6);
    EXPECT_NEAR(end.particles[0].mass, 8, 1e-6);
  }
  run("run end.hdf5 --steps 1");
}

using WrittenGadget = WorkFolder;

TEST_F(WrittenGadget, HasTheRealsThatYtTakesUnlessAPairNeedsMore) {
  const auto is_wide = [&](const std::string& partner, const std::string& options) {
    static_cast<void>(folder.write("in.csv", "m,x,y,z\n1,0,0,0\n1,1,0,0\n1," + partner + ",0,0\n"));
    const Exit exit = attempt("run in.csv --steps 0 --output out.gadget" + options);
    const bool wide = contents(folder / "out.gadget").at(264) == 72;
    EXPECT_EQ(exit.err.find("64-bit reals") != std::string::npos, wide);
    return wide;
  };
  EXPECT_FALSE(is_wide("2", ""));
  EXPECT_TRUE(is_wide("2", " --precision double"));
  EXPECT_TRUE(is_wide("1.00001", ""));
}

using WrittenSeries = WorkFolder;

TEST_F(WrittenSeries, NeverChangesItsUnitsMidway) {
  const std::string line = "run solar-system --series s.gadget --checkpoint c.hdf5 --resume --steps ";
  run(line + "2 --as-stored");
  for (const char* name : {"s_000000.gadget.units", "s_000002.gadget.units"})
    std::filesystem::remove(folder / name);
  expect_refusal(line + "4", "add --as-stored");
  run(line + "4 --as-stored");
}

using WrittenTable = WorkFolder;

TEST_F(WrittenTable, KeepsItsColumnsAndReopensBound) {
  run("convert solar-system s.csv");
  EXPECT_THAT(contents(folder / "s.csv"),
              testing::StartsWith(
                  "id,mass,x,y,z,vx,vy,vz,type,group,G,unit_length_cm,unit_mass_g,unit_velocity_cm_s\n"));
  const Json original = polyglow_json({"info", "solar-system"});
  for (const Arguments& columns :
       {Arguments{}, Arguments{"--columns", "id,mass,x,y,z,vx,vy,vz,type,group"}}) {
    const Json back = polyglow_json(Arguments{"info", folder / "s.csv"} + columns);
    for (const char* key : {"G", "units", "kinetic_energy", "unread"})
      EXPECT_EQ(back[key], original[key]) << key;
  }
  run("convert plummer --count 10 p.csv");
  EXPECT_THAT(contents(folder / "p.csv"), testing::StartsWith("id,mass,x,y,z,vx,vy,vz\n"));
}

}  // namespace
}  // namespace polyglow
