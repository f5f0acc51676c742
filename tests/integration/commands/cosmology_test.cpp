// Cosmological boxes on the command line.
#include "app/io/formats/snapshot_file.hpp"

#include <fmt/format.h>
#include "app/engine/playback/snapshot_interval.hpp"
#include "compute/model/cosmology/box.hpp"
#include "tests/support/json.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

class CosmicBox : public WorkFolder {
 protected:
  [[nodiscard]] Json json(const std::string& line) const {
    const Exit exit = attempt(line + " --json");
    if (exit.status != 0) throw std::runtime_error(line + "\n" + exit.err);
    return Json::parse(exit.out);
  }
  [[nodiscard]] Snapshot read(const std::string& name) const {
    return read_snapshot(folder / name, {}).snapshot;
  }

  /// Returns the rms distance between two snapshots' particles, as a part of the box.
  [[nodiscard]] double distance(const std::string& one, const std::string& other) const {
    const Snapshot a = read(one);
    const Snapshot b = read(other);
    double squares = 0;
    for (std::size_t k = 0; k < a.particles.size(); ++k) {
      const glm::dvec3 apart =
          Box{1}.shortest((a.particles[k].position - extent_of_box(a).centre()) / a.box_size -
                          (b.particles[k].position - extent_of_box(b).centre()) / b.box_size);
      squares += glm::dot(apart, apart);
    }
    return std::sqrt(squares / static_cast<double>(a.particles.size()));
  }

  const std::string small = "cosmic-web --count 216 --box 60 --cosmology redshift=3";
};

TEST_F(CosmicBox, EndsTodayFromEveryFormatsConventions) {
  const Json own = json("run " + small + " --output own.hdf5");
  EXPECT_EQ(own["redshift"], 0);
  EXPECT_LT(own["energy_error"], 5e-3);
  // The rate is that of all the steps but the first.
  const Json first = json("run " + small + " --steps 1");
  EXPECT_NEAR(own["particles_per_second"].get<double>() * own["seconds_per_step"].get<double>() *
                  (own["steps"].get<double>() - 1),
              own["particle_steps"].get<double>() - first["particle_steps"].get<double>(), 0.01);
  EXPECT_LT(json("run " + small + " --dt 0.00625 --step-tolerance 0.005")["energy_error"], 1e-4);
  for (const std::string name : {"a.hdf5", "b.gadget", "c.tipsy", "d.csv"}) {
    run("convert " + small + " " + name);
    run("run " + name + " --output end.hdf5");
    EXPECT_EQ(read("end.hdf5").cosmology.value().redshift, 0) << name;
    EXPECT_LT(distance("own.hdf5", "end.hdf5"), 3e-4) << name;
  }
  std::filesystem::remove(folder / "c.tipsy.param");
  std::filesystem::remove(folder / "c.tipsy.units");
  run("run c.tipsy --box 1 --cosmology omega_matter=0.31,h=0.68 --output end.tipsy");
  EXPECT_LT(distance("own.hdf5", "end.tipsy"), 3e-4);
}

TEST_F(CosmicBox, ResumesBitForBitWhileItsSofteningShrinks) {
  run("convert cosmic-web --count 2744 --box 10 --cosmology redshift=4 start.tipsy");
  const std::string line = "run start.tipsy --solver tree --softening-redshift 3.5 ";
  const Json whole = json(line + "--steps 34 --output whole.hdf5");
  EXPECT_LT(whole["energy_error"], 2e-3);
  run(line + "--steps 9 --checkpoint kept --resume");
  run(line + "--steps 34 --checkpoint kept --resume --devices 0,0 --output parts.hdf5");
  const Snapshot end = read("whole.hdf5");
  EXPECT_TRUE(end.particles == read("parts.hdf5").particles);
  run("run kept --steps 0 --output again.hdf5");
  EXPECT_LT(distance("whole.hdf5", "again.hdf5"), 1e-12);
  EXPECT_NEAR(end.softening.value() / end.box_size * end.time * 4.5 / whole["softening"].get<double>(), 1,
              0.023);
}

TEST_F(CosmicBox, StopsAtRedshiftsAndRunsBack) {
  run("run " + small + " --shared-steps --dt 0.05 --series s.hdf5 --series-at z=3,1");
  const std::vector<std::string> series = names("s_");
  ASSERT_EQ(series.size(), 2);
  EXPECT_EQ(read(series[1]).time, 0.5);
  run("run " + series[1] + " --until z=3 --output back.hdf5");
  EXPECT_GT(distance(series[0], series[1]), 5e-3);
  EXPECT_LT(distance(series[0], "back.hdf5"), 1e-5);
}

TEST_F(CosmicBox, WrapsOnlyThoseSnapshotsOfASeriesThatHaveItsBox) {
  const auto prepared = [](Snapshot snapshot, const Units& units) {
    return PreparedSnapshot(std::move(snapshot), units, 1).state.units().periodic;
  };
  run("convert " + small + " a.hdf5");
  Snapshot box = read("a.hdf5");
  const Units units = units_in_box({}, extent_of_box(box), 1);
  EXPECT_TRUE(prepared(box, units));
  box.box_size *= 3;
  EXPECT_FALSE(prepared(box, units));
}

