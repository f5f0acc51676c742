#include <gmock/gmock.h>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "compute/model/file_fields.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/scene_text.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

class OtherFieldsOfFiles : public WorkFolder {
 protected:
  OtherFieldsOfFiles() {
    static_cast<void>(folder.write("gas.csv",
                                   "id,mass,x,y,z,type,Density,Temperature,Metallicity,halo_id,note\n"
                                   "1,1,0,0,0,4,,,0.5,9007199254740993,\"a, \"\"b\"\"\"\n"
                                   "2,1,1,0,0,0,2.5,1e4,0.25,7,c\n"
                                   "3,1,0,1,0,0,8,3e6,0.125,7,d\n"));
  }

  /// Returns a field of the particle with that id.
  double value_in(const std::string& file, const std::string& field, std::int64_t id) const {
    const Snapshot snapshot = read_snapshot(folder / file).snapshot;
    const auto row = std::ranges::find(snapshot.particles, id, &Particle::id) - snapshot.particles.begin();
    return snapshot.file_fields->all().all().at(field).reals.at(static_cast<std::size_t>(row));
  }
};

TEST_F(OtherFieldsOfFiles, GoThroughEveryFormatThatHasAPlaceForThem) {
  for (const std::string line : {"gas.csv a.hdf5", "a.hdf5 b.gadget2", "b.gadget2 c.tipsy", "c.tipsy d.npy",
                                 "d.npy e.tsv", "e.tsv f.hdf5"})
    run("convert " + line);
  EXPECT_EQ(value_in("b.gadget2", "Density", 3), 8);
  EXPECT_EQ(value_in("c.tipsy", "temperature", 2), 1e4);
  EXPECT_EQ(value_in("f.hdf5", "Density", 2), 2.5);
  EXPECT_EQ(value_in("f.hdf5", "Temperature", 3), 3e6);
  EXPECT_EQ(value_in("f.hdf5", "Metallicity", 1), 0.5);
  EXPECT_TRUE(std::isnan(value_in("f.hdf5", "Density", 1)));
  EXPECT_EQ(read_snapshot(folder / "a.hdf5").snapshot.file_fields->all().all().at("halo_id").integers[0],
            9007199254740993);
  EXPECT_THAT(attempt("convert gas.csv g.gadget").err,
              testing::HasSubstr("the fields Metallicity, Temperature, halo_id, note"));
  EXPECT_EQ(value_in("g.gadget", "Density", 2), 2.5);
  run("convert gas.csv h.csv");
  EXPECT_EQ(read_snapshot(folder / "h.csv").snapshot.file_fields->all().all().at("note").texts[0],
            "a, \"b\"");
}

TEST_F(OtherFieldsOfFiles, AreNotTakenForWhatTheyAreNot) {
  run("convert gas.csv a.gadget");
  run("convert a.gadget a.hdf5");
  EXPECT_EQ(read_snapshot(folder / "a.hdf5").snapshot.file_fields->names(),
            std::vector<std::string>{"Density"});

  static_cast<void>(folder.write("stars.csv", "id,mass,x,y,z,G,U\n1,1,0,0,0,15.2,30\n2,1,1,0,0,11,-4\n"));
  run("convert stars.csv stars.hdf5");
  EXPECT_EQ(value_in("stars.hdf5", "U", 2), -4);
  const Snapshot stars = read_snapshot(folder / "stars.csv").snapshot;
  const std::vector<std::size_t> first{0};
  const SnapshotOutput output(folder / "one.csv", {});
  output.write(rows_of(stars, first),
               output.prepare(stars.file_fields->all().of_rows(first), rows_of(stars, first)));
  EXPECT_EQ(read_snapshot(folder / "one.csv").snapshot.gravitational_constant, 1);
  EXPECT_EQ(value_in("one.csv", "other_G", 1), 15.2);
}

TEST_F(OtherFieldsOfFiles, AreConvertedWithTheUnitsAndJoinedInAScene) {
  static_cast<void>(folder.write(
      "two.toml",
      std::string(in_pc) +
          "[[component]]\nmodel = 'point'\nposition = [5, 0, 0]\n[[component]]\nfile = 'gas.csv'"));
  EXPECT_THAT(attempt("convert two.toml a.gadget2").err, testing::HasSubstr("lengths times 0.001"));
  // A solar mass in a cubic parsec is a tenth of Gadget's unit.
  EXPECT_NEAR(value_in("a.gadget2", "Density", 3), 0.8, 1e-3);
  EXPECT_EQ(value_in("a.gadget2", "Temperature", 3), 3e6);
}

TEST_F(OtherFieldsOfFiles, ColourAPictureAndAWrongNameIsRefusedFirst) {
  expect_refusal("run gas.csv --until 1 --frame a.png --colour-by field:rho",
                 "no field 'rho'; it has Density, Metallicity, Temperature, halo_id");
  const std::string picture = "run gas.csv --steps 0 --size 96x96 --colour-by field:Temperature ";
  run(picture + "--frame a.png");
  run(picture + "--frame b.png --colour-range 1e7,1e9");
  EXPECT_GT(largest_difference(read_png(folder / "a.png"), read_png(folder / "b.png")), 50);
}

}  // namespace

}  // namespace polyglow
