#include "app/bench/words.hpp"

#include <fmt/ranges.h>

#include "app/io/reports/number_words.hpp"

namespace polyglow {

std::string title(const BenchCase& of) {
  if (of.path) return fmt::format("The {} buffer path", name_of(*of.path));
  const char* what = of.kind == CaseKind::direct ? "Direct summation of" : "Tree gravity for";
  if (!of.steps()) what = "Drawing";
  return fmt::format("{} {} particles", of.sustain_seconds > 0 ? "Sustained direct summation of" : what,
                     grouped(of.count));
}

std::string scene_words(const BenchCase& of) {
  if (of.steps())
    return fmt::format("Whole steps of a Plummer sphere of unequal masses, seed {}, in single precision",
                       of.seed());
  return fmt::format(
      "Two galaxies{}, seed {}, at {}x{}, {}; no vsync",
      of.path ? fmt::format(", {} particles in all", grouped(of.count)) : "", of.seed(), BenchCase::width,
      BenchCase::height,
      of.path ? "from OpenCL's kernels to the compositor's sum" : "with bloom and the tone map");
}

std::string short_label(const Lineup& lineup) {
  if (lineup.kind == Lineup::Kind::alone) return fmt::format("device {}", lineup.devices.front());
  if (lineup.kind == Lineup::Kind::together) return fmt::format("{} devices together", lineup.hardware);
  return fmt::format("{} workers sharing {}", lineup.devices.size(),
                     lineup.hardware == 1 ? "one device" : fmt::format("{} devices", lineup.hardware));
}

std::string lineup_words(const CaseResult& result) {
  if (result.lineup.kind == Lineup::Kind::alone) return "one device, alone";
  const std::string label = short_label(result.lineup);
  if (result.lineup.kind == Lineup::Kind::shared_device) return label + ": this is not multi-GPU scaling";
  return result.of_sum_alone ? fmt::format("{}, at {:.0f}% of the sum of their rates alone", label,
                                           100 * *result.of_sum_alone)
                             : label;
}

std::string driver_words(const DeviceInfo& device) {
  return fmt::format("{}, driver {}", device.platform, device.driver);
}

std::string rate_words(double rate, std::string_view unit) {
  return fmt::format("{} {}", unit == "pictures/s" ? three_digits(rate) : with_prefix(rate), unit);
}

std::string outcome(const CaseResult& result) {
  if (result.scored()) return rate_words(result.rate(), result.of.unit());
  return (result.status == CaseResult::Status::skipped ? "skipped: " : "no score: ") + result.reason;
}

std::string repeat_words(const CaseResult& result) {
  const auto words = result.of.steps() ? with_prefix : three_digits;
  return fmt::format("median of {} repeats, from {} to {}; the middle half spreads over {:.1f}%",
                     result.rates.size(), words(result.rate(0)), words(result.rate(1)),
                     100 * result.spread());
}

std::string other_rates(const CaseResult& result) {
  const double each = result.of.work() / result.rate();
  if (result.of.steps()) return fmt::format("{} a step, {} steps/s", duration(each), three_digits(1 / each));
  const auto bytes =
      static_cast<double>(result.workers.size() * layer_pixel_bytes * BenchCase::width * BenchCase::height);
  return fmt::format("{} a picture, {}", duration(each),
                     result.of.path ? with_unit(bytes / each, "B/s of layers")
                                    : rate_words(static_cast<double>(result.of.count) / each, "particles/s"));
}

std::string error_words(const CaseResult& result) {
  return fmt::format("{:.1e} {}, against fp64 on the host; {:.0e} is allowed", result.error.value(),
                     result.of.steps() ? "in 99% of forces" : "of the light", result.of.tolerance());
}

std::string peak_words(const BenchResults& results, const CaseResult& result) {
  const Peak peak = results.peak_of(result.lineup);
  if (result.of.kind == CaseKind::direct)
    return fmt::format("{:.0f}% of the measured {}, at {} flops an interaction", 100 * result.peak_share,
                       with_unit(peak.flops, "flop/s"), flops_per_interaction);
  return fmt::format("{:.1f}% of the measured {} of memory, counting each byte once", 100 * result.peak_share,
                     with_unit(peak.bytes_per_second, "B/s"));
}

std::string path_words(const CaseResult& result) {
  std::vector<std::string_view> paths;
  for (const WorkerBar& worker : result.workers) {
    const std::string_view path = name_of(worker.report.route.value().buffer_path);
    if (std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(path);
  }
  return fmt::format("{}", fmt::join(paths, " + "));
}

std::string sustain_words(const CaseResult& result) {
  return fmt::format("after {} it ran at {:.1f}% of its first rate{}", duration(result.seconds),
                     100 * result.kept(),
                     result.kept() < 0.95 ? ": it throttles, or something else took the device" : "");
}

}  // namespace polyglow
