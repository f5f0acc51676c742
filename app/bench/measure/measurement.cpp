#include "app/bench/measure/measurement.hpp"

#include <numbers>

#include "app/bench/measure/checks.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

constexpr double longest_piece_seconds = 2;

struct TimingPlan {
  double warm_seconds;
  std::size_t repeats;
  double repeat_seconds;
};

TimingPlan timing_plan(const BenchCase& bench_case, bool quick) {
  const double warm = quick ? 0.1 : 0.5;
  if (const double seconds = bench_case.sustain_seconds; seconds > 0)
    return {warm, SIZE_MAX, std::max(seconds / 100, 0.1)};
  return quick ? TimingPlan{warm, 5, 0.1} : TimingPlan{warm, 9, 0.5};
}

/// It runs some steps or draws one picture, waits for the devices, and returns how many it did.
using Round = std::function<std::size_t()>;

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

struct Repeat {
  double count = 0;
  double seconds = 0;
};

/// Runs at least one round, and more until that time has passed on the root's clock.
Repeat repeat_for(const Round& round, double seconds, const BenchContext& context) {
  const Stopwatch stopwatch;
  Repeat repeat;
  do {
    repeat.count += static_cast<double>(round());
    if (context.cluster.any(context.fault_policy.quitting.stop_requested())) throw Interrupted();
    repeat.seconds = context.cluster.roots(stopwatch.seconds());
  } while (repeat.seconds < seconds);
  return repeat;
}

/// Runs until load balancing leaves the shares alone for longer than its longest window, or for 15 seconds.
void settle_shares(const Simulation& simulation, const Round& round, const BenchContext& context) {
  const auto alike = [](const WorkerReport& a, const WorkerReport& b) {
    return 50 * (std::max(a.count, b.count) - std::min(a.count, b.count)) <= a.count;
  };
  for (int tries = 0; tries < 6; ++tries) {
    const std::vector<WorkerReport> before = simulation.workers();
    context.enter(BenchPhase::warming);
    repeat_for(round, 2.5, context);
    if (std::ranges::equal(before, simulation.workers(), alike)) return;
  }
}

void time_rounds(CaseResult& result, const Simulation& simulation, const Round& round,
                 const BenchContext& context) {
  const TimingPlan plan = timing_plan(result.bench_case, context.quick);
  // The first round compiles kernels and makes buffers.
  repeat_for(round, 0, context);
  context.enter(BenchPhase::warming);
  repeat_for(round, plan.warm_seconds, context);
  if (result.lineup.hardware > 1 && result.bench_case.steps()) settle_shares(simulation, round, context);

  const std::vector<WorkerReport> before = simulation.workers();
  const double longest = result.bench_case.sustain_seconds > 0 ? result.bench_case.sustain_seconds
                                                               : std::numeric_limits<double>::infinity();
  double count = 0;
  double all_work = 0;
  const auto report = [&](BenchPhase phase) {
    if (context.watcher == nullptr) return;
    const double each = result.rates.empty() ? plan.repeat_seconds
                                             : result.seconds / static_cast<double>(result.rates.size());
    context.watcher->progress().rates = result.rates;
    context.watcher->progress().repeats =
        std::isfinite(longest) ? static_cast<std::size_t>(std::ceil(longest / each)) : plan.repeats;
    context.watcher->enter(phase);
  };
  while (result.rates.size() < plan.repeats && (result.seconds < longest || result.rates.size() < 2)) {
    const std::uint64_t steps_before = simulation.statistics().particle_steps;
    Repeat repeat;
    // The window cannot draw while the clock runs, so a long repeat is timed in pieces.
    while (repeat.seconds < plan.repeat_seconds) {
      report(BenchPhase::timing);
      const Repeat piece =
          repeat_for(round, std::min(plan.repeat_seconds - repeat.seconds, longest_piece_seconds), context);
      repeat = {repeat.count + piece.count, repeat.seconds + piece.seconds};
    }
    const double work = result.bench_case.adaptive()
                            ? static_cast<double>(simulation.statistics().particle_steps - steps_before)
                            : result.bench_case.work() * repeat.count;
    result.rates.push_back(work / repeat.seconds);
    result.seconds += repeat.seconds;
    count += repeat.count;
    all_work += work;
  }
  report(BenchPhase::checking);
  result.work = all_work / count;
  for (WorkerReport& worker : simulation.workers()) {
    const TimeSpent& first = before[result.workers.size()].spent;
    const double compute = (worker.spent.compute - first.compute) / count;
    const double exchange = (worker.spent.exchange - first.exchange) / count;
    const double draw = (worker.spent.draw - first.draw) / count;
    // A report has the device's index in its own process.
    worker.device = result.lineup.devices[result.workers.size()];
    result.workers.push_back(
        {worker,
         {compute, exchange, draw, std::max(result.seconds / count - compute - exchange - draw, 0.0)}});
  }
}

