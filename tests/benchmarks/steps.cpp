// Compares the speed of block steps and of a shared step at equal energy error, on a Hernquist sphere.
// Usage: benchmark_steps direct|tree PARTICLES SOFTENING TIME
#include <fmt/format.h>

#include "compute/device/monitor/stopwatch.hpp"
#include "compute/model/generators/generators.hpp"
#include "tests/support/running.hpp"

namespace polyglow {
namespace {

constexpr double longest_step = 0.125;

struct Trial {
  double error = 0;  ///< The RMS relative energy error, sampled after each longest step.
  double seconds = 0;
};

Trial try_steps(const Particles& particles, const Parameters& parameters, double end) {
  Simulation simulation({particles}, parameters, list_devices(), {{0}});
  // One untimed step compiles the kernels.
  simulation.advance(1);
  simulation.reset();
  const double first = simulation.measure().value().energy();
  const std::uint64_t before = simulation.statistics().particle_steps;
  const int marks = static_cast<int>(end / longest_step);
  Trial trial;
  for (int mark = 1; mark <= marks; ++mark) {
    const Stopwatch stopwatch;
    run_until(simulation, mark * longest_step);
    trial.seconds += stopwatch.seconds();
    trial.error += std::pow(simulation.measure().value().energy() / first - 1, 2) / marks;
  }
  trial.error = std::sqrt(trial.error);
  fmt::print("{}: {:.0f} steps a particle, error {:.2e}, {:.2f} s\n",
             parameters.block_steps ? fmt::format("blocks, tolerance {}", parameters.step_tolerance)
                                    : fmt::format("shared, dt 1/{}", 1 / parameters.time_step),
             static_cast<double>(simulation.statistics().particle_steps - before) /
                 static_cast<double>(particles.size()),
             trial.error, trial.seconds);
  return trial;
}

/// Estimates the time that a shared step needs to reach an error. It interpolates between the first trial
/// that is within the error and the trial before it.
std::optional<double> seconds_for(double error, std::span<const Trial> shared) {
  const auto within = std::ranges::find_if(shared, [&](const Trial& trial) { return trial.error <= error; });
  if (within == shared.begin() || within == shared.end()) return std::nullopt;
  const Trial& coarse = *std::prev(within);
  return coarse.seconds * std::pow(within->seconds / coarse.seconds,
                                   std::log(error / coarse.error) / std::log(within->error / coarse.error));
}

void benchmark(SolverKind solver, std::size_t count, double softening, double end) {
  Random random(1);
  const Particles particles = make_particles(draw_hernquist, count, random);
  Parameters parameters{
      .softening = softening, .time_step = longest_step, .solver = solver, .block_steps = true};
  std::vector<Trial> blocks;
  for (const double tolerance : {0.04, 0.02, 0.01}) {
    parameters.step_tolerance = tolerance;
    blocks.push_back(try_steps(particles, parameters, end));
  }
  parameters.block_steps = false;
  parameters.time_step /= 2;
  std::vector<Trial> shared;
  const double least = std::ranges::min(blocks, {}, &Trial::error).error;
  while (shared.empty() || (shared.back().error > least && shared.size() < 8)) {
    parameters.time_step /= 2;
    shared.push_back(try_steps(particles, parameters, end));
  }
  for (const Trial& trial : blocks) {
    if (const auto seconds = seconds_for(trial.error, shared))
      fmt::print("at an error of {:.2e}, block steps are {:.1f} times as fast\n", trial.error,
                 *seconds / trial.seconds);
  }
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  if (argc != 5) throw std::invalid_argument("usage: benchmark_steps direct|tree PARTICLES SOFTENING TIME");
  polyglow::benchmark(
      std::string_view(argv[1]) == "tree" ? polyglow::SolverKind::tree : polyglow::SolverKind::direct,
      std::stoul(argv[2]), std::stod(argv[3]), std::stod(argv[4]));
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
