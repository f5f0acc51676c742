// Files as other programs and their users write them. All of tests/fixtures/files hold the same 100
// particles.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/io/formats/series.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/hdf5/hdf5_trial.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/generators/random.hpp"
#include "compute/model/option_name.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string sample_file(const std::string& name) {
  return POLYGLOW_FIXTURES "/files/" + name;
}

void expect_the_hundred(const Json& info, bool at_rest) {
  EXPECT_EQ(info["count"], 100);
  EXPECT_NEAR(info["total_mass"].get<double>(), 101.9663, 1e-5);
  const std::array centre{2.938935, 4.084532, 5.015135};
  for (std::size_t axis = 0; axis < 3; ++axis)
    EXPECT_NEAR(info["center_of_mass"][axis].get<double>(), centre.at(axis), 1e-6);
  EXPECT_NEAR(info["kinetic_energy"].get<double>(), at_rest ? 0 : 14.910726, 1e-5);
}

TEST(OtherPrograms, FilesAreReadRightlyOrNamed) {
  std::ifstream table(sample_file("expected.tsv"));
  table.ignore(1000, '\n');
  std::size_t cases = 0;
  for (std::string line; std::getline(table, line); ++cases) {
    SCOPED_TRACE(line);
    std::vector<std::string_view> cells;
    split_fields(line, '\t', cells);
    std::istringstream options{std::string(cells.at(1))};
    const Arguments command = Arguments{"info", sample_file(std::string(cells[0]))} +
                              Arguments(std::istream_iterator<std::string>(options), {});
    if (cells.at(2) == "refused") {
      expect_one_message(run_polyglow(command), 2, std::string(cells.at(6)));
      continue;
    }
    const Json info = polyglow_json(command);
    expect_the_hundred(info, cells[2] == "at rest");
    for (const auto& [key, cell] : {std::pair{"G", 3U}, {"softening", 4U}, {"time", 5U}}) {
      if (const auto value = parse_number(cells.at(cell))) {
        EXPECT_NEAR(info[key].get<double>() / *value, 1, 1e-5) << key;
      }
    }
  }
  EXPECT_GT(cases, 40);
}

TEST(OtherPrograms, FormatsThatAreNotReadGetNoAdviceAboutColumns) {
  for (const char* name : {"astropy.fits", "amuse_set.hdf5", "conf.3_0", "tipsy_ascii.txt"}) {
    EXPECT_THAT(spell_as_flags(complaint([&] { read_snapshot(sample_file(name)); })),
                testing::AllOf(HasSubstr("which is not read; "), testing::Not(HasSubstr("--columns"))));
  }
}

TEST(OtherPrograms, CutFilesAreRefusedAndChangedOnesDoNoHarm) {
  const Hdf5Trials trials(built("polyglow"));
  const Scratch scratch;
  Random random(3);
  const auto place = [&](std::size_t size) {
    return 1 + static_cast<std::size_t>(random.uniform() * static_cast<double>(size - 1));
  };
  for (const std::string name :
       {"nemo_snapshot.bin", "savez.npz", "transposed_with_values.npz", "savetxt.txt.gz", "field_rows.npy",
        "gadget4_format1.dat", "plain_with_units.h5"}) {
    const std::string whole = contents(sample_file(name));
    const Particles intact = read_snapshot(sample_file(name)).snapshot.particles;
    // No checksum covers the directory at the end of an archive, and cutting off its last two bytes loses
    // nothing.
    const std::size_t checked = name.ends_with('z') ? whole.find("PK\1\2") : 0;
    for (int trial = 0; trial < (name.ends_with("h5") ? 30 : 300); ++trial) {
      const std::string cut = scratch.write("cut", whole.substr(0, place(whole.size() - 2)));
      EXPECT_THAT(complaint([&] { read_snapshot(cut); }), testing::StartsWith(cut)) << name;
      std::string bytes = whole;
      const std::size_t at = place(bytes.size());
      bytes[at] ^= static_cast<char>(place(256));
      const std::string changed = scratch.write("changed", bytes);
      EXPECT_THAT(complaint([&] {
                    const Snapshot snapshot = read_snapshot(changed).snapshot;
                    EXPECT_EQ(first_fault(snapshot), std::nullopt);
                    EXPECT_TRUE(at >= checked || snapshot.particles == intact) << name << ' ' << trial;
                  }),
                  testing::AnyOf("(no error)", testing::StartsWith(changed)));
    }
  }
}

