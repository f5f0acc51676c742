// Measures selections from the question to the first picture that shows them, and what rewinding costs.
// Usage: benchmark_exploring PARTICLES [WORKERS [SECONDS]]
#include <fmt/format.h>

#include <thread>

#include "app/engine/failure.hpp"
#include "app/engine/frames/offscreen.hpp"
#include "app/engine/live/live_run.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

std::unique_ptr<Simulation> start_collision(std::size_t count, std::size_t workers,
                                            const std::optional<Screen>& screen) {
  Snapshot system = make_scene("collision", count, 1).value();
  const Parameters parameters{
      .softening = system.softening.value(), .time_step = 0.01, .solver = SolverKind::tree};
  return std::make_unique<Simulation>(std::move(system), parameters, list_devices(),
                                      WorkerPlan{std::vector<std::size_t>(workers)}, screen);
}

void time_tags(std::size_t count, std::size_t workers) {
  Offscreen offscreen(std::nullopt, list_devices().front());
  const auto simulation = start_collision(count, workers, offscreen.screen());
  simulation->advance(1);
  const View view = automatic_view(*simulation, 1920, 1080);
  const auto draw = [&] {
    const Stopwatch stopwatch;
    offscreen.render(*simulation, view);
    glFinish();
    return 1000 * stopwatch.seconds();
  };
  draw();
  fmt::print("  a picture with no tag: {:.1f} ms\n", draw());
  const auto field = std::make_shared<const FieldValues>(FieldValues{"field", std::vector<float>(count, 1)});
  for (const auto& [name, query] :
       {std::pair<const char*, TagQuery>{"box", {TagTest::box, {0, 0, 960, 1080}}},
        {"sphere", {TagTest::distance, {0, 3, 0, 0}, {10, 0, 0}}},
        {"speed", {TagTest::speed, {1, 9, 0, 0}}},
        {"density", {TagTest::density, {0.1, 1e9, 0, 0}}},
        {"field", {TagTest::field, {0, 2, 0, 0}, {}, field}}}) {
    std::vector<double> answers;
    std::vector<double> pictures;
    for (int repeat = 0; repeat < 7; ++repeat) {
      const Stopwatch stopwatch;
      const std::size_t place = simulation->inspector().tag(query, view);
      answers.push_back(1000 * stopwatch.seconds());
      pictures.push_back(answers.back() + draw());
      simulation->inspector().remove_tag(place);
    }
    fmt::print(
        "  {}: answered in {:.1f} ms and drawn after {:.1f} ms; the first time, {:.1f} and {:.1f} ms\n", name,
        quantile(answers, 0.5), quantile(pictures, 0.5), answers.front(), pictures.front());
  }
}

void time_rewinding(std::size_t count, std::size_t workers, double seconds,
                    std::optional<std::size_t> budget) {
  LiveRun run([&] { return start_collision(count, workers, std::nullopt); }, {{}, {}, budget}, false, [] {});
  const auto wait_until = [&](const auto& holds) {
    while (!holds(run.status()) && !run.status().failed)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return run.status();
  };
  const LiveStatus first = wait_until([](const LiveStatus& now) { return now.step > 4; });
  const Stopwatch running;
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  const LiveStatus last =
      wait_until([step = run.status().step](const LiveStatus& now) { return now.step > step; });
  fmt::print("  {}: {:.2f} steps/s; {} states in {:.2f} GiB, which took {:.2f}% of the time\n",
             budget ? "no states" : "kept states",
             static_cast<double>(last.step - first.step) / running.seconds(), last.rewind.steps.size(),
             std::ldexp(last.rewind.bytes, -30),
             100 * (last.rewind.keeping_seconds - first.rewind.keeping_seconds) / running.seconds());
  if (!budget) {
    const Stopwatch returning;
    run.go_to(0);
    wait_until([](const LiveStatus& now) { return now.step == 0; });
    fmt::print("  going back to a kept state: {:.0f} ms\n", 1000 * returning.seconds());
  }
  run.finish();
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  const std::size_t count = argc > 1 ? std::stoul(argv[1]) : 16'000'000;
  const std::size_t workers = argc > 2 ? std::stoul(argv[2]) : 1;
  const double seconds = argc > 3 ? std::stod(argv[3]) : 60;
  fmt::print("{}, {} particles, {} workers\n", polyglow::list_devices().front().name, count, workers);
  polyglow::time_tags(count, workers);
  if (seconds <= 0) return 0;
  polyglow::time_rewinding(count, workers, seconds, std::nullopt);
  polyglow::time_rewinding(count, workers, seconds, 0);
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
