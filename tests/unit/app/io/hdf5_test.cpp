// Files laid out as other codes write them, made with libhdf5 itself.
#include <gmock/gmock.h>
#include <hdf5.h>

#include "app/io/checkpoint/checkpoint.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/hdf5/hdf5_output.hpp"
#include "app/io/hdf5/hdf5_trial.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/hdf5_layout.hpp"
#include "tests/support/process.hpp"
#include "tests/support/sanitized.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Hdf5, ReadsTheLeastThatMakesASnapshot) {
  const Snapshot snapshot = Layout().read();
  EXPECT_EQ(snapshot.particles, (Particles{{0, 3, {1, 2, 3}, {6, 5, 4}, {ParticleType::halo}},
                                           {1, 3, {4, 5, 6}, {3, 2, 1}, {ParticleType::halo}}}));
  EXPECT_EQ(snapshot.gravitational_constant, 43007.1);
}

TEST(Hdf5, ReadsSwiftsUnitsTypesAndNames) {
  const Snapshot snapshot = Layout()
                                .with({{"Header/NumPart_ThisFile", {0, 2, 0, 0, 0, 0, 1}},
                                       {"Header/Redshift", {2}},
                                       {"Cosmology/Cosmological run", {1}},
                                       {"PhysicalConstants/CGS/newton_G", {6e-8}},
                                       {"Units/Unit length in cgs (U_L)", {100}},
                                       {"Units/Unit mass in cgs (U_M)", {1000}},
                                       {"Units/Unit time in cgs (U_t)", {1}}},
                                      {{"PartType1/Masses", {7, 8}},
                                       {"PartType1/Softenings", {0.5, 0.25}},
                                       {"PartType6/Coordinates", {0, 0, 9}},
                                       {"PartType6/Velocities", {0, 0, 0}},
                                       {"PartType6/DynamicalMasses", {2}},
                                       {"PartType6/ParticleIDs", {42}}})
                                .read();
  EXPECT_EQ(snapshot.particles.at(1).mass, 8);
  EXPECT_EQ(snapshot.particles.at(2), (Particle{42, 2, {0, 0, 9}, {}, {static_cast<ParticleType>(6)}}));
  EXPECT_THAT(snapshot.softenings, ElementsAre(0.5, 0.25, 0));
  EXPECT_DOUBLE_EQ(snapshot.gravitational_constant, 6e-11);
  EXPECT_EQ(snapshot.cosmology.value().redshift, 2);
}

TEST(Hdf5, ReadsTheParametersOfGadget4ArepoAndGizmo) {
  const Snapshot gadget = Layout()
                              .with({{"Parameters/UnitLength_in_cm", {3.085678e24}},
                                     {"Parameters/UnitMass_in_g", {1.989e43}},
                                     {"Parameters/UnitVelocity_in_cm_per_s", {1e5}},
                                     {"Parameters/GravityConstantInternal", {0}},
                                     {"Parameters/SofteningClassOfPartType1", {0}},
                                     {"Parameters/SofteningComovingClass0", {0.5}}})
                              .read();
  EXPECT_NEAR(gadget.gravitational_constant, 43.0071, 1e-4);
  EXPECT_THAT(gadget.softenings, ElementsAre(0.5, 0.5));
  EXPECT_FALSE(gadget.cosmology);

  const Snapshot arepo = Layout()
                             .with({{"Header/UnitLength_in_cm", {1}},
                                    {"Header/UnitMass_in_g", {1}},
                                    {"Header/UnitVelocity_in_cm_per_s", {1}},
                                    {"Parameters/GravityConstantInternal", {1}},
                                    {"Header/Time", {0.5}},
                                    {"Header/Redshift", {1}}})
                             .read();
  EXPECT_EQ(arepo.gravitational_constant, 1);
  EXPECT_FALSE(arepo.units);
  EXPECT_TRUE(arepo.cosmology);

  const Snapshot gizmo = Layout()
                             .with({{"Header/Gravitational_Constant_In_Code_Inits", {5}},
                                    {"Header/Fixed_ForceSoftening_Keplerian_Kernel_Extent", {0, 5.6}}})
                             .read();
  EXPECT_EQ(gizmo.gravitational_constant, 5);
  EXPECT_THAT(gizmo.softenings, ElementsAre(2, 2));
}

