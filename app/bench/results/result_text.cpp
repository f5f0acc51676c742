#include "app/bench/results/result_text.hpp"

#include <fmt/ranges.h>

#include "app/io/text/number_format.hpp"

namespace polyglow {

std::string title(const BenchCase& bench_case) {
  if (bench_case.path) return fmt::format("The {} buffer path", name_of(*bench_case.path));
  // These are in the order of CaseKind.
  constexpr std::array kinds{"Direct summation of", "Tree gravity for", "Block steps for",
                             "Hermite steps for", "Drawing"};
  const char* what =
      kinds.at(static_cast<std::size_t>(bench_case.steps() ? bench_case.kind : CaseKind::draw));
  return fmt::format("{} {} particles",
                     bench_case.sustain_seconds > 0 ? "Sustained direct summation of" : what,
                     grouped(bench_case.count));
}

std::string scene_text(const BenchCase& bench_case) {
  if (bench_case.adaptive())
    return fmt::format("Whole steps of {}, seed {}, in single precision",
                       bench_case.kind == CaseKind::blocks ? "a Hernquist sphere with the tree"
                                                           : "an unsoftened Plummer sphere",
                       bench_case.seed());
  if (bench_case.steps())
    return fmt::format(
        "Whole steps of {}, seed {}, in single precision",
        bench_case.mixed ? "two galaxies with mixed softenings" : "a Plummer sphere of unequal masses",
        bench_case.seed());
  return fmt::format(
      "Two galaxies{}, seed {}, at {}x{}, {}; no vsync",
      bench_case.path ? fmt::format(", {} particles in all", grouped(bench_case.count)) : "",
      bench_case.seed(), BenchCase::width, BenchCase::height,
      bench_case.path ? "from OpenCL's kernels to the compositor's sum" : "with bloom and the tone map");
}

std::string short_label(const Lineup& lineup) {
  if (lineup.kind == Lineup::Kind::alone) return fmt::format("device {}", lineup.devices.front());
  if (lineup.kind == Lineup::Kind::together) return fmt::format("{} devices together", lineup.hardware);
  return fmt::format("{} workers sharing {}", lineup.devices.size(),
                     lineup.hardware == 1 ? "one device" : fmt::format("{} devices", lineup.hardware));
}

std::string lineup_text(const CaseResult& result) {
  if (result.lineup.kind == Lineup::Kind::alone) return "one device, alone";
  const std::string label = short_label(result.lineup);
  if (result.lineup.kind == Lineup::Kind::shared_device) return label + ": this is not multi-GPU scaling";
  return result.of_sum_alone ? fmt::format("{}, at {:.0f}% of the sum of their rates alone", label,
                                           100 * *result.of_sum_alone)
                             : label;
}

std::string driver_text(const DeviceInfo& device) {
  return fmt::format("{}, driver {}", device.platform, device.driver);
}

std::string rate_text(double rate, std::string_view unit) {
  return fmt::format("{} {}", unit == "pictures/s" ? three_digits(rate) : with_prefix(rate), unit);
}

std::string outcome(const CaseResult& result) {
  if (result.scored()) return rate_text(result.rate(), result.bench_case.unit());
  return (result.status == CaseResult::Status::skipped ? "skipped: " : "no score: ") + result.reason;
}

std::string repeat_text(const CaseResult& result) {
  const auto number = result.bench_case.steps() ? with_prefix : three_digits;
  return fmt::format("median of {} repeats, from {} to {}; the middle half spreads over {:.1f}%",
                     result.rates.size(), number(result.rate(0)), number(result.rate(1)),
                     100 * result.spread());
}

std::string other_rates(const CaseResult& result) {
  const double each = result.work / result.rate();
  if (result.bench_case.steps())
    return fmt::format("{} a step, {} steps/s", duration(each), three_digits(1 / each));
  const auto bytes =
      static_cast<double>(result.workers.size() * layer_pixel_bytes * BenchCase::width * BenchCase::height);
  return fmt::format("{} a picture, {}", duration(each),
                     result.bench_case.path
                         ? with_unit(bytes / each, "B/s of layers")
                         : rate_text(static_cast<double>(result.bench_case.count) / each, "particles/s"));
}

std::string error_text(const CaseResult& result) {
  return fmt::format("{:.1e} {}, against fp64 on the host; {:.0e} is allowed", result.error.value(),
                     result.bench_case.steps() ? "in 99% of forces" : "of the light",
                     result.bench_case.tolerance());
}

std::string peak_text(const BenchResults& results, const CaseResult& result) {
  const Peak peak = results.peak_of(result.lineup);
  if (const auto flops = result.bench_case.flops_per_interaction())
    return fmt::format("{:.0f}% of the measured {}, at {} flops an interaction", 100 * result.peak_share,
                       with_unit(peak.flops, "flop/s"), *flops);
  return fmt::format("{:.1f}% of the measured {} of memory, counting each byte once", 100 * result.peak_share,
                     with_unit(peak.bytes_per_second, "B/s"));
}

std::string path_text(const CaseResult& result) {
  std::vector<std::string_view> paths;
  for (const WorkerTiming& worker : result.workers) {
    const std::string_view path = name_of(worker.report.route.value().buffer_path);
    if (std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(path);
  }
  return fmt::format("{}", fmt::join(paths, " + "));
}

std::string sustain_text(const CaseResult& result) {
  return fmt::format(
      "after {} it ran at {:.1f}% of its first rate{}", duration(result.seconds), 100 * result.kept(),
      result.kept() < throttling_below ? ": it throttles, or something else took the device" : "");
}

}  // namespace polyglow
