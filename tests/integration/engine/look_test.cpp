// Tests what rendered pictures show: densities, colours, glows, trails, obstacles and picked particles.
#include <numbers>
#include <numeric>

#include "app/engine/frames/frame_schedule.hpp"
#include "app/engine/simulation.hpp"
#include "app/engine/workers/worker/layer_renderer.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/generators/generators.hpp"
#include "compute/model/neighbours.hpp"
#include "compute/model/statistics.hpp"
#include "compute/splat/reference_light.hpp"
#include "tests/support/stage.hpp"
#include "tests/support/systems.hpp"

#include <glm/gtc/packing.hpp>

namespace polyglow {
namespace {

class Looks : public Stage {
 protected:
  static double mass_of(const DensityMap& map) {
    return std::accumulate(map.values.begin(), map.values.end(), 0.0) * map.pixel * map.pixel;
  }

  /// Makes two uniform spheres: a light, slow one at x = -1 and a heavy, fast one at x = 1.
  static Snapshot two_balls() {
    Random random(1);
    Particles particles = make_particles(draw_sphere, 2000, random, 0);
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const bool right = i % 2 == 1;
      particles[i] = {.mass = right ? 1e-3 : 1e-5,
                      .position = 0.3 * particles[i].position + glm::dvec3(right ? 1 : -1, 0, 0),
                      .velocity = {0, right ? 3 : 1, 0},
                      .component = {.type = right ? ParticleType::gas : ParticleType::disk}};
    }
    return {particles};
  }

