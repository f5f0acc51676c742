// Measures the time of a 1920x1080 frame with an orbiting camera, both while paused and during a long force
// evaluation. With `tree`, frames use the tree's smoothing lengths, and only the paused ones are timed.
// Usage: benchmark_drawing PARTICLES [WORKERS [tree]]
#include <fmt/format.h>

#include <thread>

#include "app/engine/failure.hpp"
#include "app/engine/frames/offscreen.hpp"
#include "app/engine/simulation.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Prints the time from the request for a view until its picture is complete on the GPU.
void time_pictures(const char* label, Offscreen& offscreen, Simulation& simulation, View view, double gap) {
  std::vector<double> times;
  for (const Stopwatch all; all.seconds() < 3;) {
    view.camera.orbit({0.002, 0});
    std::this_thread::sleep_for(std::chrono::duration<double>(gap));
    const Stopwatch stopwatch;
    offscreen.render(simulation, view);
    glFinish();
    times.push_back(1000 * stopwatch.seconds());
  }
  fmt::print("  {}: median {:.1f} ms ({:.0f} a second), worst {:.1f} ms\n", label, quantile(times, 0.5),
             1000 / quantile(times, 0.5), quantile(times, 1));
}

void benchmark(std::size_t count, std::size_t workers, SolverKind solver) {
  const std::vector<DeviceInfo> devices = list_devices();
  Offscreen offscreen(std::nullopt, devices.front());
  Simulation simulation(make_scene("collision", count, 1).value(),
                        {.softening = 0.01, .time_step = 0.01, .solver = solver}, devices,
                        {std::vector<std::size_t>(workers)}, offscreen.screen());
  if (solver == SolverKind::tree) simulation.measure();
  const View view = automatic_view(simulation, 1920, 1080);
  offscreen.render(simulation, view);
  fmt::print("{}, {} particles, {} workers, {} buffer\n", devices.front().name, count, workers,
             name_of(simulation.workers().front().route.value().buffer_path));
  time_pictures("paused", offscreen, simulation, view, 0);
  const WorkerTimes times = simulation.workers().front().times;
  fmt::print("  of which draw {:.1f} ms, readback {:.1f} ms\n", 1000 * times.draw, 1000 * times.readback);
  if (solver == SolverKind::tree) return;

  std::jthread computing([&](const std::stop_token& stop) { simulation.measure(stop); });
  time_pictures("computing, camera moving", offscreen, simulation, view, 0);
  time_pictures("computing, camera from rest", offscreen, simulation, view, 0.2);
  computing = {};
  if (simulation.run_state().initial_totals)
    fmt::print("  the computing ended early, so use more particles\n");
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  polyglow::benchmark(argc > 1 ? std::stoul(argv[1]) : 16'000'000, argc > 2 ? std::stoul(argv[2]) : 1,
                      argc > 3 ? polyglow::SolverKind::tree : polyglow::SolverKind::direct);
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
