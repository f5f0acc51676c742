#include "app/bench/measurement.hpp"

#include <numbers>

#include "app/bench/checks.hpp"

namespace polyglow {
namespace {

struct Pace {
  double warm_seconds;
  std::size_t repeats;
  double repeat_seconds;
};

Pace pace_of(const CaseResult& result, bool quick) {
  const double warm = quick ? 0.1 : 0.5;
  if (const double seconds = result.of.sustain_seconds; seconds > 0)
    return {warm, SIZE_MAX, std::max(seconds / 100, 0.1)};
  return quick ? Pace{warm, 5, 0.1} : Pace{warm, 9, 0.5};
}

/// Does some steps or one picture, to the end of the devices' work, and returns how many.
using Round = std::function<std::size_t()>;

struct Stint {
  double count = 0;
  double seconds = 0;
};

Stint keep_at(const Round& round, double seconds, const std::stop_token& quitting) {
  const Stopwatch stopwatch;
  std::size_t count = 0;
  do {
    count += round();
    if (quitting.stop_requested()) throw std::runtime_error("interrupted");
  } while (stopwatch.seconds() < seconds);
  return {static_cast<double>(count), stopwatch.seconds()};
}

/// Until balancing leaves the shares alone for longer than its longest window, or has had a long time to.
void settle_shares(const Simulation& simulation, const Round& round, const std::stop_token& quitting) {
  const auto alike = [](const WorkerReport& a, const WorkerReport& b) {
    return 50 * (std::max(a.count, b.count) - std::min(a.count, b.count)) <= a.count;
  };
  for (int tries = 0; tries < 6; ++tries) {
    const std::vector<WorkerReport> before = simulation.workers();
    keep_at(round, 2.5, quitting);
    if (std::ranges::equal(before, simulation.workers(), alike)) return;
  }
}

void time_rounds(CaseResult& result, const Simulation& simulation, const Round& round, const Rig& rig) {
  const Pace pace = pace_of(result, rig.quick);
  const std::stop_token& quitting = rig.fault_policy.quitting;
  // The first round compiles kernels and makes buffers.
  keep_at(round, 0, quitting);
  keep_at(round, pace.warm_seconds, quitting);
  if (result.lineup.hardware > 1 && result.of.steps()) settle_shares(simulation, round, quitting);

  const std::vector<WorkerReport> before = simulation.workers();
  const double longest =
      result.of.sustain_seconds > 0 ? result.of.sustain_seconds : std::numeric_limits<double>::infinity();
  double count = 0;
  while (result.rates.size() < pace.repeats && (result.seconds < longest || result.rates.size() < 2)) {
    const Stint stint = keep_at(round, pace.repeat_seconds, quitting);
    result.rates.push_back(result.of.work() * stint.count / stint.seconds);
    result.seconds += stint.seconds;
    count += stint.count;
  }
  for (const WorkerReport& worker : simulation.workers()) {
    const TimeSpent& first = before[result.workers.size()].spent;
    const double compute = (worker.spent.compute - first.compute) / count;
    const double exchange = (worker.spent.exchange - first.exchange) / count;
    const double draw = (worker.spent.draw - first.draw) / count;
    result.workers.push_back(
        {worker,
         {compute, exchange, draw, std::max(result.seconds / count - compute - exchange - draw, 0.0)}});
  }
}

Verdict run_steps(CaseResult& result, Simulation& simulation, const Rig& rig) {
  time_rounds(
      result, simulation, [&] { return simulation.advance(SIZE_MAX, rig.fault_policy.quitting); }, rig);
  return check_step(simulation, result.of.tolerance());
}

Verdict run_pictures(CaseResult& result, Simulation& simulation, const Snapshot& system, const Rig& rig) {
  const View home = automatic_view(simulation, BenchCase::width, BenchCase::height);
  View view = home;
  int pictures = 0;
  time_rounds(
      result, simulation,
      [&] {
        // No view comes twice, so that a driver which hands over an old picture is caught.
        view = home;
        view.camera.orbit({0.03 * std::fmod(++pictures * std::numbers::phi, 1.0), 0});
        if (result.of.kind == CaseKind::draw) {
          rig.offscreen.render(simulation, view);
        } else {
          rig.offscreen.gather(simulation, view);
        }
        glFinish();
        return std::size_t{1};
      },
      rig);
  return check_light(rig.offscreen.light(), system, simulation, view, result.of.tolerance());
}

}  // namespace

Image measure_case(CaseResult& result, const Snapshot& system, const Rig& rig, glm::ivec2 picture_size) {
  Image picture;

  FaultPolicy fault_policy = rig.fault_policy;
  fault_policy.checks_errors = false;
  // The others' taking over would give a rate of some other lineup.
  fault_policy.on_incident = [](const Incident& incident) { throw std::runtime_error(incident.cause); };
  try {
    Simulation simulation(system, result.of.parameters(), rig.devices,
                          {.devices = result.lineup.devices, .interop = result.of.path},
                          rig.offscreen.screen(), lone_process(), fault_policy);
    const Verdict verdict = result.of.steps() ? run_steps(result, simulation, rig)
                                              : run_pictures(result, simulation, system, rig);
    const View view = automatic_view(simulation, picture_size.x, picture_size.y);
    picture = {view.width, view.height, read_pixels(rig.offscreen.render(simulation, view))};
    result.error = verdict.error;
    result.reason = verdict.fault;
    result.status = verdict.fault.empty() ? CaseResult::Status::scored : CaseResult::Status::wrong;
  } catch (const std::exception&) {
    result.reason = current_failure();
  }
  if (!result.scored()) {
    result.rates.clear();
    result.workers.clear();
  }
  return picture;
}

}  // namespace polyglow
