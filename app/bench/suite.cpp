#include "app/bench/suite.hpp"

#include <fmt/chrono.h>

#include "app/bench/measurement.hpp"
#include "app/bench/result_text.hpp"
#include "app/bench/results_file.hpp"
#include "app/bench/screenshot.hpp"
#include "app/engine/workers/interop/pairing.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/files/output_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

constexpr double longest_guessed_seconds = 5;

/// What is found out about a device before its cases run.
struct DeviceSurvey {
  Peak peak;
  std::string failure;
  std::string no_sharing;  ///< It says why the shared path is not available, and is empty if it is.
};

DeviceSurvey survey(const DeviceInfo& info, NativeGl compositor, const FaultPolicy& fault_policy) {
  const auto found = std::make_shared<DeviceSurvey>();
  try {
    run_watched(fault_policy, [info, compositor, found, trial = fault_policy.sharing_trial](
                                  const std::shared_ptr<Heartbeat>& heartbeat) {
      ProgramCache programs;
      programs.stop_storing();
      const Pairing pairing = pair_contexts(info, programs, compositor, std::nullopt, trial, {heartbeat});
      if (pairing.route->buffer_path != BufferPath::shared)
        found->no_sharing = spell_as_flags(pairing.route->fallback);
      found->peak = measure_peak(*pairing.device);
    });
  } catch (const std::exception&) {
    return {
        {}, fmt::format("device {} ({}): {}", info.index, info.name, spell_as_flags(current_failure())), {}};
  }
  return *found;
}

void write_text(const std::filesystem::path& path, const std::string& text) {
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) { file.write(text); });
}

/// Runs the cases one after another on the calling thread. The settings outlive it.
class Suite {
 public:
  explicit Suite(const BenchSettings& settings)
      : settings_(settings),
        lineups_(lineups_of(settings.workers, settings.devices)),
        offscreen_(make_kept_if_hung<Offscreen>(settings.gl, settings.devices[settings.workers.front()])) {
    results_.date = fmt::format("{:%Y-%m-%d %H:%M} UTC", fmt::gmtime(std::time(nullptr)));
    results_.quick = settings.quick;
    results_.devices = settings.devices;
    for (const std::size_t device : settings.workers) {
      if (surveys_.contains(device)) continue;
      settings.on_progress(
          fmt::format("measuring the peak of device {} ({})", device, settings.devices[device].name));
      surveys_[device] =
          survey(settings.devices[device], offscreen_->screen().compositor, settings.fault_policy);
      results_.peaks[device] = surveys_[device].peak;
    }
  }

  BenchResults run() {
    for (const BenchCase& bench_case : settings_.cases) {
      std::optional<Snapshot> system;
      for (const Lineup& lineup : lineups_) {
        CaseResult result{bench_case, lineup};
        Image scene;
        if (may_run(result)) {
          if (bench_case.sustain_seconds > 0)
            settings_.on_progress(
                fmt::format("sustaining {} for {} s", short_label(lineup), bench_case.sustain_seconds));
          if (!system) system = bench_case.system();
          scene = measure_case(result, *system,
                               {settings_.devices, *offscreen_, settings_.fault_policy, settings_.quick},
                               scene_size);
        }
        if (settings_.fault_policy.quitting.stop_requested()) return results_;
        if (result.scored()) set_relative_rates(result);
        record(result, scene);
      }
    }
    return results_;
  }

 private:
  /// Returns whether the case can run on its lineup. If not, it sets the result's status and reason.
  bool may_run(CaseResult& result) const {
    for (const std::size_t device : result.lineup.devices) {
      result.reason = surveys_.at(device).failure;
      if (!result.reason.empty()) return false;
    }
    result.reason = reason_to_skip(result.bench_case, result.lineup);
    if (!result.reason.empty()) result.status = CaseResult::Status::skipped;
    return result.reason.empty();
  }

  std::string reason_to_skip(const BenchCase& bench_case, const Lineup& lineup) const {
    for (const std::size_t device : lineup.devices) {
      if (const std::string& why = surveys_.at(device).no_sharing;
          bench_case.path == BufferPath::shared && !why.empty())
        return fmt::format("device {} has no shared path: {}", device, why);
      if (bench_case.path == BufferPath::mapped && !settings_.devices[device].host_memory)
        return fmt::format("device {} does not share the host's memory", device);
    }
    if (!bench_case.named && !bench_case.quick &&
        bench_case.guessed_flops() > longest_guessed_seconds * results_.peak_of(lineup).flops)
      return fmt::format("it would take too long here; --cases {} runs it anyway", bench_case.name);
    try {
      check_memory(bench_case.count, bench_case.parameters(), {lineup.devices}, settings_.devices);
    } catch (const InputError& error) {
      return spell_as_flags(error.what());
    }
    return {};
  }

  /// Sets the result's rate as a fraction of the peak, and of the devices' rates alone.
  void set_relative_rates(CaseResult& result) const {
    const Peak peak = results_.peak_of(result.lineup);
    double least_bytes = 0;
    for (const WorkerTiming& worker : result.workers) {
      // A picture reads a particle's position, label and size, and a pixel's sums, and writes the pixel.
      least_bytes += static_cast<double>(result.bench_case.steps()
                                             ? worker.report.device_bytes
                                             : 28 * worker.report.count +
                                                   std::size_t{40} * BenchCase::width * BenchCase::height);
    }
    result.peak_share = result.bench_case.kind == CaseKind::direct
                            ? flops_per_interaction * result.rate() / peak.flops
                            : least_bytes * result.rate() / result.bench_case.work() / peak.bytes_per_second;
    if (result.lineup.kind != Lineup::Kind::together || !result.bench_case.steps()) return;
    double sum = 0;
    for (const CaseResult& alone : std::span(results_.cases).last(result.lineup.devices.size())) {
      if (!alone.scored()) return;
      sum += alone.rate();
    }
    result.of_sum_alone = result.rate() / sum;
  }

  void record(const CaseResult& result, const Image& scene) {
    results_.cases.push_back(result);
    const std::size_t all = settings_.cases.size() * lineups_.size();
    results_.complete = results_.cases.size() == all;
    if (result.status != CaseResult::Status::skipped)
      write_png(settings_.folder / (result.file_name() + ".png"), draw_screenshot(results_, result, scene),
                screenshot_texts(results_, result));
    write_text(settings_.folder / "results.json", dump(to_json(results_)));
    write_text(settings_.folder / "results.md", markdown(results_));
    settings_.on_progress(fmt::format("[{}/{}] {}, {}: {}", results_.cases.size(), all,
                                      result.bench_case.name, short_label(result.lineup), outcome(result)));
  }

  const BenchSettings& settings_;
  std::vector<Lineup> lineups_;
  KeptIfHung<Offscreen> offscreen_;
  std::map<std::size_t, DeviceSurvey> surveys_;
  BenchResults results_;
};

}  // namespace

BenchResults run_benchmark(const BenchSettings& settings) {
  return Suite(settings).run();
}

}  // namespace polyglow
