// One cosmological box, as several codes and their generators write it, evolves to the same end.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/hdf5_layout.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

constexpr double little_h = 0.68;
constexpr double megaparsec = 1e6 * parsec;

class ForeignBox : public WorkFolder {
 protected:
  void SetUp() override {
    run("convert cosmic-web --count 216 --box 60 --cosmology redshift=3 start.hdf5");
    start = read_snapshot(folder / "start.hdf5").snapshot;
    reference = ending("start.hdf5");
  }

  /// Returns the box at redshift 3, with its lengths, masses and velocities multiplied by these.
  [[nodiscard]] Layout scaled(double lengths, double velocities) const {
    // The snapshot is in kpc/h or in Mpc/h.
    const double to_megaparsecs = 60 / start.box_size;
    Layout box{{{"Header/NumPart_ThisFile", {0, 216}},
                {"Header/MassTable", {0, start.particles[0].mass * lengths}},
                {"Header/BoxSize", {60 * lengths}},
                {"Header/Time", {0.25}},
                {"Header/Redshift", {3}}},
               {}};
    for (const Particle& own : start.particles) {
      for (int axis = 0; axis < 3; ++axis) {
        box.datasets["PartType1/Coordinates"].push_back(own.position[axis] * to_megaparsecs * lengths);
        box.datasets["PartType1/Velocities"].push_back(own.velocity[axis] * velocities);
      }
    }
    return box;
  }

  static Layout with_swift_units(const Layout& box) {
    return box.with({{"Units/Unit length in cgs (U_L)", {megaparsec}},
                     {"Units/Unit mass in cgs (U_M)", {1e10 * solar_mass}},
                     {"Units/Unit time in cgs (U_t)", {megaparsec / 1e5}}});
  }
  static Layout with_cosmology(const Layout& box) {
    return box.with(
        {{"Header/Omega0", {0.31}}, {"Header/OmegaLambda", {0.69}}, {"Header/HubbleParam", {little_h}}});
  }
  [[nodiscard]] Layout for_swift() const { return with_swift_units(scaled(1 / little_h, 0.5)); }

  [[nodiscard]] Snapshot ending(const std::string& input) const {
    run(fmt::format("run {} --output end.hdf5", input));
    return read_snapshot(folder / "end.hdf5").snapshot;
  }

  void expect_same_ending(const std::string& input) const {
    SCOPED_TRACE(input);
    const Snapshot end = ending(input);
    EXPECT_EQ(end.time, 1);
    EXPECT_NEAR(end.cosmology.value().hubble, little_h, 1e-3);
    EXPECT_NEAR(end.box_size * end.units.value().length / megaparsec, 60, 0.1);
    double squares = 0;
    for (std::size_t k = 0; k < end.particles.size(); ++k) {
      const glm::dvec3 apart =
          end.particles[k].position / end.box_size - reference.particles[k].position / reference.box_size;
      squares += std::pow(glm::length(apart - glm::round(apart)), 2);
    }
    EXPECT_LT(std::sqrt(squares / 216), 1e-3);
  }
  void expect_same_ending(const Layout& box, const std::string& options = "") const {
    box.write(folder / "in.hdf5");
    expect_same_ending("in.hdf5 " + options);
  }

  Snapshot start;
  Snapshot reference;
};

TEST_F(ForeignBox, OfInitialConditionsForSwift) {
  // SWIFT's own examples state neither a time nor a cosmology.
  expect_same_ending(for_swift().with({{"Header/Time", {0}}, {"Header/Redshift", {0}}}),
                     "--cosmology omega_matter=0.31,h=0.68,redshift=3");
  // monofonIC states only the time, and the density then gives h.
  expect_same_ending(for_swift(), "--cosmology omega_matter=0.31");
  // MUSIC puts the redshift in place of the scale factor.
  expect_same_ending(with_cosmology(for_swift()).with({{"Header/Scale-factor", {3}}}));
  // These are GADGET's values, which SWIFT converts as it reads them.
  expect_same_ending(with_cosmology(with_swift_units(scaled(1, 1))));
}

TEST_F(ForeignBox, OfGadget4WithNoPowersOfH) {
  expect_same_ending(with_cosmology(scaled(1 / little_h, 1))
                         .with({{"Header/HubbleParam", {1}},
                                {"Parameters/Hubble", {68}},
                                {"Parameters/UnitLength_in_cm", {megaparsec}}}));
}

TEST_F(ForeignBox, OfPkdgrav3WithItsOwnNameForDarkEnergy) {
  run("convert start.hdf5 box.tipsy");
  std::filesystem::remove(folder / "box.tipsy.param");
  std::filesystem::remove(folder / "box.tipsy.units");
  const std::string parameters = "bComove = True\ndBoxSize = 60\nh = 0.68\ndOmega0 = 0.31\ndOmegaDE = 0.69\n";
  static_cast<void>(folder.write("box.par", parameters + "w0 = -1\n"));
  expect_same_ending("box.tipsy");
  static_cast<void>(folder.write("box.par", parameters + "w0 = -0.8\n"));
  expect_refusal("run box.tipsy", "its dark energy changes with time");
}

TEST_F(ForeignBox, IsRefusedIfARunWouldBeOfAnotherUniverse) {
  const double side = 60 / little_h;
  with_cosmology(for_swift())
      .with({{"Header/BoxSize", {side, side, 1.02 * side}}})
      .write(folder / "long.hdf5");
  expect_refusal("run long.hdf5", "not a cube");
  expect_refusal("run long.hdf5 --box 90", "not a cube");
  const Layout evolving = with_cosmology(for_swift()).with({{"Cosmology/w_a", {0.3}}});
  evolving.write(folder / "in.hdf5");
  expect_refusal("run in.hdf5", "give --cosmology omega_lambda=0.69");
  EXPECT_THAT(attempt("convert in.hdf5 copy.hdf5").err,
              testing::HasSubstr("an output states a constant one"));
  expect_same_ending(evolving, "--cosmology omega_lambda=0.69");

  run("convert cosmic-web --count 4096 unit.tipsy");
  std::filesystem::remove(folder / "unit.tipsy.param");
  std::filesystem::remove(folder / "unit.tipsy.units");
  expect_refusal("run unit.tipsy --box 80 --cosmology omega_matter=0.31", "in the units of its positions");
}

}  // namespace
}  // namespace polyglow