TEST_F(CosmicBox, TakesTheTablesOfCambAndClass) {
  std::string powers = "# k P\r\n";
  std::string camb;
  std::string wide_camb;
  std::string named_camb = "#     k/h   CDM   baryon   photon   nu   mass_nu   total   no_nu\n";
  std::string transfers;
  std::string contrasts = "#    1:k (h/Mpc)    2:d_b    3:d_tot\n";
  for (const double k : {1e-3, 2e-3, 0.02, 0.3, 20.0}) {
    const double transfer = 1 / (1 + 900 * k * k);
    powers += fmt::format("{} {}\r\n", k, std::pow(k, 0.965) * transfer * transfer);
    camb += fmt::format("{} 1 1 1 1 1 {} 1 1 1 1 1 1\n", k, transfer);
    wide_camb += fmt::format("{} 1 1 1 1 1 {} 1 1 1 1 1 1 1 1\n", k, transfer);
    named_camb += fmt::format("{} 1 1 1 1 1 {} 1\n", k, transfer);
    transfers += fmt::format("{} {}\n", k, 2e7 * transfer);
    contrasts += fmt::format("{} -1 {}\n", k, -k * k * transfer);
  }
  static_cast<void>(folder.write(
      "in.toml", "box = 90\n[[component]]\nmodel = 'box'\ncount = 512\nsigma_8 = 0.8\nspectrum = 't.dat'\n"));
  int number = 0;
  for (const std::string& table : {powers, camb, wide_camb, named_camb, contrasts, transfers}) {
    static_cast<void>(folder.write("t.dat", table));
    const std::string name = fmt::format("{}.hdf5", number++);
    run("convert in.toml " + name);
    EXPECT_LT(distance("0.hdf5", name), 1e-8);
  }
  // These powers start at their peak, where they are as flat as a transfer function.
  static_cast<void>(folder.write("t.dat", "0.01 9000\n0.02 9000\n0.3 400\n20 0.01\n"));
  const Json bins = json("analyse in.toml")["power_spectrum"];
  static_cast<void>(folder.write("t.dat", "0.001 900\n0.01 9000\n0.02 9000\n0.3 400\n20 0.01\n"));
  EXPECT_NEAR(
      json("analyse in.toml")["power_spectrum"]["power"][2].get<double>() / bins["power"][2].get<double>(), 1,
      0.01);
  expect_refusal("run in.toml --box 1", "give a table that covers them");
  static_cast<void>(folder.write("t.dat", "0.001 5\n0.0005 6\n"));
  expect_refusal("run in.toml", "line 2: the wave numbers must be above 0, and rise");
  static_cast<void>(folder.write("t.dat", "-3 -5\n-2 -1\n"));
  expect_refusal("run in.toml", "not their logarithms");
}

TEST_F(CosmicBox, RefusesWhatItCannotDo) {
  run("convert " + small + " in.hdf5");
  expect_refusal("run in.hdf5 --cosmology omega_matter=0.5", "its particles give the box 0.31");
  expect_refusal("run in.hdf5 --cosmology omega=1", "omega_matter, omega_lambda, h and redshift");
  expect_refusal("run in.hdf5 --integrator hermite", "needs leapfrog");
  expect_refusal("run in.hdf5 --dt 1Myr", "logarithm of the scale factor");
  expect_refusal("run in.hdf5 --softening 20", "a sixth of its side");
  expect_refusal("run in.hdf5 --isolated --box 3", "no box and no expansion");
  expect_refusal("run plummer --until z=0", "not cosmological");
}

TEST_F(CosmicBox, CheckpointOfVersion7AndRunRecordOfVersion3AlwaysLoad) {
  for (const std::string name : {"checkpoint-v7.hdf5", "run-record-v3.hdf5"}) {
    std::filesystem::copy(POLYGLOW_FIXTURES "/" + name, folder / name);
    const Json end = json(fmt::format("run {0} --output from-{0}", name));
    EXPECT_EQ(end["last_step"], 28);
    EXPECT_EQ(end["softening_redshift"], 2);
    EXPECT_EQ(end["redshift"], 0);
  }
  EXPECT_LT(distance("from-checkpoint-v7.hdf5", "from-run-record-v3.hdf5"), 1e-4);
}

TEST_F(CosmicBox, OfGadgetsGivesGadget4sAnswers) {
  const char* data = std::getenv("POLYGLOW_TEST_DATA");
  if (data == nullptr) GTEST_SKIP() << "POLYGLOW_TEST_DATA is not set";
  std::filesystem::copy(data + std::string("/lcdm_gas_littleendian.dat"), folder / "in.dat");
  run("run in.dat --softening 600 --softening-kernel spline --until z=0 --output end.hdf5");
  const Json found = json("analyse end.hdf5");
  const std::array powers{2299.23, 1274.27, 650.94, 517.94};
  for (std::size_t k = 0; k < powers.size(); ++k)
    EXPECT_NEAR(found["dark_matter_spectrum"]["power"][k].get<double>() / 1e9 / powers.at(k), 1, 0.005);
  EXPECT_NEAR(static_cast<double>(found["haloes"].size()), 65, 6.5);
  const Particles first = read("in.dat").particles;
  const Particles last = read("end.hdf5").particles;
  double squares = 0;
  for (std::size_t k = 32768; k < first.size(); ++k)
    squares += std::pow(glm::length(Box{5e4}.shortest(last[k].position - first[k].position)), 2);
  EXPECT_NEAR(std::sqrt(squares / 32768) / 5551.7, 1, 0.002);
}

}  // namespace
}  // namespace polyglow