TEST(OtherPrograms, ComponentsAndFurtherSnapshotsAreReported) {
  const Particles particles = read_snapshot(sample_file("plain_components.h5")).snapshot.particles;
  EXPECT_EQ(particles.at(59).component.type, ParticleType::halo);
  EXPECT_EQ(particles.at(60).component.type, ParticleType::star);
  const Loaded nemo = read_snapshot(sample_file("nemo_two_times.snp"));
  EXPECT_THAT(nemo.notes, ElementsAre(HasSubstr("2 snapshots, and the first, of time 4")));
  EXPECT_THAT(nemo.unread, ElementsAre("Potential"));
  EXPECT_NEAR(read_snapshot(sample_file("xyz_rows.npy"), {"x,y,z"}).snapshot.particles.at(99).position.y,
              11.1253433, 1e-7);
}

TEST(OtherPrograms, AFolderPlaysItsSnapshotsAndNotItsCatalogues) {
  const std::string flat = sample_file("folder_catalogues");
  EXPECT_THAT(snapshots_in(flat), ElementsAre(flat + "/snapshot_000.hdf5", flat + "/snapshot_001.hdf5",
                                              flat + "/snapshot_002.hdf5"));
  const Scratch scratch;
  const auto add = [&](const std::string& from, const std::string& to) {
    std::filesystem::create_directories(std::filesystem::path(scratch / to).parent_path());
    std::filesystem::copy(flat + from, scratch / to);
  };
  for (const std::string number : {"0", "1", "2"})
    add("/fof_subhalo_tab_000.hdf5", fmt::format("groups_{0}/fof_tab_{0}.0.hdf5", number));
  for (const char* name :
       {"out_0/run_0.0.hdf5", "out_0/run-prevmostboundonly_0.0.hdf5", "out_1/run_1.0.hdf5"})
    add("/snapshot_000.hdf5", name);
  EXPECT_THAT(snapshots_in(scratch / ""),
              ElementsAre(scratch / "out_0/run_0.0.hdf5", scratch / "out_1/run_1.0.hdf5"));
}

using SnapshotParts = WorkFolder;

TEST_F(SnapshotParts, OpenWithoutTheOthersOnlyIfAsked) {
  for (const std::string ending : {"", ".hdf5"}) {
    const auto part = [&](const char* number) { return "s" + (number + ending); };
    run("convert plummer --count 100 --files 4 --format " +
        std::string(ending.empty() ? "gadget1 " : "hdf5 ") + part(""));
    std::filesystem::remove(folder / part(".1"));
    expect_refusal("info " + part(".0"), "--partial");
    const auto count = [&](const std::string& parts) {
      run("convert " + parts + " out.npy --partial");
      return read_snapshot(folder / "out.npy").snapshot.particles.size();
    };
    EXPECT_EQ(count(part(".2")), 25);
    EXPECT_EQ(count(part(".0") + " " + part(".3") + " " + part(".3")), 50);
    EXPECT_EQ(count(part("")), 75);
    EXPECT_EQ(polyglow_json({"info", folder / part(".2"), "--partial"})["G"], 1);
    expect_refusal("info " + part(".0") + " out.npy --partial", "not parts of one snapshot");
    expect_refusal("convert " + part(".0") + " " + part(".2") + " --partial --format csv",
                   "belongs to the input's");
    std::filesystem::remove(folder / part(".0"));
  }
}

}  // namespace
}  // namespace polyglow
