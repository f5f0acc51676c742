// What mixed softenings and extended precision cost on device 0, against the plain case in the same run.
//
// benchmark_models softenings PARTICLES SOFTENING ACCURACY [NAME...]
//   The scene `collision` with each of tests/support/softening_mixes.hpp, or those named.
// benchmark_models distance PARTICLES tree|direct
//   Two Plummer spheres, near each other and a million radii apart.
#include <fmt/format.h>

#include "app/engine/failure.hpp"
#include "app/engine/simulation.hpp"
#include "app/io/scene_file.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/softening_mixes.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

/// Prints the median of seven steps, which becomes the `baseline` if there is none yet.
void time_case(const std::string& name, Snapshot system, Parameters parameters, double& baseline) {
  // Steps are short, so that the system stays the one that was asked for.
  parameters.time_step = 1e-9;
  Simulation simulation(system, parameters, list_devices(), {{0}});
  const double error = simulation.force_error().value_or(0);
  std::vector<double> times;
  for (int step = 0; step < 7; ++step) {
    simulation.advance(1);
    times.push_back(simulation.seconds_per_step());
  }
  const double seconds = quantile(times, 0.5);
  if (baseline == 0) baseline = seconds;
  fmt::print("{:<14} {:8.2f} ms {:5.2f} times, error {:.1e} (scale {:.2f}), {} bytes each, {}\n", name,
             1000 * seconds, seconds / baseline, std::max(error, simulation.force_error().value_or(0)),
             simulation.tolerance_scale(), simulation.workers().front().device_bytes / simulation.count(),
             simulation.extended() ? "extended" : "single");
}

void time_softenings(std::size_t count, double softening, double accuracy,
                     std::span<const std::string> names) {
  const Particles particles = make_scene("collision", count, 1).value().particles;
  double baseline = 0;
  for (const SofteningMix& mix : softening_mixes(particles, softening)) {
    if (names.empty() || std::ranges::count(names, mix.name) > 0)
      time_case(mix.name, {.particles = particles, .softenings = mix.softenings},
                mix.parameters(softening, accuracy), baseline);
  }
}

void time_distance(std::size_t count, SolverKind solver) {
  double baseline = 0;
  for (const double distance : {3.0, 1e6})
    time_case(fmt::format("{} apart", distance), {two_clusters(count, distance)},
              {.softening = 0.01, .solver = solver}, baseline);
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  using namespace polyglow;
  const std::vector<std::string> words(argv, argv + argc);
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  if (argc >= 5 && words[1] == "softenings") {
    time_softenings(std::stoul(words[2]), std::stod(words[3]), std::stod(words[4]),
                    std::span(words).subspan(5));
  } else if (argc == 4 && words[1] == "distance") {
    time_distance(std::stoul(words[2]), words[3] == "tree" ? SolverKind::tree : SolverKind::direct);
  } else {
    throw std::runtime_error(
        "usage: benchmark_models softenings PARTICLES SOFTENING ACCURACY [NAME...] | distance PARTICLES "
        "tree|direct");
  }
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
