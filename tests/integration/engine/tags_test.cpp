#include <gmock/gmock.h>

#include "app/engine/frames/annotations.hpp"
#include "app/engine/playback/playback.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/running.hpp"
#include "tests/support/scene_text.hpp"
#include "tests/support/stage.hpp"

namespace polyglow {
namespace {

class Tagging : public Stage {
 protected:
  static const Tag& tag_of(ParticleSystem& system, std::size_t place) {
    return *system.inspector().frame_info()->marks.tags.at(place);
  }

  /// Tags by a query, and expects exactly the particles that pass a test on the host.
  static void expect_tagged(ParticleSystem& system, const TagQuery& query, const View& view,
                            const std::function<bool(const Reading&)>& passes) {
    const std::size_t place = system.inspector().tag(query, view);
    std::size_t count = 0;
    for (const Reading& reading : system.inspector().read(spread_indices(system.count(), system.count()))) {
      ASSERT_EQ(tag_of(system, place).holds(reading.input_index), passes(reading)) << reading.input_index;
      count += passes(reading) ? 1U : 0U;
    }
    EXPECT_EQ(tag_of(system, place).count, count);
    EXPECT_GT(count, 10);
    system.inspector().remove_tag(place);
  }

  /// Two sheets of particles, one on each side of x = 0. Only the left has a field, which grows with y.
  static Snapshot sheets() {
    Snapshot system;
    OtherFields fields;
    for (std::int64_t id = 0; id < 800; ++id) {
      const glm::dvec3 place(static_cast<double>(id % 20) / 20 + (id < 400 ? -1.5 : 0.5),
                             static_cast<double>(id % 400 - id % 20) / 200 - 1, 0);
      system.particles.push_back({id, 1e-6, place, {id < 400 ? 2 : -2, 0, 0}});
      if (id < 400)
        fields.field("Temperature").set(static_cast<std::size_t>(id), std::pow(10, 45 + 3 * place.y));
    }
    fields.complete(800);
    system.file_fields = std::make_shared<const FileFields>([fields] { return fields; });
    return system;
  }
};

TEST_F(Tagging, FindsWhatTheHostWouldOnSeveralWorkersAndChangesNoBit) {
  const Parameters parameters{.softening = 0.1, .time_step = 0.05, .solver = SolverKind::tree};
  const auto run = start(make_scene("collision", 2000, 1).value(), parameters, {{0, 0, 0}});
  run_to(*run, 5);
  View view = from_above(40);
  expect_tagged(*run, {TagTest::box, {70, 50, 110, 66}}, view, [&](const Reading& own) {
    const glm::dvec2 pixel =
        view.pixel_at(view.camera.place_of(own.particle.position).value_or(glm::dvec2(9)));
    return pixel.x >= 70 && pixel.y >= 50 && pixel.x <= 110 && pixel.y <= 66;
  });
  expect_tagged(*run, {TagTest::distance, {0, 3, 0, 0}, {-9, 1, 0}, {}, false}, view, [](const Reading& own) {
    return glm::distance(own.particle.position, {-9, 1, 0}) <= 3 &&
           own.particle.component.type != ParticleType::halo;
  });
  expect_tagged(*run, {TagTest::speed, {1.2, 9, 0, 0}}, view,
                [](const Reading& own) { return glm::length(own.particle.velocity) >= 1.2; });
  expect_tagged(*run, {TagTest::mass, {0.01, 1, 0, 0}}, view,
                [](const Reading& own) { return own.particle.mass >= 0.01; });
  expect_tagged(*run, {TagTest::density, {0.05, 1e9, 0, 0}}, view,
                [](const Reading& own) { return own.density >= 0.05; });
  view.look.slab = 1;
  view.look.components[Component{ParticleType::disk, 1}.index()].hidden = true;
  expect_tagged(*run, {TagTest::y, {-2, 0.5, 0, 0}}, view, [](const Reading& own) {
    const Particle& p = own.particle;
    return p.position.y >= -2 && p.position.y <= 0.5 && std::abs(p.position.z) <= 0.5 &&
           p.component != Component{ParticleType::disk, 1};
  });
  EXPECT_THAT(complaint([&] {
                run->inspector().tag({TagTest::x, {900, 901, 0, 0}}, view);
              }),
              testing::HasSubstr("none of the particles"));
  for (std::size_t k = 0; k < most_tags; ++k) run->inspector().tag({TagTest::x, {0, 99, 0, 0}}, view);
  EXPECT_THAT(complaint([&] {
                run->inspector().tag({TagTest::x, {0, 99, 0, 0}}, view);
              }),
              testing::HasSubstr("up to 8 tags"));

  const auto plain = start(make_scene("collision", 2000, 1).value(), parameters);
  EXPECT_TRUE(outcome(*run, 12) == outcome(*plain, 12));
}

TEST_F(Tagging, ColoursFollowTheParticlesForwardsAndBackAndTheRestCanBeHidden) {
  const auto run = start(sheets(), {.softening = 0.1, .time_step = 0.1}, {{0, 0}});
  const SavedState first = run->save_state();
  run_to(*run, 10);
  View view = from_above(4);
  view.look.stars = view.look.bloom = 0;
  view.look.smoothing = 0.5;
  const auto green_side = [&] {
    const Image image = draw(*run, view);
    const auto greenness = [&](double x) {
      return pixel_at(image, view, {x, 0}).g - pixel_at(image, view, {x, 0}).r;
    };
    return greenness(1) > 30 && greenness(-1) <= 0 ? 1 : greenness(-1) > 30 && greenness(1) <= 0 ? -1 : 0;
  };
  run->inspector().tag({TagTest::x, {0, 9, 0, 0}}, view);
  EXPECT_EQ(green_side(), 1);
  run->restore(first);
  EXPECT_EQ(green_side(), -1);
  view.tags.rest = 0;
  const Image alone = draw(*run, view);
  EXPECT_LT(pixel_at(alone, view, {1, 0}).r, 3);
  EXPECT_FALSE(run->inspector().particle_at(view, {96, 64}));
  run->deploy({{0}});
  EXPECT_LE(largest_difference(draw(*run, view), alone), 1);
  view.tags.ignored[0] = true;
  EXPECT_GT(pixel_at(draw(*run, view), view, {1, 0}).r, 60);
}

TEST_F(Tagging, AFieldColoursAndSelectsThoseThatHaveIt) {
  const auto run = start(sheets(), {.softening = 0.1, .time_step = 0.1}, {{0, 0}});
  View view = from_above(4);
  view.colouring = Colouring::field;
  view.look = {.range = {{1e42, 1e48}}, .smoothing = 0.5, .stars = 0, .bloom = 0, .field = "Density"};
  EXPECT_THAT(complaint([&] { run->inspector().prepare_for(view.colouring, view.look); }),
              testing::HasSubstr("no field 'Density'; it has Temperature"));
  view.look.field = "Temperature";
  run->inspector().prepare_for(view.colouring, view.look);
  const Image image = draw(*run, view);
  for (const double y : {-0.7, 0.0, 0.7}) {
    const glm::dvec3 expected = colour_at(ColourMap::viridis, static_cast<float>(y + 1) / 2);
    EXPECT_GT(glm::dot(glm::normalize(pixel_at(image, view, {-1, y})), glm::normalize(expected)), 0.985) << y;
  }
  EXPECT_LT(glm::length(pixel_at(image, view, {1, 0})), 5);
  expect_tagged(
      *run, {TagTest::field, {1.1e45, 1e50, 0, 0}, {}, run->inspector().file_fields().values("Temperature")},
      view, [](const Reading& own) { return own.particle.position.x < 0 && own.particle.position.y > 0.05; });
}

TEST_F(Tagging, StaysWithTheIdsThroughASeries) {
  const auto shuffled = [](std::size_t index) {
    Snapshot snapshot = sheets();
    snapshot.particles.resize(800 - 100 * index);
    std::swap(snapshot.particles.front(), snapshot.particles.at(37 * index));
    std::ranges::reverse(std::span(snapshot.particles).first(200 * index));
    return snapshot;
  };
  Playback playback(shuffled(0), {3, shuffled}, devices, {{0, 0}}, offscreen.screen());
  playback.show(1);
  playback.inspector().tag({TagTest::x, {0, 9, 0, 0}}, from_above(4));
  for (const std::size_t index : {2U, 0U, 1U}) {
    playback.show(static_cast<double>(index));
    draw(playback, from_above(4));
    for (std::size_t row = 0; const Particle& particle : shuffled(index).particles)
      ASSERT_EQ(tag_of(playback, 0).holds(row++), particle.id >= 400 && particle.id < 700);
  }
}

TEST_F(Tagging, LabelsStandAtTheNamedGroupsAndAxesHaveRoundTicks) {
  Snapshot system = make_scene("collision", 2000, 1).value();
  system.view_settings.names[1] = "Andromeda";
  const auto run = start(system, {.softening = 0.1, .time_step = 0.05}, {{0, 0}});
  View view = from_above(40);
  view.look.labels = view.look.axes = true;
  run->inspector().prepare_for(view.colouring, view.look);
  run_to(*run, 40);
  std::map<std::string, glm::vec2> words;
  for (const Annotation& own : annotations_of(view, *run->inspector().frame_info(), {}))
    words.emplace(own.words, own.from);
  const glm::dvec3 centre = bulk_of(of_type(group_of(run->particles(), 1), ParticleType::bulge)).centre;
  EXPECT_LT(glm::distance(40.0F * words.at("Andromeda"), glm::vec2(centre)), 0.3);
  EXPECT_LT(words.at("Galaxy 1").x, 0);
  EXPECT_EQ(words.at("10"), glm::vec2(0.25, 0));
  EXPECT_FALSE(words.contains("z"));
}

}  // namespace

}  // namespace polyglow
