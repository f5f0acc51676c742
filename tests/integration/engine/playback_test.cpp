// Tests the playback of snapshot series, changes of parameters during a run, and a run's history.
#include <gmock/gmock.h>

#include "app/engine/live/live_run.hpp"
#include "app/engine/simulation.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/neighbours.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"
#include "tests/support/stage.hpp"

namespace polyglow {
namespace {

class Playing : public Stage {
 protected:
  std::unique_ptr<Playback> play(Series series, const WorkerPlan& plan = {{0}}) {
    Snapshot first = series.read(0);
    return std::make_unique<Playback>(std::move(first), std::move(series), devices, plan, offscreen.screen());
  }

  static glm::dvec3 on_ring(std::int64_t id, double time) {
    const double angle = 0.1 * static_cast<double>(id) + time;
    return {std::cos(angle), std::sin(angle), 0.01 * static_cast<double>(id)};
  }

  /// Makes a snapshot of circular orbits, which advance half a radian from one snapshot to the next. Each
  /// snapshot has a different order and one particle fewer.
  static Snapshot ring(std::size_t index) {
    Snapshot snapshot{.particles = {}, .time = 0.5 * static_cast<double>(index)};
    for (std::int64_t id = 0; id < 100 - static_cast<std::int64_t>(index); ++id) {
      const glm::dvec3 place = on_ring(id, snapshot.time);
      snapshot.particles.push_back({id, 1, place, {-place.y, place.x, 0}});
    }
    std::rotate(snapshot.particles.begin(),
                snapshot.particles.begin() + static_cast<std::ptrdiff_t>(7 * index),
                snapshot.particles.end());
    return snapshot;
  }
};

TEST_F(Playing, MovesParticlesAlongTheirOrbitsById) {
  const auto playback = play({4, ring}, {{0, 0}});
  playback->inspector().follow(50);
  for (const double position : {0.5, 2.25, 3.0, 1.75}) {
    playback->show(position);
    if (position == 3) playback->deploy({{0, 0, 0}});
    EXPECT_EQ(playback->count(), 100 - static_cast<std::size_t>(position));
    EXPECT_DOUBLE_EQ(playback->inspector().frame_info()->time, position / 2);
    EXPECT_EQ(playback->inspector().frame_info()->watched.value().particle.id, 50);
    for (const Reading& reading : playback->inspector().read(spread_indices(playback->count(), 100))) {
      // The particle that the next snapshot lacks moves on at its own velocity. Linear interpolation of the
      // others would be off by 0.03.
      const bool last = reading.particle.id + 1 == static_cast<std::int64_t>(playback->count());
      EXPECT_LT(glm::distance(reading.particle.position, on_ring(reading.particle.id, position / 2)),
                last ? 0.08 : 3e-4);
    }
  }
}

TEST_F(Playing, DoesNotShowTheSplitOrJumpAtASnapshot) {
  const auto moved = [](std::size_t index) {
    Snapshot galaxy = make_scene("galaxy", 2000, 1).value();
    for (Particle& particle : galaxy.particles) particle.position *= 1 + 0.3 * static_cast<double>(index);
    return galaxy;
  };
  const auto at = [&](double position, const WorkerPlan& plan) {
    const auto playback = play({3, moved}, plan);
    playback->show(position);
    EXPECT_DOUBLE_EQ(playback->inspector().frame_info()->time, position);
    return draw(*playback, from_above(12));
  };
  const Image second = at(1, {{0}});
  EXPECT_LE(largest_difference(at(0.9999, {{0, 0}, {1, 3}}), second), 2);
  EXPECT_GT(largest_difference(at(0.5, {{0}}), second), 30);
}

TEST_F(Playing, ReadsAheadAndPausesAtABadSnapshot) {
  std::array<std::atomic<int>, 9> readings{};
  const auto read = [&](std::size_t index) {
    ++readings.at(index);
    return index == 5 ? throw InputError("the sixth is torn") : ring(index);
  };
  LiveRun run([&] { return play({readings.size(), read}); }, true, [] {});
  ASSERT_TRUE(eventually([&] { return readings[3] == 1; }));
  EXPECT_EQ(run.status().playhead, 0);
  EXPECT_EQ(readings[4], 0);
  run.pace_playing(30, false);
  run.set_paused(false);
  ASSERT_TRUE(eventually([&] { return run.status().troubles == 1 && run.status().paused; }));
  EXPECT_EQ(run.status().trouble, "the sixth is torn");
  EXPECT_EQ(readings[0], 1);
  EXPECT_EQ(readings[2], 1);
  run.step_once();
  ASSERT_TRUE(eventually([&] { return run.status().count == 94; }));
  run.set_paused(false);
  EXPECT_TRUE(eventually([&] { return run.status().playhead == 8 && run.status().paused; }));
}

TEST_F(Playing, SavesTheSnapshotAsItWasRead) {
  const auto softened = [](std::size_t index) {
    Snapshot snapshot = ring(index);
    snapshot.softening = 0.25;
    return snapshot;
  };
  const auto playback = play({3, softened});
  playback->show(1.5);
  const Snapshot saved = playback->capture().value().snapshot();
  EXPECT_TRUE(saved.particles == ring(1).particles);
  EXPECT_EQ(saved.time, 0.5);
  EXPECT_EQ(saved.softening, 0.25);
}

TEST(MatchById, PairsRepeatedIdsInOrder) {
  EXPECT_THAT(match_by_id({{.id = 7}, {.id = 2}, {.id = 7}, {.id = 7}, {.id = 4}},
                          {{.id = 9}, {.id = 7}, {.id = 7}, {.id = 2}}),
              testing::ElementsAre(1, 3, 2, 4, 4));
}

TEST(Retuning, GoesOnAsFromACheckpointAndResetsToTheInput) {
  const Snapshot input = make_scene("plummer", 600, 1).value();
  Simulation simulation(input, {.softening = 0.05, .time_step = 0.01}, list_devices(), {{0, 0}});
  seek_frame(simulation, 3, {});
  for (const Parameters& parameters : {Parameters{.softening = 0.05, .time_step = 0.02},
                                       {.softening = 0.1, .time_step = 0.02, .solver = SolverKind::tree}}) {
    Simulation resumed(simulation.capture()->checkpoint(), parameters, list_devices(), {{0}});
    simulation.retune(parameters);
    for (Simulation* run : {&simulation, &resumed})
      seek_frame(*run, static_cast<double>(run->step() + 2), {});
    EXPECT_TRUE(simulation.particles() == resumed.particles());
  }
  EXPECT_DOUBLE_EQ(simulation.time(), 0.11);
  EXPECT_THAT(complaint([&] { simulation.retune({.time_step = -1}); }), testing::HasSubstr("above 0"));
  EXPECT_THAT(complaint([&] {
                simulation.retune({.time_step = 1, .precision = Precision::fp64, .solver = SolverKind::tree});
              }),
              testing::HasSubstr("single precision"));
  EXPECT_EQ(simulation.advance(1), 1);
  simulation.reset();
  EXPECT_EQ(simulation.parameters().softening, 0.1);
  EXPECT_TRUE(simulation.particles() == input.particles);
}

TEST(History, KeepsAWholeRunInFewEvenPoints) {
  History history;
  const Totals first{1, -3, {0, 0, 0}};
  for (int step = 0; step <= 10000; ++step) history.add(step, first, {1.5, -3, {0, 2, 0}}, 4, 0.25);
  const std::vector<HistoryPoint>& points = history.points();
  EXPECT_TRUE(points.size() > 250 && points.size() <= 512);
  EXPECT_EQ(points.front().time, 0);
  EXPECT_EQ(points.back().time, 10000);
  EXPECT_NEAR(points[points.size() / 2].time, 5000, 100);
  EXPECT_EQ(points.back().energy_error, 0.25);
  EXPECT_EQ(points.back().momentum_error, 0.5);
  EXPECT_EQ(points.back().virial_ratio, 1);
}

}  // namespace
}  // namespace polyglow