CheckResult run_steps(CaseResult& result, Simulation& simulation, const BenchContext& context) {
  time_rounds(
      result, simulation, [&] { return simulation.advance(SIZE_MAX, context.fault_policy.quitting); },
      context);
  return check_step(simulation, result.bench_case.tolerance());
}

CheckResult run_pictures(CaseResult& result, Simulation& simulation, const Snapshot& system,
                         const BenchContext& context) {
  const View home = automatic_view(simulation, BenchCase::width, BenchCase::height);
  View view = home;
  int pictures = 0;
  time_rounds(
      result, simulation,
      [&] {
        // No view is drawn twice, so that a driver which returns an old picture is caught.
        view = home;
        view.camera.orbit({0.03 * std::fmod(++pictures * std::numbers::phi, 1.0), 0});
        if (result.bench_case.kind == CaseKind::draw) {
          context.offscreen.render(simulation, view);
        } else {
          context.offscreen.gather(simulation, view);
        }
        glFinish();
        return std::size_t{1};
      },
      context);
  return check_light(context.offscreen.light(), system, simulation, view, result.bench_case.tolerance());
}

Simulation start_case(const BenchCase& bench_case, const Snapshot& system, const BenchContext& context) {
  FaultPolicy fault_policy = context.fault_policy;
  fault_policy.checks_errors = false;
  // If the other workers took over from a lost one, the rate would be that of another lineup.
  fault_policy.on_incident = [](const Incident& incident) { throw std::runtime_error(incident.cause); };
  return {system,
          bench_case.parameters(),
          context.devices,
          {.devices = context.workers, .interop = bench_case.path},
          context.offscreen.screen(),
          context.cluster,
          fault_policy};
}

}  // namespace

double least_timing_seconds(const BenchCase& bench_case, bool quick) {
  const TimingPlan plan = timing_plan(bench_case, quick);
  return plan.warm_seconds + (bench_case.sustain_seconds > 0
                                  ? bench_case.sustain_seconds
                                  : static_cast<double>(plan.repeats) * plan.repeat_seconds);
}

void show_case(const BenchCase& bench_case, const Snapshot& system, const BenchContext& context) {
  const double seconds = context.quick ? 1 : 2;
  const glm::ivec2 size = context.watcher->picture_size();
  try {
    Simulation simulation = start_case(bench_case, system, context);
    const View home = automatic_view(simulation, size.x, size.y);
    std::optional<Stopwatch> flight;
    for (double done = 0; done < 1 && !context.fault_policy.quitting.stop_requested();) {
      done = flight ? std::min(flight->seconds() / seconds, 1.0) : 0;
      // The camera comes to rest at the scene's own view.
      const double left = (1 - done) * (1 - done);
      View view = home;
      view.camera.orbit({0.3 * left, 0.1 * left});
      view.camera.distance *= 1 + 0.6 * left;
      context.watcher->show({size.x, size.y, read_pixels(context.offscreen.render(simulation, view))});
      if (!flight) flight.emplace();
    }
  } catch (const std::exception&) {
    // A device that fails here fails in measure_case() too, which reports it.
    return;
  }
}

Image measure_case(CaseResult& result, const Snapshot& system, const BenchContext& context,
                   glm::ivec2 picture_size) {
  Image picture;
  context.enter(BenchPhase::preparing);
  try {
    Simulation simulation = start_case(result.bench_case, system, context);
    const CheckResult check = result.bench_case.steps() ? run_steps(result, simulation, context)
                                                        : run_pictures(result, simulation, system, context);
    const View view = automatic_view(simulation, picture_size.x, picture_size.y);
    picture = {view.width, view.height, read_pixels(context.offscreen.render(simulation, view))};
    result.error = check.error;
    result.reason = check.fault;
    result.status = check.fault.empty() ? CaseResult::Status::scored : CaseResult::Status::wrong;
  } catch (const Interrupted& interrupted) {
    result.reason = interrupted.what();
  } catch (const std::exception&) {
    // The other processes would wait for this one.
    if (context.cluster.place().size > 1) throw;
    result.reason = spell_as_flags(current_failure());
  }
  if (!result.scored()) {
    result.rates.clear();
    result.workers.clear();
  }
  return picture;
}

}  // namespace polyglow
