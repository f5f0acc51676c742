// Measures the tree solver on device 0.
//
// benchmark_tree steps PARTICLES ACCURACY...
//   Prints the error, the memory and the time of each phase for whole steps on a Plummer sphere.
// benchmark_tree systems PARTICLES ACCURACY...
//   Prints the error, as a fraction of the accuracy, and the time of a step for each hard system.
// benchmark_tree peers PARTICLES FOLDER ACCURACY...
//   Times the Plummer sphere with unequal and with equal masses, and writes both for other codes.
//   NAME.particles holds float x, y, z and mass, and NAME.reference holds double row, ax, ay and az.
#include <fmt/format.h>

#include <fstream>
#include <glm/geometric.hpp>

#include "app/engine/failure.hpp"
#include "app/engine/simulation.hpp"

#include "compute/comm/thread_exchange.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/hard_systems.hpp"
#include "tests/support/sampled_sum.hpp"
#include "tests/support/systems.hpp"
#include "tests/support/tree_workers.hpp"

namespace polyglow {
namespace {

struct Timing {
  double seconds;  ///< The median time of a step.
  double error;    ///< The larger of the force errors before and after the steps.
  double tolerance_scale;
  std::size_t device_bytes;
};

Timing time_steps(const Particles& particles, double softening, double accuracy) {
  // The steps are so short that the particles barely move while they are timed.
  Simulation simulation(
      {particles},
      {.softening = softening, .time_step = 1e-9, .solver = SolverKind::tree, .accuracy = accuracy},
      list_devices(), {{0}});
  const double error = simulation.force_error().value();
  std::vector<double> times;
  for (int step = 0; step < 7; ++step) {
    simulation.advance(1);
    times.push_back(simulation.statistics().seconds_per_step);
  }
  return {quantile(times, 0.5), std::max(error, simulation.force_error().value()),
          simulation.run_state().tolerance_scale, simulation.workers().front().device_bytes};
}

void write_for_peers(const Particles& particles, std::span<const std::size_t> rows,
                     std::span<const Force> truths, const std::string& prefix) {
  std::ofstream bodies(prefix + ".particles", std::ios::binary);
  for (const Particle& particle : particles) {
    const glm::vec4 row(particle.position, particle.mass);
    bodies.write(reinterpret_cast<const char*>(&row), sizeof row);
  }
  std::ofstream reference(prefix + ".reference", std::ios::binary);
  for (const std::size_t index : rows) {
    const glm::dvec4 row(index, truths[index].acceleration);
    reference.write(reinterpret_cast<const char*>(&row), sizeof row);
  }
}

Timing print_steps(const Particles& particles, const std::string& accuracy) {
  const Timing timing = time_steps(particles, 0, std::stod(accuracy));
  fmt::print("{} particles at {}: error {:.2e}, {:.2f} ms, {:.2f} M particles/s, {} bytes each\n",
             particles.size(), accuracy, timing.error, 1000 * timing.seconds,
             static_cast<double>(particles.size()) / timing.seconds / 1e6,
             timing.device_bytes / particles.size());
  return timing;
}

/// Other codes' errors have other distributions, so one quantile would not compare them fairly.
void print_quantiles(const Particles& particles, double accuracy, std::span<const std::size_t> rows,
                     std::span<const Force> truths) {
  Simulation simulation({particles}, {.time_step = 1e-9, .solver = SolverKind::tree, .accuracy = accuracy},
                        list_devices(), {{0}});
  const std::vector<Force> forces = simulation.forces();
  std::vector<double> errors;
  for (const std::size_t row : rows)
    errors.push_back(glm::distance(forces[row].acceleration, truths[row].acceleration) /
                     glm::length(truths[row].acceleration));
  fmt::print("  median error {:.2e}, 90th percentile {:.2e}, 99th {:.2e}\n", quantile(errors, 0.5),
             quantile(errors, 0.9), quantile(errors, 0.99));
}

void compare_masses(Particles particles, const std::string& folder, std::span<const std::string> accuracies) {
  // This sample is not the one that calibration uses.
  const std::vector<std::size_t> rows = spread_indices(particles.size(), 4093);
  for (const char* name : {"unequal", "equal"}) {
    const std::vector<Force> truths =
        sampled_sum(particles, {.precision = Precision::fp64}, rows, form_for(list_devices().front()));
    write_for_peers(particles, rows, truths, folder + "/" + name);
    fmt::print("{} masses\n", name);
    for (const std::string& accuracy : accuracies) {
      print_steps(particles, accuracy);
      print_quantiles(particles, std::stod(accuracy), rows, truths);
    }
    for (Particle& particle : particles) particle.mass = 1 / static_cast<float>(particles.size());
  }
}

void benchmark(const std::string& mode, std::size_t count, const std::vector<std::string>& arguments) {
  if (mode == "systems") {
    for (const HardSystem& system : hard_systems(count)) {
      fmt::print("{:<16}", system.name);
      for (const std::string& accuracy : arguments) {
        const auto [seconds, error, scale, bytes] =
            time_steps(system.particles, system.softening, std::stod(accuracy));
        fmt::print("  {}: {:.2f} (scale {:.2f}) {:6.1f} ms", accuracy, error / std::stod(accuracy), scale,
                   1000 * seconds);
      }
      fmt::print("\n");
    }
    return;
  }
  const Particles particles = unequal_cluster(count);
  if (mode == "peers") return compare_masses(particles, arguments.front(), std::span(arguments).subspan(1));
  for (const std::string& accuracy : arguments) {
    const double scale = print_steps(particles, accuracy).tolerance_scale;
    if (std::stod(accuracy) != Parameters().accuracy) continue;
    HostState state(particles, {}, {});
    ThreadExchange exchange(1);
    TreeWorkers workers(state, {.solver = SolverKind::tree, .accuracy = std::stod(accuracy)},
                        {.tolerance_scale = scale}, exchange);
    workers[0].find_forces();
    workers[0].step();
    fmt::print("  ms in");
    for (const auto& [phase, spent] : workers[0].step_by_phase())
      fmt::print(" {} {:.2f}", phase, 1000 * spent);
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  if (argc < 4)
    throw std::runtime_error("usage: benchmark_tree steps|systems|peers PARTICLES [FOLDER] ACCURACY...");
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  polyglow::benchmark(argv[1], std::stoul(argv[2]), {argv + 3, argv + argc});
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