TEST(Hdf5, GivesSwiftsGAndSofteningsInTheSnapshotsUnits) {
  const std::string length = " softening length (Plummer equivalent) ";
  const Snapshot snapshot =
      Layout()
          .with({{"Cosmology/Cosmological run", {1}},
                 {"Header/Redshift", {1}},
                 {"Header/Time", {7}},
                 {"Units/Unit length in cgs (U_L)", {10}},
                 {"Units/Unit mass in cgs (U_M)", {1}},
                 {"Units/Unit time in cgs (U_t)", {1}},
                 {"InternalCodeUnits/Unit length in cgs (U_L)", {1}},
                 {"InternalCodeUnits/Unit mass in cgs (U_M)", {1}},
                 {"InternalCodeUnits/Unit time in cgs (U_t)", {1}},
                 {"PhysicalConstants/InternalUnits/newton_G", {2}},
                 {"GravityScheme/Comoving DM" + length + " [internal units]", {5}},
                 {"GravityScheme/Maximal physical DM" + length + "[internal units]", {2}}})
          .read();
  EXPECT_DOUBLE_EQ(snapshot.gravitational_constant, 2e-3);
  EXPECT_THAT(snapshot.softenings, ElementsAre(0.4, 0.4));
  EXPECT_EQ(snapshot.time, 0.5);
  EXPECT_EQ(snapshot.cosmology.value().conventions, swift_conventions);
}

