// Times one iteration of a caller's outer loop, with set_particles() and with a new Simulation each time.
// Usage: benchmark_library [PARTICLES]
#include <fmt/format.h>

#include <polyglow/polyglow.hpp>

#include "compute/device/monitor/stopwatch.hpp"

int main(int argc, char** argv) try {
  const std::size_t count = argc > 1 ? std::stoul(argv[1]) : 3;
  auto simulation = polyglow::Simulation::open("plummer", {.count = count});
  const std::vector<polyglow::Particle> start = simulation.particles();
  const polyglow::Settings settings = simulation.settings();
  const auto time = [&](const char* label, const auto& prepare) {
    int turns = 0;
    const polyglow::Stopwatch stopwatch;
    for (; stopwatch.seconds() < 2; ++turns) {
      prepare();
      simulation.step(10);
      static_cast<void>(simulation.particles());
    }
    fmt::print("{}, ten steps and particles(): {:.3g} ms\n", label, 1000 * stopwatch.seconds() / turns);
  };
  simulation.step();
  time("set_particles()", [&] { simulation.set_particles(start); });
  time("a new Simulation", [&] { simulation = polyglow::Simulation(start, settings); });
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
