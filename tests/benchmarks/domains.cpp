// Measures how the tree solver scales with the number of workers, which take turns on device 0. The system
// is a Plummer sphere at accuracy 1e-3, with the default softening and time step.
//
//   benchmark_domains PARTICLES WORKERS...
//
// Ratios are relative to the first number of workers.
#include <fmt/format.h>

#include "app/engine/failure.hpp"
#include "app/engine/simulation.hpp"
#include "compute/model/generators/generators.hpp"
#include "tests/support/turn_taking.hpp"

namespace polyglow {
namespace {

using Step = std::vector<StepProfile>;

double largest(const Step& step, const std::function<double(const StepProfile&)>& figure) {
  double most = 0;
  for (const StepProfile& worker : step) most = std::max(most, figure(worker));
  return most;
}

/// Estimates the time of a step if each worker had its own device. It adds up the slowest worker of each
/// stage, with the transfers that overlap no work.
double projected_seconds(const Step& step) {
  return largest(step, &StepProfile::preparing) + largest(step, [](const StepProfile& worker) {
           return worker.solving + std::max(worker.late_transfer - worker.interior, 0.0);
         });
}

double total_work(const Step& step) {
  double total = 0;
  for (const StepProfile& worker : step) total += worker.work;
  return total;
}

void print(const Step& step, const Step& first, std::size_t count) {
  const double exchange = largest(step, [&](const StepProfile& worker) {
    return static_cast<double>(worker.bytes_received) / 16 /
           std::max(static_cast<double>(count - worker.count), 1.0);
  });
  const StepProfile& worker = step.front();
  fmt::print(
      "{} workers: work {:.2f} ms, ratio {:.3f}; projected step {:.2f} ms, speed-up {:.2f}; receives {:.1f}% "
      "of a full exchange\n",
      step.size(), 1e3 * total_work(step), total_work(step) / total_work(first),
      1e3 * projected_seconds(step), projected_seconds(first) / projected_seconds(step), 100 * exchange);
  fmt::print(
      "  worker 0: {:.1f} MB received, {:.0f} MB held; ms: work {:.2f}, open transfers {:.2f}, late transfer "
      "{:.2f} behind {:.2f};",
      static_cast<double>(worker.bytes_received) / 1e6, static_cast<double>(worker.device_bytes) / 1e6,
      1e3 * worker.work, 1e3 * (worker.preparing + worker.solving - worker.work), 1e3 * worker.late_transfer,
      1e3 * worker.interior);
  for (const auto& [phase, seconds] : worker.phases) fmt::print(" {} {:.2f}", phase, 1e3 * seconds);
  fmt::print("\n");
}

double calibrated_scale(Particles particles, const Parameters& parameters) {
  Simulation simulation({std::move(particles)}, parameters, list_devices(), {{0}});
  simulation.measure();
  return simulation.run_state().tolerance_scale;
}

void benchmark(std::size_t count, const std::vector<std::string>& worker_counts) {
  Random random(1);
  Particles particles = make_plummer(count, random);
  const Parameters parameters =
      all_given(choose_parameters({{.solver = SolverKind::tree, .block_steps = false}}, {particles}, {}));
  HostState state(particles, {}, parameters);
  TurnTaking plan{.steps = 5,
                  .time_step = parameters.time_step,
                  .tolerance_scale = calibrated_scale(std::move(particles), parameters)};
  Step first;
  for (const std::string& workers : worker_counts) {
    plan.shares.assign(std::stoul(workers), 1);
    std::vector<Step> steps = profile_steps(
        state, {.softening = parameters.softening, .solver = SolverKind::tree, .accuracy = 1e-3}, plan);
    plan.known_forces = true;
    // The first two steps are left out, because they settle the domain boundaries and the buffer sizes.
    std::sort(steps.begin() + 2, steps.end(),
              [](const Step& a, const Step& b) { return projected_seconds(a) < projected_seconds(b); });
    if (first.empty()) first = steps[3];
    print(steps[3], first, count);
  }
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: benchmark_domains PARTICLES WORKERS...");
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  polyglow::benchmark(std::stoul(argv[1]), {argv + 2, argv + argc});
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