TEST(Hdf5, TakesEachDatasetsOwnPowersOfAAndH) {
  const Scratch scratch;
  Layout().with({{"Header/Redshift", {1}}, {"Header/Time", {0.5}}}).write(scratch / "snap");
  {
    const Hdf5Handle file(H5Fopen((scratch / "snap").c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "it");
    const Hdf5OutputGroup positions({H5Dopen2(file.id(), "PartType1/Coordinates", H5P_DEFAULT), "it"});
    positions.set("to_cgs", 3.085678e24);
    positions.set("h_scaling", 0.0);
    Hdf5OutputGroup({H5Dopen2(file.id(), "PartType1/Velocities", H5P_DEFAULT), "it"})
        .set("aexp-scale-exponent", 1.0);
  }
  const Snapshot snapshot = read_snapshot(scratch / "snap").snapshot;
  EXPECT_NEAR(snapshot.gravitational_constant, 43.0071, 1e-4);
  EXPECT_EQ(snapshot.cosmology.value().conventions, (Conventions{{1, 0}, {0, -1}, {1, 0}}));
}

TEST(Hdf5, TakesHOnlyOnceFromGizmosUnits) {
  const Snapshot snapshot = Layout()
                                .with({{"Header/Redshift", {1}},
                                       {"Header/Time", {0.5}},
                                       {"Header/HubbleParam", {0.5}},
                                       {"Header/UnitLength_In_CGS", {2 * gadget_units.length}},
                                       {"Header/UnitMass_In_CGS", {2 * gadget_units.mass}},
                                       {"Header/UnitVelocity_In_CGS", {1e5}}})
                                .read();
  EXPECT_EQ(snapshot.units, gadget_units);
}

TEST(Hdf5, OfPlainDatasetsMayBeCosmologicalToo) {
  const Layout plain{{{"Header/Redshift", {3}}, {"Header/HubbleParam", {0.7}}},
                     {{"Coordinates", {1, 2, 3}}, {"mass", {4}}}};
  EXPECT_EQ(plain.read().cosmology, (Cosmology{3, 0, 0, 0.7}));
}

TEST(Hdf5, CountsTheParticlesOfACutOutOrOfJoinedParts) {
  for (const NamedLists& header : std::vector<NamedLists>{
           {{"Header/NumPart_ThisFile", {9, 15e9}}, {"Header/NumFilesPerSnapshot", {600}}},
           {{"Header/NumPart_ThisFile", {0, 0}}},
           {{"Header/NumPart_Total", {0, 2}}, {"Header/NumFilesPerSnapshot", {8}}}})
    EXPECT_EQ(Layout().with(header).read().particles, Layout().read().particles);
}

TEST(Hdf5, SaysWhatItAssumesOrLeavesOut) {
  const Scratch scratch;
  Layout()
      .with({{"Header/NumPart_ThisFile", {0, 2, 0, 1}}, {"Header/UnitLength_in_cm", {3.085678e24}}},
            {{"PartType3/TracerID", {5}}, {"PartType1/Masses", {0, 0}}})
      .write(scratch / "snap");
  const Loaded loaded = read_snapshot(scratch / "snap");
  EXPECT_EQ(loaded.snapshot.particles, Layout().read().particles);
  EXPECT_NEAR(loaded.snapshot.gravitational_constant, 43.0071, 1e-4);
  EXPECT_THAT(loaded.notes, ElementsAre(HasSubstr("tracers"), HasSubstr("does not state all of its units")));
}

TEST(Hdf5, ReadsSeveralFilesAndMissesNone) {
  const Scratch scratch;
  const Layout part = Layout().with({{"Header/NumFilesPerSnapshot", {2}}, {"Header/NumPart_Total", {0, 4}}});
  part.write(scratch / "snap.0.hdf5");
  Layout{.stored_in = "snap.1.hdf5"}.write(scratch / "snap.virtual");
  for (const char* name : {"snap.0.hdf5", "snap.virtual"})
    EXPECT_THAT(complaint([&] { read_snapshot(scratch / name); }),
                testing::ContainsRegex("snap.1.hdf5'.* is missing"));
  part.write(scratch / "snap.1.hdf5");
  for (const char* name : {"snap.1.hdf5", "snap.hdf5", "snap"})
    EXPECT_EQ(read_snapshot(scratch / name).snapshot.particles.size(), 4);
  const Loaded joined = read_snapshot(scratch / "snap.virtual");
  EXPECT_EQ(joined.snapshot.particles, Layout().read().particles);
  EXPECT_THAT(joined.files, ElementsAre(scratch / "snap.virtual", scratch / "snap.1.hdf5"));
  Layout{.datasets = {}}.write(scratch / "snap.1.hdf5");
  EXPECT_THAT(complaint([&] { read_snapshot(scratch / "snap.virtual"); }),
              HasSubstr("PartType1/Coordinates in its part"));
}

/// Writes a snapshot whose Coordinates, or their whole group, lie in the file `other` by that means.
void write_leading_to(const std::string& path, const std::string& means, const std::string& other) {
  Layout layout;
  if (means == "virtual") layout.stored_in = other;
  layout.write(path);
  if (means == "virtual") return;
  const char* name = means == "group link" ? "PartType1" : "PartType1/Coordinates";
  const Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), path);
  H5Ldelete(file.id(), name, H5P_DEFAULT);
  if (means == "storage") {
    const Hdf5Handle space(H5Screate_simple(2, std::array<hsize_t, 2>{2, 3}.data(), nullptr), path);
    const Hdf5Handle storage(H5Pcreate(H5P_DATASET_CREATE), path);
    H5Pset_external(storage.id(), other.c_str(), 0, 6);
    const Hdf5Handle set(
        H5Dcreate2(file.id(), name, H5T_NATIVE_UINT8, space.id(), H5P_DEFAULT, storage.id(), H5P_DEFAULT),
        path);
  } else {
    H5Lcreate_external(other.c_str(), name, file.id(), name, H5P_DEFAULT, H5P_DEFAULT);
  }
}

TEST(Hdf5, FollowsLinksAndExternalStorageOnlyToItsOwnParts) {
  for (const std::string means : {"link", "group link", "virtual", "storage"}) {
    SCOPED_TRACE(means);
    const Scratch scratch;
    std::filesystem::create_directory(scratch / "received");
    const std::string ending = means == "storage" ? ".raw" : ".hdf5";
    for (const std::string name : {"snap.0", "received/private", "received/snap.0"}) {
      Layout().write(scratch / (name + ending));
      if (means == "storage") std::ofstream(scratch / (name + ending)) << "\1\2\3\4\5\6";
    }
    std::filesystem::create_symlink(scratch / ("snap.0" + ending), scratch / ("received/snap.1" + ending));
    const std::string path = scratch / "received/snap.hdf5";
    for (const std::string& other :
         {scratch / "snap.0", std::string("../snap.0"), std::string("private"), std::string("snap.1")}) {
      write_leading_to(path, means, other + ending);
      EXPECT_THAT(complaint([&] { read_snapshot(path); }), HasSubstr("is not a part of this snapshot"))
          << other;
    }
    write_leading_to(path, means, "snap.0" + ending);
    const Loaded loaded = read_snapshot(path);
    EXPECT_EQ(loaded.snapshot.particles, Layout().read().particles);
    EXPECT_THAT(loaded.files, ElementsAre(path, scratch / ("received/snap.0" + ending)));
  }
}

