#include "app/bench/measure/suite.hpp"

#include <fmt/chrono.h>

#include "app/bench/cards/case_card.hpp"
#include "app/bench/cards/summary_card.hpp"
#include "app/bench/measure/cluster_devices.hpp"
#include "app/bench/measure/measurement.hpp"
#include "app/bench/results/result_text.hpp"
#include "app/bench/results/results_file.hpp"
#include "app/engine/workers/interop/pairing.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/files/output_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "platform/system.hpp"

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
  Suite(const BenchSettings& settings, Cluster& cluster)
      : settings_(settings),
        cluster_(cluster),
        all_(gather_devices(settings.devices, settings.workers, cluster)),
        lineups_(lineups_of(all_.workers, all_.devices)),
        offscreen_(make_kept_if_hung<Offscreen>(settings.gl, settings.devices[settings.workers.front()])) {
    results_.date = fmt::format("{:%Y-%m-%d %H:%M} UTC", fmt::gmtime(std::time(nullptr)));
    results_.quick = settings.quick;
    results_.devices = all_.devices;
    results_.system = describe_system();
    results_.memory_bytes = installed_memory();
    results_.cores = allowed_cores().size();
    const auto of_root = std::span(all_.workers).first(all_.root_workers);
    std::erase_if(lineups_, [&](const Lineup& lineup) {
      return lineup.kind == Lineup::Kind::alone && std::ranges::count(of_root, lineup.devices.front()) == 0;
    });
    survey_devices();
  }

  BenchResults run() {
    if (settings_.watcher != nullptr) list_runs(settings_.watcher->progress());
    run_cases();
    if (cluster_.is_root() && !results_.cases.empty()) {
      const BenchSummary summary = summarise(parse_results(to_json(results_)), reference_results());
      write_png(settings_.folder / "summary.png", draw_summary_card(summary),
                summary_texts(results_, summary));
    }
    return results_;
  }

 private:
  [[nodiscard]] BenchContext context_for(const Lineup& lineup) const {
    const bool alone = lineup.kind == Lineup::Kind::alone;
    return {settings_.devices,
            alone ? lineup.devices : settings_.workers,
            alone ? single_process() : cluster_,
            *offscreen_,
            settings_.fault_policy,
            settings_.quick,
            settings_.watcher};
  }

  void list_runs(BenchProgress& progress) const {
    for (const BenchCase& bench_case : settings_.cases) {
      for (const Lineup& lineup : lineups_) {
        CaseResult result{bench_case, lineup};
        if (!may_run(result, context_for(lineup))) continue;
        std::string on = short_label(lineup);
        if (lineup.kind == Lineup::Kind::alone)
          on = fmt::format("{} ({})", all_.devices[lineup.devices.front()].product_name(), on);
        progress.runs.push_back({std::string(bench_case.name), title(bench_case), on,
                                 std::string(bench_case.unit()),
                                 least_timing_seconds(bench_case, settings_.quick)});
      }
    }
  }

  void run_cases() {
    for (const BenchCase& bench_case : settings_.cases) {
      std::optional<Snapshot> system;
      for (const Lineup& lineup : lineups_) {
        CaseResult result{bench_case, lineup};
        const BenchContext context = context_for(lineup);
        Image scene;
        if ((lineup.kind != Lineup::Kind::alone || cluster_.is_root()) && may_run(result, context))
          scene = run_case(result, system, context);
        if (cluster_.any(settings_.fault_policy.quitting.stop_requested())) return;
        if (!cluster_.is_root()) continue;
        if (result.scored()) set_relative_rates(result);
        record(result, scene);
      }
    }
  }

  /// The case's first run makes its `system`, and shows that to any watcher.
  Image run_case(CaseResult& result, std::optional<Snapshot>& system, const BenchContext& context) const {
    const BenchCase& bench_case = result.bench_case;
    if (bench_case.sustain_seconds > 0)
      report(fmt::format("sustaining {} for {} s", short_label(result.lineup), bench_case.sustain_seconds));
    if (!system) {
      context.enter(BenchPhase::preparing);
      system = bench_case.system();
      if (context.watcher != nullptr) show_case(bench_case, *system, context);
    }
    Image scene = measure_case(result, *system, context, scene_size);
    if (context.watcher != nullptr) {
      BenchProgress& progress = context.watcher->progress();
      progress.runs.at(progress.current++).outcome = result.scored() ? outcome(result) : "no score";
      progress.rates.clear();
    }
    return scene;
  }

  void report(const std::string& news) const {
    if (cluster_.is_root()) settings_.on_progress(news);
  }

  /// The processes of one machine take turns, since they may share hardware.
  void survey_devices() {
    const std::size_t turns = std::ranges::max(cluster_.gather(std::vector{cluster_.local_place().size}));
    for (std::size_t turn = 0; turn < turns; ++turn) {
      for (const std::size_t device : settings_.workers) {
        if (turn != cluster_.local_place().rank || surveys_.contains(device)) continue;
        report(fmt::format("measuring the peak of device {} ({})", device, settings_.devices[device].name));
        if (settings_.watcher != nullptr) settings_.watcher->enter(BenchPhase::surveying);
        surveys_[device] =
            survey(settings_.devices[device], offscreen_->screen().compositor, settings_.fault_policy);
      }
      cluster_.barrier();
    }
    std::vector<Peak> peaks;
    peaks.reserve(settings_.workers.size());
    for (const std::size_t device : settings_.workers) peaks.push_back(surveys_[device].peak);
    peaks = cluster_.gather(peaks);
    for (std::size_t worker = 0; worker < peaks.size(); ++worker)
      results_.peaks[all_.workers[worker]] = peaks[worker];
  }

  /// Returns whether the case can run on its lineup. If not, it sets the result's status and reason.
  bool may_run(CaseResult& result, const BenchContext& context) const {
    const auto first_reason = [&](const std::string& own) {
      const std::vector<std::string> all = context.cluster.gather_texts(own);
      const auto found = std::ranges::find_if_not(all, &std::string::empty);
      if (found == all.end()) return std::string();
      return found == all.begin() ? *found : fmt::format("rank {}: {}", found - all.begin(), *found);
    };
    std::string failure;
    for (const std::size_t device : context.workers) {
      if (failure.empty()) failure = surveys_.at(device).failure;
    }
    result.reason = first_reason(failure);
    if (!result.reason.empty()) return false;
    result.reason = first_reason(reason_to_skip(result.bench_case, result.lineup, context));
    if (!result.reason.empty()) result.status = CaseResult::Status::skipped;
    return result.reason.empty();
  }

  std::string reason_to_skip(const BenchCase& bench_case, const Lineup& lineup,
                             const BenchContext& context) const {
    // This comes first because it is collective.
    std::string too_large;
    try {
      check_memory(bench_case.count, bench_case.parameters(), {context.workers}, settings_.devices,
                   context.cluster);
    } catch (const InputError& error) {
      too_large = spell_as_flags(error.what());
    }
    for (const std::size_t device : context.workers) {
      if (const std::string& why = surveys_.at(device).no_sharing;
          bench_case.path == BufferPath::shared && !why.empty())
        return fmt::format("device {} has no shared path: {}", device, why);
      if (bench_case.path == BufferPath::mapped && !settings_.devices[device].host_memory)
        return fmt::format("device {} does not share the host's memory", device);
    }
    const bool in_score =
        std::ranges::count(score_parts(settings_.quick), bench_case.name, &ScorePart::case_name) > 0;
    if (!bench_case.named && !bench_case.quick && !in_score &&
        bench_case.guessed_flops() > longest_guessed_seconds * results_.peak_of(lineup).flops)
      return fmt::format("it would take too long here; --cases {} runs it anyway", bench_case.name);
    return too_large;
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
    const std::optional<int> flops = result.bench_case.flops_per_interaction();
    // A step of one particle by Hermite is an interaction with each of the others.
    const double interactions =
        result.rate() * (result.bench_case.adaptive() ? static_cast<double>(result.bench_case.count) : 1);
    result.peak_share = flops ? *flops * interactions / peak.flops
                              : least_bytes * result.rate() / result.work / peak.bytes_per_second;
    if (result.lineup.kind != Lineup::Kind::together || !result.bench_case.steps()) return;
    double sum = 0;
    for (const std::size_t device : result.lineup.devices) {
      const CaseResult* alone = result_alone(result.bench_case, device);
      if (alone == nullptr || !alone->scored()) return;
      sum += alone->rate();
    }
    result.of_sum_alone = result.rate() / sum;
  }

  /// The result of a case on one device. For another rank's, it is that of the same model on the root, if
  /// any.
  [[nodiscard]] const CaseResult* result_alone(const BenchCase& bench_case, std::size_t device) const {
    const CaseResult* found = nullptr;
    for (const CaseResult& result : results_.cases) {
      const std::size_t measured = result.lineup.devices.front();
      if (result.bench_case.name != bench_case.name || all_.models[measured] != all_.models[device]) continue;
      if (found == nullptr || measured == device) found = &result;
    }
    return found;
  }

  void record(const CaseResult& result, const Image& scene) {
    results_.cases.push_back(result);
    const std::size_t all = settings_.cases.size() * lineups_.size();
    results_.complete = results_.cases.size() == all;
    if (result.status != CaseResult::Status::skipped)
      write_png(settings_.folder / (result.file_name() + ".png"), draw_case_card(results_, result, scene),
                screenshot_texts(results_, result));
    write_text(settings_.folder / "results.json", dump(to_json(results_)));
    write_text(settings_.folder / "results.md", markdown(results_));
    report(fmt::format("[{}/{}] {}, {}: {}", results_.cases.size(), all, result.bench_case.name,
                       short_label(result.lineup), outcome(result)));
  }

  const BenchSettings& settings_;
  Cluster& cluster_;
  ClusterDevices all_;
  std::vector<Lineup> lineups_;
  KeptIfHung<Offscreen> offscreen_;
  std::map<std::size_t, DeviceSurvey> surveys_;  ///< These are of its own devices.
  BenchResults results_;
};

}  // namespace

BenchResults run_benchmark(const BenchSettings& settings, Cluster& cluster) {
  return Suite(settings, cluster).run();
}

}  // namespace polyglow