  double total_light(Simulation& simulation, const View& view) {
    offscreen.gather(simulation, view);
    const std::vector<float> light = offscreen.light();
    return std::accumulate(light.begin(), light.end(), 0.0);
  }
};

TEST_F(Looks, EveryEstimateOfDensityFollowsAPlummerSphere) {
  const Snapshot sphere = make_scene("plummer", 20000, 1).value();
  const auto expect_true_densities = [&](const char* estimate, const auto& density_of) {
    for (const double radius : {0.3, 1.0, 2.5}) {
      std::vector<double> ratios;
      for (std::size_t i = 0; i < sphere.particles.size(); ++i) {
        const double r = glm::length(sphere.particles[i].position);
        const double truth = 3 / (4 * std::numbers::pi * std::pow(plummer_radius, 3)) *
                             std::pow(1 + std::pow(r / plummer_radius, 2), -2.5);
        if (std::abs(r / radius - 1) < 0.1) ratios.push_back(density_of(i) / truth);
      }
      EXPECT_NEAR(quantile(ratios, 0.5), 1, 0.25) << estimate << " at " << radius;
    }
  };
  for (const SolverKind solver : {SolverKind::direct, SolverKind::tree}) {
    const auto simulation = start(sphere, {.time_step = 0.01, .solver = solver}, {{0, 0}});
    simulation->advance(1);
    const Readings readings = simulation->inspector().read(spread_indices(20000, 20000));
    expect_true_densities(name_of(solver).data(), [&](std::size_t i) { return readings[i].density; });
  }
  const std::vector<float> spacings = local_spacings(sphere.particles, 1);
  expect_true_densities("neighbours", [&](std::size_t i) { return 1 / 20000.0 / std::pow(spacings[i], 3); });
}

TEST_F(Looks, ProjectedDensityOfAPlummerSphereIsTheAnalyticProfileInAnyUnits) {
  constexpr double parsec = 3.0857e16;
  constexpr double mass = 2e35;
  const Particles particles = rescaled(make_scene("plummer", 150'000, 2)->particles, parsec, mass, 2e4);
  const auto simulation =
      start({particles}, {.gravitational_constant = 6.674e-11, .time_step = 1e10}, {{0, 0}});
  const DensityMap map = offscreen.project(*simulation, from_above(6 * parsec, 200));
  for (const double radius : {0.15, 0.5, 1.0, 2.0}) {
    double found = 0;
    double truth = 0;
    for (std::size_t i = 0; i < map.values.size(); ++i) {
      const double r = glm::length(glm::dvec2(i % 200, i / 200) - 99.5) * map.pixel / parsec;
      if (std::abs(r - radius) > 0.15) continue;
      found += map.values[i];
      truth += mass / (parsec * parsec) / std::numbers::pi *
               std::pow(plummer_radius / (r * r + plummer_radius * plummer_radius), 2);
    }
    EXPECT_NEAR(found / truth, 1, 0.03) << radius;
  }
  const auto within = std::ranges::count_if(particles, [](const Particle& particle) {
    return std::max(std::abs(particle.position.x), std::abs(particle.position.y)) < 3 * parsec;
  });
  EXPECT_NEAR(mass_of(map) / mass, static_cast<double>(within) / 150'000, 0.002);
}

TEST_F(Looks, ProjectedDensitySumsToTheMassThatIsShown) {
  const auto simulation = start(two_balls(), {.time_step = 0.01}, {{0, 0, 0}});
  View view = from_above(6);
  view.camera.target.y = -0.5;
  const DensityMap both = offscreen.project(*simulation, view);
  EXPECT_NEAR(mass_of(both), 1.01, 2e-6);
  // The heavy ball is above the centre, and to the right.
  EXPECT_NEAR(both.values[53 * 128 + 85] / (1 / (4 * std::numbers::pi / 3 * 0.027) * 0.6), 1, 0.25);
  view.look.components[Component{ParticleType::gas}.index()].hidden = true;
  EXPECT_NEAR(mass_of(offscreen.project(*simulation, view)), 0.01, 2e-8);
  EXPECT_NEAR(mass_of(offscreen.project(*simulation, from_above(6e4))), 1.01, 2e-6);
}

TEST_F(Looks, ProjectedDensityShowsAFewBodiesApartWithTheirWholeMass) {
  const Snapshot pair{{{.mass = 3, .position = {-1, 0, 0}}, {.mass = 1, .position = {1, 0, 0}}}};
  const DensityMap map = offscreen.project(*start(pair), from_above(6));
  EXPECT_NEAR(mass_of(map), 4, 1e-5);
  EXPECT_EQ(map.values[64 * 128 + 64], 0);
}

TEST_F(Looks, AQuantityHasTheColourOfItsPlaceOnTheBarWhateverTheSplit) {
  const auto alone = [&](const View& view) { return draw(*start(two_balls()), view); };
  for (const auto& [colouring, range] :
       {std::pair{Colouring::speed, glm::dvec2(0, 4)}, {Colouring::mass, {1e-6, 1e-2}}}) {
    View view = from_above(3);
    view.colouring = colouring;
    view.look = {.map = ColourMap::plasma, .range = range};
    const Image image = alone(view);
    for (const auto& [x, place] : {std::pair{-1.0, 0.25F}, {1.0, 0.75F}}) {
      EXPECT_LT(glm::distance(glm::normalize(pixel_at(image, view, {x, 0})),
                              glm::normalize(glm::dvec3(colour_at(ColourMap::plasma, place)))),
                0.02);
    }
    EXPECT_LE(largest_difference(draw(*start(two_balls(), {.time_step = 0.01}, {{0, 0, 0}}), view), image),
              1);
  }
}

TEST_F(Looks, ComponentsAreHiddenAndTintedApart) {
  const auto simulation = start(two_balls());
  View view = from_above(3);
  view.look.components[Component{ParticleType::gas}.index()].hidden = true;
  view.look.components[Component{ParticleType::disk}.index()].tint = {0, 1, 0};
  const Image image = draw(*simulation, view);
  EXPECT_LT(glm::length(pixel_at(image, view, {1, 0})), 5);
  EXPECT_GT(pixel_at(image, view, {-1, 0}).g, 100);
  EXPECT_LT(pixel_at(image, view, {-1, 0}).b, 20);
}

TEST_F(Looks, ADraftKeepsTheLight) {
  const auto simulation = start(make_scene("galaxy", 40000, 1).value());
  View view = automatic_view(*simulation, 200, 120);
  view.look.stars = 0;
  const double whole = total_light(*simulation, view);
  view.subset = 0.125;
  EXPECT_NE(total_light(*simulation, view), whole);
  EXPECT_NEAR(total_light(*simulation, view) / whole, 1, 0.05);
}

TEST_F(Looks, NothingFlickersAsTheCameraClosesIn) {
  const auto simulation = start(make_scene("galaxy", 3000, 1).value());
  View view = automatic_view(*simulation, 160, 120);
  view.look.stars = 0;
  std::vector<Image> frames;
  // Every glow passes from one level of the pyramid to the next.
  for (int frame = 0; frame < 72; ++frame, view.camera.distance *= 0.99)
    frames.push_back(draw(*simulation, view));
  // This is the largest difference of a frame from the mean of its neighbours. Rounding explains one level.
  double flicker = 0;
  for (std::size_t frame = 1; frame + 1 < frames.size(); ++frame) {
    for (std::size_t i = 0; i < frames[frame].pixels.size(); ++i)
      flicker =
          std::max(flicker, std::abs(frames[frame].pixels[i] -
                                     (frames[frame - 1].pixels[i] + frames[frame + 1].pixels[i]) / 2.0));
  }
  EXPECT_LE(flicker, 2);
}

TEST_F(Looks, AWholeStepsLeadIsTheNextStep) {
  const auto simulation = start(two_balls(), {.softening = 0.1, .time_step = 0.05});
  View view = from_above(3);
  view.look.smoothing = 0;
  view.lead = seek_frame(*simulation, 0.9999, {}).value();
  EXPECT_EQ(simulation->step(), 0);
  const Image ahead = draw(*simulation, view);
  view.lead = seek_frame(*simulation, 1, {}).value();
  EXPECT_EQ(simulation->step(), 1);
  EXPECT_LE(largest_difference(draw(*simulation, view), ahead), 3);
}

TEST_F(Looks, ASphereIsDrawnAndHidesWhatIsBehindIt) {
  Snapshot sheet;
  for (int row = -50; row < 50; ++row) {
    for (int column = -50; column < 50; ++column)
      sheet.particles.push_back({0, 0, {0.04 * column, 0.04 * row, -2}});
  }
  const Parameters parameters{.time_step = 1, .external_forces = {.obstacles = {{.radius = 0.5}}}};
  const View view = from_above(4);
  const Image image = draw(*start(sheet, parameters), view);
  EXPECT_LT(pixel_at(image, view, {0.2, -0.2}).x, pixel_at(image, view, {1, 0}).x - 30);
  sheet.particles.resize(1);
  EXPECT_GT(pixel_at(draw(*start(sheet, parameters), view), view, {0, 0}).z, 30);
}

TEST_F(Looks, BodiesLeaveTrailsWhateverTheSplit) {
  const Snapshot eight = make_scene("figure-eight", 3, 1).value();
  View view = from_above(2.4, 240);
  const auto after_a_while = [&](const WorkerPlan& plan) {
    const auto simulation = start(eight, {.time_step = 0.005}, plan);
    seek_frame(*simulation, 101, {});
    return draw(*simulation, view);
  };
  const Image image = after_a_while({{0}});
  // The third body, which is red, started at the origin.
  EXPECT_GT(pixel_at(image, view, {-0.0545, -0.0505}).r, 120);
  EXPECT_GT(part_above(image, 240), 0);
  EXPECT_LT(part_above(image, 30), 0.05);
  EXPECT_LE(largest_difference(after_a_while({{0, 0, 0}}), image), 1);
  view.look.trails = false;
  EXPECT_LT(pixel_at(after_a_while({{0}}), view, {-0.0545, -0.0505}).r, 10);
}

TEST_F(Looks, AParticleIsPickedAndFollowedOnAnyWorker) {
  Snapshot balls = two_balls();
  balls.particles[1234].position = {0.5, 1, 0};
  const auto simulation =
      start(balls, {.softening = 0.1, .time_step = 0.01, .solver = SolverKind::tree}, {{0, 0}});
  View view = from_above(4, 400);
  EXPECT_EQ(simulation->inspector().particle_at(view, {253, 298}), 1234);
  EXPECT_EQ(simulation->inspector().particle_at(view, {200, 20}), std::nullopt);
  simulation->inspector().follow(1234);
  seek_frame(*simulation, 3, {});
  view.follows = true;
  EXPECT_EQ(offscreen.gather(*simulation, view).view.camera.target, simulation->particles()[1234].position);
  view.look.components[Component{ParticleType::disk}.index()].hidden = true;
  EXPECT_EQ(simulation->inspector().particle_at(view, {253, 298}), std::nullopt);
}

/// Measures the shape of a lone light in finished pictures.
class Roundness : public Stage {
 protected:
  /// Compares the radii of several isophotes along the diagonals with those along the axes, for a light at
  /// the origin. The view shifts it to several places among the pixels and the bloom's cells.
  void expect_round(Simulation& simulation, View view, double stops) {
    SCOPED_TRACE(testing::Message() << view.height << " pixels, " << stops << " stops, bloom "
                                    << view.look.bloom);
    constexpr std::array<double, 7> levels{20, 30, 45, 70, 100, 140, 190};
    std::array<glm::dvec2, levels.size()> sums{};
    for (const glm::dvec2 shift : {glm::dvec2(0, 0), {1.5, 2.5}, {4.3, 3.8}, {6.5, 0.2}}) {
      view.camera.target = glm::dvec3(-shift * view.camera.span() / static_cast<double>(view.height), 0);
      const Image image{view.width, view.height, read_pixels(offscreen.render(simulation, view, stops))};
      const glm::dvec2 centre = glm::dvec2(view.width, view.height) / 2.0 + shift * glm::dvec2(1, -1);
      for (std::size_t level = 0; level < levels.size(); ++level) {
        glm::dvec2 radii{0};
        for (int ray = 0; ray < 8; ++ray)
          radii[ray % 2] += reach(image, centre, ray * std::numbers::pi / 4, levels.at(level)) / 4;
        sums.at(level) += radii;
        // A smaller isophote has the shape of its few pixels, and is round only on average.
        if (radii.x > 5) {
          EXPECT_NEAR(radii.y / radii.x, 1, 0.08) << levels.at(level);
        }
      }
    }
    for (const glm::dvec2 sum : sums) EXPECT_NEAR(sum.y / sum.x, 1, 0.07);
  }

 private:
  /// Returns the distance in pixels at which the interpolated red first falls below `level`.
  static double reach(const Image& image, glm::dvec2 centre, double angle, double level) {
    const auto red = [&](int x, int y) -> double {
      return image.pixels.at(3 * static_cast<std::size_t>(std::ptrdiff_t{y} * image.width + x));
    };
    for (int step = 0;; ++step) {
      const double radius = 0.02 * step;
      const glm::dvec2 place = centre - 0.5 + radius * glm::dvec2(std::cos(angle), std::sin(angle));
      const glm::ivec2 at(place);
      const glm::dvec2 beyond = glm::fract(place);
      if (std::lerp(std::lerp(red(at.x, at.y), red(at.x + 1, at.y), beyond.x),
                    std::lerp(red(at.x, at.y + 1), red(at.x + 1, at.y + 1), beyond.x), beyond.y) < level)
        return radius;
    }
  }
};

TEST_F(Roundness, ABodyIsRoundAtAnyExposure) {
  const auto simulation = start({{{.mass = 1}}});
  for (const double bloom : {0, 1}) {
    View view = from_above(1, 256);
    view.look.bloom = bloom;
    for (const double stops : {0, 4}) expect_round(*simulation, view, stops);
  }
}

TEST_F(Roundness, ABrightStarAndItsBloomAreRound) {
  // A star's brightness comes from its index. The brightest is at the origin, and the others are out of
  // sight.
  constexpr std::size_t brightest = 87;
  Particles stars(400, {.mass = 1, .component = {.type = ParticleType::star}});
  for (std::size_t i = 0; i < stars.size(); ++i)
    stars[i].position.x = i == brightest ? 0 : 10 + 0.01 * static_cast<double>(i);
  const auto simulation = start({stars});
  // In the larger picture, part of the star is on the pyramid's second level.
  for (const int side : {400, 800}) {
    for (const double stops : {0, 4}) expect_round(*simulation, from_above(1, side), stops);
  }
}

/// Splats particles into an image on one device, without OpenGL.
class SplatTestRenderer {
 public:
  static constexpr std::size_t side = 256;
  static constexpr Projection above{
      .eye = {0, 0, 4}, .right = {1, 0, 0}, .up = {0, 1, 0}, .forward = {0, 0, -1}, .distance = 4};

  SplatTestRenderer() { splatter_.resize(side, side); }

  std::vector<double> green(const Particles& particles, const std::vector<float>& lengths,
                            const Palette& palette, const SplatParameters& splat_parameters) {
    const cl::Buffer widths = device_.upload(lengths);
    splatter_.splat({device_, HostState(particles, {}, {}), {0, particles.size()}}, palette, above,
                    splat_parameters, &widths);
    splatter_.flatten(image_);
    std::vector<double> values;
    values.reserve(side * side);
    for (const std::uint64_t pixel : device_.read_all<std::uint64_t>(image_, side * side))
      values.push_back(glm::unpackHalf4x16(pixel).g);
    return values;
  }

 private:
  ProgramCache programs_;
  Device device_{list_devices().front(), programs_};
  cl::Buffer image_ = device_.allocate(side * side * 8);
  Splatter splatter_{device_, Precision::fp32};
};

TEST(Glow, IsRoundAndAsWideAsAskedWhereverItFalls) {
  SplatTestRenderer renderer;
  const Palette palette{
      std::vector(component_count, Appearance{.light = glm::vec3(0x1p30F), .inverse_mean_mass = 1}), 1};
  // The splat widens this particle by a fixed factor, which the first trial measures.
  double factor = 0;
  for (int trial = 0; trial < 12; ++trial) {
    const glm::dvec2 centre(128 + 1.7 * trial, 128 - 2.3 * trial);
    const auto length = static_cast<float>(0.04 * std::pow(1.12, trial));
    const std::vector<double> light =
        renderer.green({{.mass = 1, .position = {(centre - 128.0) / 64.0, 0}}}, {length}, palette, {});
    double sum = 0;
    glm::dvec3 moments{0};
    for (std::size_t i = 0; i < light.size(); ++i) {
      const glm::dvec2 offset =
          glm::dvec2(i % SplatTestRenderer::side, i / SplatTestRenderer::side) + 0.5 - centre;
      sum += light[i];
      moments += light[i] * glm::dvec3(offset * offset, glm::dot(offset, offset));
    }
    const double width = std::sqrt(moments.z / sum / 2) / length;
    if (trial == 0) factor = width;
    EXPECT_NEAR(width / factor, 1, 0.12) << trial;
    EXPECT_NEAR(std::sqrt(moments.x / moments.y), 1, 0.12) << trial;
  }
}

TEST(Glow, AgreesWithThePlainSumAtEachLevelOfCare) {
  SplatTestRenderer renderer;
  const Snapshot sphere = make_scene("plummer", 5000, 1).value();
  const std::vector<float> lengths = local_spacings(sphere.particles, 1);
  const Palette palette = make_palette(sphere, std::vector<double>(component_count), {});
  for (const std::uint32_t deposit_mode : {DEPOSIT_BLENDED, DEPOSIT_ONE_LEVEL, DEPOSIT_ONE_CELL}) {
    const SplatParameters splat_parameters{.more_stars = 1.5, .deposit_mode = deposit_mode};
    const std::vector<double> light = renderer.green(sphere.particles, lengths, palette, splat_parameters);
    const std::vector<glm::dvec3> truth =
        reference_light(sphere.particles, lengths, {}, palette, SplatTestRenderer::above, splat_parameters,
                        glm::ivec2(SplatTestRenderer::side));
    glm::dvec2 sums{0};
    for (std::size_t i = 0; i < light.size(); ++i)
      sums += glm::dvec2(std::abs(light[i] - truth[i].g), truth[i].g);
    EXPECT_LT(sums.x / sums.y, 5e-4) << deposit_mode;
  }
}

}  // namespace
}  // namespace polyglow
