// Measures the cost of mixed softenings and of extended precision on device 0, relative to the plain case.
//
// benchmark_models softenings PARTICLES SOFTENING ACCURACY [NAME...]
//   Times `collision` with each mix of tests/support/softening_mixes.hpp, or the first and those named.
// benchmark_models growth PARTICLES SOFTENING NAME...
//   Times each named mix with ten times PARTICLES, relative to PARTICLES.
// benchmark_models distance PARTICLES tree|direct
//   Times two Plummer spheres, near each other and a million radii apart.
#include <fmt/format.h>

#include "app/engine/failure.hpp"
#include "app/engine/simulation.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/softening_mixes.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

/// A simulation whose steps are so short that the particles barely move while it is timed.
class TimedCase {
 public:
  TimedCase(const Snapshot& system, const Parameters& parameters)
      : simulation_(system, with_short_steps(parameters), list_devices(), {{0}}),
        first_error_(simulation_.force_error().value_or(0)) {}

  /// Takes steps in turn with the baseline's, so that a change in the machine's speed affects both.
  void print_against(const std::string& name, TimedCase& baseline) {
    std::vector<double> times;
    std::vector<double> ratios;
    for (int step = 0; step < 11; ++step) {
      times.push_back(time_step());
      ratios.push_back(&baseline == this ? 1 : times.back() / baseline.time_step());
    }
    fmt::print("{:<14} {:8.2f} ms {:5.2f} times, error {:.1e} (scale {:.2f}), {} bytes each, {}\n", name,
               1000 * quantile(times, 0.5), quantile(ratios, 0.5),
               std::max(first_error_, simulation_.force_error().value_or(0)),
               simulation_.run_state().tolerance_scale,
               simulation_.workers().front().device_bytes / simulation_.count(),
               simulation_.run_state().extended ? "extended" : "single");
  }

 private:
  static Parameters with_short_steps(Parameters parameters) {
    parameters.time_step = 1e-9;
    return parameters;
  }

  double time_step() {
    simulation_.advance(1);
    return simulation_.statistics().seconds_per_step;
  }

  Simulation simulation_;
  double first_error_;
};

void time_softenings(std::size_t count, double softening, double accuracy,
                     std::span<const std::string> names) {
  const Particles particles = make_scene("collision", count, 1).value().particles;
  const std::vector<SofteningMix> mixes = softening_mixes(particles, softening);
  TimedCase plain({particles}, mixes.front().parameters(softening, accuracy));
  plain.print_against(mixes.front().name, plain);
  for (const SofteningMix& mix : std::span(mixes).subspan(1)) {
    if (!names.empty() && std::ranges::count(names, mix.name) == 0) continue;
    TimedCase({.particles = particles, .softenings = mix.softenings}, mix.parameters(softening, accuracy))
        .print_against(mix.name, plain);
  }
}

void time_growth(std::size_t count, double softening, std::span<const std::string> names) {
  const Particles few = make_scene("collision", count, 1).value().particles;
  const Particles many = make_scene("collision", 10 * count, 1).value().particles;
  const auto make_case = [&](const std::string& name, const Particles& particles) {
    for (const SofteningMix& mix : softening_mixes(particles, softening)) {
      if (mix.name == name)
        return TimedCase({.particles = particles, .softenings = mix.softenings}, mix.parameters(softening));
    }
    throw std::runtime_error("no mix is called " + name);
  };
  for (const std::string& name : names) {
    TimedCase small = make_case(name, few);
    make_case(name, many).print_against(name, small);
  }
}

void time_distance(std::size_t count, SolverKind solver) {
  const Parameters parameters{.softening = 0.01, .solver = solver};
  TimedCase plain({two_clusters(count, 10)}, parameters);
  plain.print_against("10 apart", plain);
  TimedCase({two_clusters(count, 1e6)}, parameters).print_against("1e6 apart", plain);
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
  } else if (argc >= 5 && words[1] == "growth") {
    time_growth(std::stoul(words[2]), std::stod(words[3]), std::span(words).subspan(4));
  } else if (argc == 4 && words[1] == "distance") {
    time_distance(std::stoul(words[2]), words[3] == "tree" ? SolverKind::tree : SolverKind::direct);
  } else {
    throw std::runtime_error(
        "usage: benchmark_models softenings PARTICLES SOFTENING ACCURACY [NAME...] | growth PARTICLES "
        "SOFTENING NAME... | distance PARTICLES tree|direct");
  }
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
