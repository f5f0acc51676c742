// Projects how the tree solver scales with one device for each worker, from runs on device 0 alone. The
// system is a Plummer sphere at accuracy 1e-3, with the default softening and time step.
//
//   benchmark_domains PARTICLES WORKERS...
//
// A number of workers that ends in r or e forces a replica, or a locally essential tree. Ratios are relative
// to the first number of workers.
//
// All workers take one step together, and its messages are recorded. Each then repeats that step alone, as
// tests/support/replayed_exchange.hpp describes. The projection adds up the slowest worker's time from each
// round to the next.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <thread>

#include "app/engine/failure.hpp"
#include "app/engine/simulation.hpp"
#include "compute/model/generators/generators.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/replayed_exchange.hpp"
#include "tests/support/tree_workers.hpp"

namespace polyglow {
namespace {

constexpr std::size_t repeats = 7;

double fastest_rate(std::size_t bytes, const std::function<void()>& move) {
  double rate = 0;
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    const Stopwatch stopwatch;
    move();
    rate = std::max(rate, static_cast<double>(bytes) / stopwatch.seconds());
  }
  return rate;
}

/// Returns the bandwidths as measured, and with no limit at the host. The host's is the rate at which all its
/// cores read memory, or that of one link in both directions if that is more. Either is a lower bound.
std::array<Bandwidths, 2> measure_bandwidths() {
  constexpr std::size_t bytes = std::size_t{1} << 27U;
  ProgramCache programs;
  const Device device(list_devices().front(), programs);
  const std::array buffers{device.allocate_zeroed(bytes), device.allocate_zeroed(bytes)};
  const PinnedMemory memory(device, 2 * bytes);
  const auto read = [&] { return device.start_read(buffers[0], 0, bytes, memory.bytes().data()); };
  const double link = fastest_rate(bytes, [&] { device.wait(read()); });
  const double duplex = fastest_rate(2 * bytes, [&] {
    const cl::Event write = device.start_write(buffers[1], 0, bytes, &memory.bytes()[bytes], {});
    device.wait(read());
    device.wait(write);
  });

  const std::vector blocks(std::thread::hardware_concurrency(), std::string(2 * bytes, 'a'));
  const double host = fastest_rate(blocks.size() * 2 * bytes, [&] {
    std::vector<std::jthread> readers;
    readers.reserve(blocks.size());
    for (const std::string& block : blocks) {
      readers.emplace_back([&] {
        if (block.find('b') != std::string::npos) std::abort();
      });
    }
  });
  fmt::print("GB/s: {:.1f} from the device, {:.1f} in both directions, {:.1f} from the host's memory\n",
             link / 1e9, duplex / 1e9, host / 1e9);
  return {{{link, std::max(host, duplex)}, {link, HUGE_VAL}}};
}

/// The median time of each stage of one worker's step, when it has the device to itself.
std::vector<double> replay_stages(TreeWorker& worker, ReplayedExchange& exchange, Bandwidths bandwidths) {
  std::vector<std::vector<double>> samples;
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    worker.restore();
    exchange.replay(bandwidths);
    worker.step();
    const std::vector<double> stages = exchange.stages();
    samples.resize(stages.size());
    for (std::size_t stage = 0; stage < stages.size(); ++stage) samples[stage].push_back(1e3 * stages[stage]);
  }
  std::vector<double> medians(samples.size());
  std::ranges::transform(samples, medians.begin(), [](const auto& times) { return quantile(times, 0.5); });
  return medians;
}

/// Milliseconds for each stage, under each of those.
using Projection = std::array<std::vector<double>, 2>;

Projection project(const HostState& state, const Gravity& gravity, const TreeRun& run,
                   const std::array<Bandwidths, 2>& bandwidths) {
  ReplayedExchange exchange(run.shares.size());
  TreeWorkers workers(state, gravity, run, exchange);
  workers.each(&TreeWorker::find_forces);
  for (int step = 0; step < 2; ++step) workers.each(&TreeWorker::step);
  const std::size_t held = workers[0].device().allocated_bytes();
  // A step sets the borders from its own positions, so only its repetitions are all alike.
  workers.each(&TreeWorker::save);
  workers.each(&TreeWorker::step);
  workers.each(&TreeWorker::restore);
  exchange.record();
  workers.each(&TreeWorker::step);

  Projection slowest;
  for (std::size_t number = 0; number < workers.size(); ++number) {
    TreeWorker& worker = workers[number];
    const PinnedMemory memory(worker.device(), exchange.recorded_bytes(number) + 1);
    exchange.pin(number, memory.bytes());
    for (std::size_t model = 0; model < slowest.size(); ++model) {
      const std::vector<double> stages = replay_stages(worker, exchange, bandwidths.at(model));
      slowest.at(model).resize(stages.size());
      std::ranges::transform(slowest.at(model), stages, slowest.at(model).begin(), std::ranges::max);
    }
    if (number > 0) continue;

    worker.restore();
    exchange.replay(bandwidths.front());
    fmt::print("{} workers: worker 0 holds {} MB and receives {:.1f} MB; ms in", workers.size(),
               held / 1'000'000, static_cast<double>(exchange.recorded_bytes(0)) / 1e6);
    for (const auto& [phase, seconds] : worker.step_by_phase())
      fmt::print(" {} {:.2f}", phase, 1e3 * seconds);
    fmt::print("\n");
  }
  return slowest;
}

double total_of(const std::vector<double>& stages) {
  return std::accumulate(stages.begin(), stages.end(), 0.0);
}

double calibrated_scale(Particles particles, const Parameters& parameters) {
  Simulation simulation({std::move(particles)}, parameters, list_devices(), {{0}});
  simulation.measure();
  return simulation.run_state().tolerance_scale;
}

void benchmark(std::size_t count, const std::vector<std::string>& worker_counts) {
  Random random(1);
  Particles particles = make_particles(draw_plummer, count, random);
  const Parameters parameters =
      all_given(choose_parameters({{.solver = SolverKind::tree, .block_steps = false}}, {particles}, {}));
  const HostState state(particles, {}, parameters);
  const Gravity gravity{.softening = parameters.softening, .solver = SolverKind::tree, .accuracy = 1e-3};
  TreeRun run{.time_step = parameters.time_step,
              .tolerance_scale = calibrated_scale(std::move(particles), parameters)};
  const std::array<Bandwidths, 2> bandwidths = measure_bandwidths();

  std::optional<double> first;
  for (const std::string& workers : worker_counts) {
    run.shares.assign(std::stoul(workers), 1);
    run.replica = std::isdigit(workers.back()) != 0 ? std::nullopt : std::optional(workers.back() == 'r');
    const auto [shared, unlimited] = project(state, gravity, run, bandwidths);
    first = first.value_or(total_of(shared));
    fmt::print("  projected step {:.2f} ms ({:.2f}), speed-up {:.2f}; with no limit at the host {:.2f} ms\n",
               total_of(shared), fmt::join(shared, " + "), *first / total_of(shared), total_of(unlimited));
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