TEST(Hdf5, FollowsNoPartOnToAnotherFile) {
  const Scratch scratch;
  Layout().write(scratch / "private.hdf5");
  for (const char* first : {"link", "virtual"}) {
    for (const char* second : {"link", "virtual", "storage"}) {
      write_leading_to(scratch / "snap.hdf5", first, "snap.0.hdf5");
      write_leading_to(scratch / "snap.0.hdf5", second, "private.hdf5");
      EXPECT_THAT(complaint([&] { read_snapshot(scratch / "snap.hdf5"); }),
                  testing::ContainsRegex("not a part of|leads on to"))
          << first << second;
    }
  }
}

TEST(Hdf5, OutlivesTheLibraryOnFilesWithNoChecksums) {
  const Hdf5Trials trials(built("polyglow"));
  const Scratch scratch;
  Layout().write(scratch / "whole");
  const std::string whole = contents(scratch / "whole");
  const std::size_t every = sanitized ? 5 : 1;
  std::size_t tried = 0;
  std::size_t refused = 0;
  for (std::size_t place = 1024; place < whole.size(); ++place) {
    if (whole[place] == 0 || place % 2 == 1 || tried++ % every != 0) continue;
    std::string bytes = whole;
    bytes[place] = static_cast<char>(place * 37 / 2);
    const std::string path = scratch.write("changed", bytes);
    refused += complaint([&] { read_snapshot(path); }).starts_with(path) ? 1U : 0U;
  }
  EXPECT_GT(refused, 50 / every);
}

TEST(Hdf5, LeavesTheHostsErrorHandlerInPlaceAndUncalled) {
  const Scratch scratch;
  Layout().write(scratch / "whole");
  const std::string cut = scratch.write("cut", contents(scratch / "whole").substr(0, 1500));
  H5E_auto2_t before = nullptr;
  void* before_data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &before, &before_data);
  int calls = 0;
  H5Eset_auto2(
      H5E_DEFAULT, [](hid_t, void* count) { return ++*static_cast<int*>(count); }, &calls);
  EXPECT_THAT(complaint([&] { read_snapshot(cut); }), HasSubstr("HDF5 cannot read"));
  EXPECT_EQ(calls, 0);
  H5Fclose(-1);
  EXPECT_EQ(calls, 1);
  H5Eset_auto2(H5E_DEFAULT, before, before_data);
}

TEST(Hdf5, NamesWhatIsWrong) {
  Layout hollow = Layout().with({{"Header/NumPart_ThisFile", {0, 1e9}}});
  hollow.unwritten_rows = 999'999'998;
  for (const auto& [layout, message] : std::vector<std::pair<Layout, std::string>>{
           {{.attributes = {}, .datasets = {}}, "no datasets"},
           {hollow, "/PartType1/Coordinates has 1000000000 rows, but not all were written"},
           {Layout().with({{"Header/NumPart_ThisFile", {0, -2}}}), "NumPart_ThisFile has -2"},
           {Layout().with({{"Header/NumPart_ThisFile", {1, 2}}}, {{"PartType0/Masses", {1}}}),
            "/PartType0 has no Coordinates"},
           {Layout().with({{"Header/NumPart_ThisFile", {0, 3}}, {"Checkpoint/Version", {1}}}),
            "the checkpoint is damaged"},
           {Layout().with({{"Header/NumFilesPerSnapshot", {2}}}), "one of 2 files"},
           {Layout().with({{"Header/Redshift", {-1}}, {"Parameters/ComovingIntegrationOn", {1}}}),
            "no scale factor"},
           {Layout().with({{"Header/MassTable", {0, 0}}}), "/PartType1 has no Masses"},
           {Layout().with({}, {{"PartType1/ParticleIDs", {1}}}), "/PartType1/ParticleIDs has 1 by 1 values"},
           {Layout().with({{"Checkpoint/Version", {checkpoint_version + 1}}}), "use a later Polyglow"},
           {Layout().with({{"Checkpoint/Version", {1}}}), "/Checkpoint/G is missing"}}) {
    EXPECT_THAT(complaint([&, &file = layout] { static_cast<void>(file.read()); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace polyglow
