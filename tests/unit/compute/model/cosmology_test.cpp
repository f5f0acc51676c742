// The host's parts of a periodic box, against known answers.
#include <gtest/gtest.h>

#include <complex>
#include <numbers>

#include "app/io/scene/scene_file.hpp"
#include "compute/model/analysis/box_analysis.hpp"
#include "compute/model/cosmology/far_images.hpp"
#include "compute/model/cosmology/linear_spectrum.hpp"
#include "compute/model/generators/random.hpp"
#include "compute/model/physics/ewald.hpp"
#include "compute/model/statistics.hpp"
#include "compute/model/units/given_time.hpp"
#include "compute/model/units/unit_conversion.hpp"
#include "kernels/common/constants.h"
#include "tests/support/thread_ranks.hpp"

namespace polyglow {
namespace {

TEST(Ewald, GivesTheKnownPairs) {
  EXPECT_NEAR(ewald_correction({0, 0, 0}, 1).potential, 2.837297479, 1e-9);
  const glm::dvec3 offset(0.45, 0.05, 0.35);
  const double distance = glm::length(offset);
  const Force images = ewald_correction(2.0 * offset, 2);
  EXPECT_NEAR(2 * images.potential - 1 / distance, 0.483384482832, 1e-10);
  EXPECT_LT(glm::distance(4.0 * images.acceleration - offset / std::pow(distance, 3),
                          {-0.595825072195, -0.282851338230, -1.192638105584}),
            1e-10);
}

/// Returns the moments of a unit of mass that these points share equally.
std::vector<double> moments_of(std::span<const glm::dvec3> points, std::size_t degree) {
  std::vector<double> moments((degree + 1) * (degree + 2) * (degree + 3) / 6);
  std::vector along(degree + 1, glm::dvec3(1));
  for (const glm::dvec3& point : points) {
    along[1] = 2.0 * point;
    for (std::size_t n = 2; n <= degree; ++n) along[n] = 4.0 * point * along[n - 1] - along[n - 2];
    double* term = moments.data();
    for (std::size_t x = 0; x <= degree; ++x) {
      for (std::size_t y = 0; x + y <= degree; ++y) {
        const double weight = along[x].x * along[y].y / static_cast<double>(points.size());
        for (std::size_t z = 0; x + y + z <= degree; ++z) *term++ += weight * along[z].z;
      }
    }
  }
  return moments;
}

TEST(FarImages, ErrLessThanRoundingForTheCoarsestLatticeOfEachDegree) {
  for (const auto& [side, degree] : {std::pair<std::size_t, int>{4, 16}, {20, 12}, {96, 10}}) {
    Scene scene = built_in_scene("cosmic-web").value().scene;
    scene.count = side * side * side;
    const Snapshot box = build_scene(scene);
    ASSERT_EQ(FarImages::degree_for_lattice(largest_mass(box), total_mass(box)), degree);
    std::vector<glm::dvec3> points;
    points.reserve(box.count());
    for (const Particle& own : box.particles)
      points.push_back((glm::fract(own.position / box.box_size) - 0.5) * double{BOX_SIDE});
    const auto field = [&](int order) {
      FarImages images(BOX_SIDE, order);
      auto series = images.potential(moments_of(points, static_cast<std::size_t>(order)));
      return [images = std::move(images), series = std::move(series)](glm::dvec3 point) {
        return images.acceleration(series, point) * double{BOX_SIDE * BOX_SIDE};
      };
    };
    const auto chosen = field(degree);
    const auto finer = field(degree + 2);
    std::vector<double> errors(2000);
    for (std::size_t k = 0; k < errors.size(); ++k) {
      const glm::dvec3 point = points[k * 7919 % points.size()];
      errors[k] = glm::distance(chosen(point), finer(point));
    }
    EXPECT_LT(quantile(errors, 0.99), 1e-6) << side;
  }
  EXPECT_EQ(FarImages::degree_for_lattice(1, 19 * 19 * 19), 16);
  EXPECT_EQ(FarImages::degree_for_lattice(1, 95 * 95 * 95), 12);
}

TEST(Expansion, HasTheClosedFormsOfFlatAndOpenUniverses) {
  const Expansion flat{0.3, 0.7, 2};
  EXPECT_NEAR(flat.age(1), std::asinh(std::sqrt(0.7 / 0.3)) / (3 * std::sqrt(0.7)), 1e-10);
  EXPECT_NEAR(flat.scale_factor_at(flat.age(0.25)), 0.25, 1e-9);
  EXPECT_NEAR(Expansion().growth(0.5), 0.5, 1e-10);
  const Expansion open{0.25, 0};
  const double x = 3;
  EXPECT_NEAR(open.growth(1),
              2.5 / x * (1 + 3 / x + 3 * std::sqrt((1 + x) / std::pow(x, 3)) * std::log(2 - std::sqrt(x))),
              1e-9);
  for (const Expansion& own : {flat, open})
    EXPECT_NEAR(own.growth_rate(0.5), std::log(own.growth(0.50005) / own.growth(0.49995)) / 2e-4, 1e-6);
  EXPECT_FALSE((Expansion{3, 0}.reaches(1.6)));
  EXPECT_FALSE((Expansion{0.1, 2}.reaches(1)));
}

TEST(Epochs, AreRedshiftsScaleFactorsOrAges) {
  const InputUnits units{gadget_units, Cosmology{49, 1, 0, 0.5}};
  EXPECT_EQ(parse_time("z=3").value().in(units, ""), 0.25);
  EXPECT_EQ(parse_time("a = 0.5").value().in(units, ""), 0.5);
  EXPECT_NEAR(parse_time("13.037 Gyr").value().in(units, ""), 1, 1e-4);
  for (const char* text : {"z=-1", "a=0", "z=2Gyr", "z", "z=a=1"}) EXPECT_FALSE(parse_time(text)) << text;
}

TEST(BuiltInSpectrum, IsNearCambs) {
  const LinearSpectrum spectrum = built_in_spectrum({0, 0.31, 0.69, 0.68}, {0.049 / 0.31, 0.965, 0.81});
  EXPECT_NEAR(spectrum.sigma_8(), 0.81, 1e-9);
  for (const auto& [k, power] :
       {std::pair{0.005, 14676.0}, {0.02, 23802}, {0.07, 9539}, {0.2, 1943}, {1, 67.2}, {5, 1.33}})
    EXPECT_NEAR(spectrum(k) / power, 1, 0.05) << k;
}

Particles scattered(std::size_t count, double side) {
  Random random(3);
  Particles particles(count, {.mass = 2, .component = {ParticleType::halo}});
  for (Particle& own : particles)
    own.position = side * glm::dvec3{random.uniform(), random.uniform(), random.uniform()};
  return particles;
}

TEST(PowerSpectrum, IsThatOfExactSumsOverTheWaves) {
  const Particles particles = scattered(300, 5);
  const PowerSpectrum spectrum = power_spectrum({.particles = particles, .box_size = 5});
  EXPECT_NEAR(spectrum.shot_noise, 125.0 / 300, 1e-12);
  std::array<double, 17> sums{};
  for (int cell = 0; cell < 33 * 33 * 33; ++cell) {
    const glm::dvec3 wave = glm::ivec3(cell / 33 / 33, cell / 33 % 33, cell % 33) - 16;
    const auto bin = static_cast<std::size_t>(std::lround(glm::length(wave)));
    if (bin > 16) continue;
    std::complex<double> sum;
    for (const Particle& own : particles)
      sum += std::polar(1.0 / 300, 2 * std::numbers::pi / 5 * glm::dot(wave, own.position));
    sums.at(bin) += 125 * std::norm(sum);
  }
  ASSERT_EQ(spectrum.bins.size(), 16);
  for (std::size_t k = 0; k < 16; ++k)
    EXPECT_NEAR(spectrum.bins[k].power * static_cast<double>(spectrum.bins[k].waves) / sums.at(k + 1), 1,
                1e-3);
}

/// Two clumps lie across the faces of a box of side 5, each near the density at which groups join up.
Particles clumps() {
  const Box box{5};
  Particles particles = scattered(4000, 5);
  for (std::size_t k = 0; k < 3000; ++k) {
    const glm::dvec3 centre = k % 2 == 0 ? glm::dvec3(0) : glm::dvec3(2, 5, 3);
    particles[k].position = box.wrapped((particles[k].position - 2.5) * 0.17 + centre);
  }
  return particles;
}

TEST(Haloes, AreThoseOfLinkingEveryPair) {
  const Box box{5};
  const Particles particles = clumps();
  const HaloCatalogue found = find_haloes({.particles = particles, .box_size = box.side});
  EXPECT_NEAR(found.linking_length, 1 / std::cbrt(4000), 1e-12);
  std::vector<std::size_t> sizes;
  for (Particles left = particles; !left.empty();) {
    Particles group{left.back()};
    left.pop_back();
    for (std::size_t k = 0; k < group.size(); ++k) {
      const auto friends = std::partition(left.begin(), left.end(), [&](const Particle& own) {
        return glm::length(box.shortest(own.position - group[k].position)) >= found.linking_length;
      });
      group.insert(group.end(), friends, left.end());
      left.erase(friends, left.end());
    }
    if (group.size() >= fewest_in_halo) sizes.push_back(group.size());
  }
  std::ranges::sort(sizes, std::greater());
  ASSERT_GT(sizes.size(), 4);
  ASSERT_EQ(found.haloes.size(), sizes.size());
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    EXPECT_EQ(found.haloes[k].count, sizes[k]);
    EXPECT_LT(found.haloes[k].radius, 0.5);
  }
}

/// Lists every number of an analysis.
std::vector<double> numbers_of(const BoxAnalysis& analysis) {
  std::vector<double> numbers{analysis.haloes.linking_length, analysis.matter.shot_noise};
  for (const SpectrumBin& bin : analysis.matter.bins)
    numbers.insert(numbers.end(), {bin.wave_number, bin.power});
  for (const Halo& own : analysis.haloes.haloes)
    numbers.insert(numbers.end(),
                   {static_cast<double>(own.count), own.mass, own.centre.x, own.velocity.y, own.radius});
  return numbers;
}

TEST(BoxAnalysis, HasTheSameBitsOnAnyNumberOfRanks) {
  Snapshot box{.particles = clumps(), .box_size = 5};
  // One group goes right round the box, through every rank's slab.
  for (std::size_t k = 0; k < 200; ++k)
    box.particles[3000 + k].position = {static_cast<double>(k * 7 % 200) / 40, 2, 2};
  const BoxAnalysis whole = analyse_box(box);
  ASSERT_GT(whole.haloes.haloes.size(), 4);
  // With 90 ranks, a slab is thinner than the linking length, and some ranks have no plane of the mesh.
  for (const std::size_t count : {2U, 7U, 90U})
    on_ranks(count, [&](Communicator& ranks) {
      EXPECT_EQ(numbers_of(analyse_box(divided_among(box, ranks))), numbers_of(whole)) << count;
    });
}

TEST(BoxAnalysis, GivesTheLinearPowerOfAYoungBoxInAnyUnits) {
  Scene scene = built_in_scene("cosmic-web").value().scene;
  scene.count = 32768;
  Snapshot box = build_scene(scene);
  convert_conventions(box, swift_conventions);
  convert_units(box, gadget_units);
  for (const bool own_spectrum : {true, false}) {
    if (!own_spectrum) box.linear_spectrum.reset();
    const PowerSpectrum measured = power_spectrum(box);
    const std::vector<double> linear = linear_powers(box, measured);
    double ratio = 0;
    for (std::size_t k = 4; k < 12; ++k) ratio += measured.bins[k].power / linear.at(k) / 8;
    EXPECT_NEAR(ratio, 1, 0.06);
  }
}

TEST(PerturbedLattice, HasTheSameBitsOnAnyNumberOfRanks) {
  Scene scene = built_in_scene("cosmic-web").value().scene;
  scene.count = 1000;
  const Snapshot whole = build_scene(scene);
  for (const std::size_t count : {3U, 13U})
    on_ranks(count, [&](Communicator& ranks) {
      EXPECT_TRUE(gathered(build_scene(scene, ranks)).particles == whole.particles) << count;
    });
}

}  // namespace
}  // namespace polyglow
