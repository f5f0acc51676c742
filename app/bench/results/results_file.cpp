#include "app/bench/results/results_file.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "app/bench/results/result_text.hpp"
#include "app/bench/results/summary.hpp"
#include "app/io/reports/markdown.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

Json to_json(const WorkerTiming& worker) {
  const Route& route = worker.report.route.value();
  Json json{{"device", worker.report.device},          {"count", worker.report.count},
            {"gl_renderer", route.gl_renderer},        {"interop", name_of(route.buffer_path)},
            {"layer_path", name_of(route.layer_path)}, {"device_bytes", worker.report.device_bytes}};
  for (std::size_t part = 0; part < time_parts.size(); ++part)
    json[fmt::format("{}_seconds", time_parts.at(part))] = worker.seconds.at(part);
  return json;
}

Json to_json(const CaseResult& result) {
  constexpr std::array lineups{"alone", "together", "shared_device"};
  constexpr std::array statuses{"scored", "wrong", "failed", "skipped"};
  const BenchCase& bench_case = result.bench_case;
  const auto when = [](bool known, const Json& value) { return known ? value : Json(); };
  Json json{{"name", bench_case.name},
            {"case_version", bench_case.version},
            {"kind", name_of(bench_case.kind)},
            {"scene", bench_case.scene()},
            {"count", bench_case.count},
            {"seed", bench_case.seed()},
            {"softening", bench_case.parameters().softening},
            {"dt", when(bench_case.steps(), bench_case.parameters().time_step)},
            {"tolerance", bench_case.tolerance()},
            {"size", when(!bench_case.steps(), {BenchCase::width, BenchCase::height})},
            {"sustain_seconds", when(bench_case.sustain_seconds > 0, bench_case.sustain_seconds)},
            {"unit", bench_case.unit()},
            {"lineup", lineups.at(static_cast<std::size_t>(result.lineup.kind))},
            {"label", short_label(result.lineup)},
            {"devices", result.lineup.devices},
            {"status", statuses.at(static_cast<std::size_t>(result.status))},
            {"reason", result.reason}};
  if (result.status == CaseResult::Status::skipped) return json;
  const bool scored = result.scored();
  json.update({{"screenshot", result.file_name() + ".png"},
               {"error", when(result.error.has_value(), result.error.value_or(0))},
               {"median", when(scored, result.rate())},
               {"min", when(scored, result.rate(0))},
               {"max", when(scored, result.rate(1))},
               {"quartiles", when(scored, {result.rate(0.25), result.rate(0.75)})},
               {"spread", when(scored, result.spread())},
               {"repeats", result.rates},
               {"kept", scored && bench_case.sustain_seconds > 0 ? Json(result.kept()) : Json()},
               {"peak_share", when(scored, result.peak_share)},
               {"peak_of", bench_case.flops_per_interaction() ? "peak_flops" : "peak_bytes_per_second"},
               {"of_sum_alone", when(result.of_sum_alone.has_value(), result.of_sum_alone.value_or(0))},
               {"workers", Json::array()}});
  for (const WorkerTiming& worker : result.workers) json["workers"].push_back(to_json(worker));
  return json;
}

Json to_json(const BenchResults& results, std::span<const CaseResult> cases) {
  Json json{{"format", results_format},
            {"format_version", results_version},
            {"version", POLYGLOW_VERSION},
            {"date", results.date},
            {"quick", results.quick},
            {"complete", results.complete && cases.size() == results.cases.size()},
            {"system",
             {{"name", results.system}, {"memory_bytes", results.memory_bytes}, {"cores", results.cores}}},
            {"score", Json()},
            {"devices", Json::array()},
            {"cases", Json::array()},
            {"skipped", Json::array()}};
  for (const auto& [index, peak] : results.peaks) {
    const DeviceInfo& device = results.devices[index];
    json["devices"].push_back({{"index", index},
                               {"name", device.name},
                               {"product", device.product_name()},
                               {"platform", device.platform},
                               {"driver", device.driver},
                               {"type", name_of(device.type)},
                               {"memory_bytes", device.memory_bytes},
                               {"peak_flops", peak.flops},
                               {"peak_bytes_per_second", peak.bytes_per_second}});
  }
  for (const CaseResult& result : cases)
    json[result.status == CaseResult::Status::skipped ? "skipped" : "cases"].push_back(to_json(result));
  json["score"] = score_json(parse_results(json));
  return json;
}

std::string time_parts_text(const CaseResult& result) {
  std::vector<std::string> workers;
  for (const WorkerTiming& worker : result.workers) {
    const double all = std::accumulate(worker.seconds.begin(), worker.seconds.end(), 0.0);
    std::vector<double> parts(worker.seconds.begin(), worker.seconds.end());
    for (double& part : parts) part *= 100 / all;
    workers.push_back(fmt::format("{:.0f}", fmt::join(parts, "/")));
  }
  return fmt::format("{}", fmt::join(workers, "; "));
}

}  // namespace

Json to_json(const BenchResults& results) {
  return to_json(results, results.cases);
}

std::string markdown(const BenchResults& results) {
  std::vector<MarkdownRow> devices{{"device", "name", "driver", "measured peak", "measured memory"}};
  for (const auto& [index, peak] : results.peaks) {
    const DeviceInfo& device = results.devices[index];
    devices.push_back({std::to_string(index), device.name, driver_text(device),
                       with_unit(peak.flops, "flop/s"), with_unit(peak.bytes_per_second, "B/s")});
  }
  std::vector<MarkdownRow> cases{{"case", "on", "particles", "median", "spread", "error", "of peak", "path",
                                  "compute/exchange/draw/wait, %"}};
  std::string notes;
  for (const CaseResult& result : results.cases) {
    const std::string label = short_label(result.lineup);
    const auto note = [&](const std::string& line) {
      notes += fmt::format("- {}, {}: {}\n", result.bench_case.name, label, line);
    };
    MarkdownRow row{std::string(result.bench_case.name), label, grouped(result.bench_case.count), "no score"};
    if (result.scored()) {
      row.back() = outcome(result);
      row.insert(row.end(),
                 {fmt::format("{:.1f}%", 100 * result.spread()), fmt::format("{:.1e}", *result.error),
                  fmt::format("{:.1f}% of {}", 100 * result.peak_share,
                              result.bench_case.flops_per_interaction() ? "flops" : "memory"),
                  path_text(result), time_parts_text(result)});
      if (result.of_sum_alone)
        note(fmt::format("{:.0f}% of the sum of their rates alone", 100 * *result.of_sum_alone));
      if (result.bench_case.sustain_seconds > 0) note(sustain_text(result));
    } else {
      note(outcome(result));
    }
    if (result.status != CaseResult::Status::skipped) cases.push_back(row);
  }
  if (std::any_of(results.cases.begin(), results.cases.end(),
                  [](const CaseResult& result) { return result.lineup.kind == Lineup::Kind::shared_device; }))
    notes += "- Workers that share a device show what splitting costs. They are not multi-GPU scaling.\n";
  const BenchSummary summary = summarise(parse_results(to_json(results)), {});
  const std::string score =
      fmt::format("**{}** {}{}{}", summary.figure, summary.caption,
                  summary.caption.empty() || summary.warning.empty() ? "" : ". ", summary.warning);
  return fmt::format("# Polyglow {} {}benchmark, {}{}\n\n{}\n\n{}\n{}{}{}", POLYGLOW_VERSION,
                     results.quick ? "quick " : "", results.date, results.complete ? "" : " (not finished)",
                     score, markdown_table(devices), markdown_table(cases), notes.empty() ? "" : "\n", notes);
}

PngTexts screenshot_texts(const BenchResults& results, const CaseResult& result) {
  std::vector<std::string> devices;
  devices.reserve(result.lineup.devices.size());
  for (const std::size_t index : result.lineup.devices)
    devices.push_back(
        fmt::format("{} ({})", results.devices[index].name, driver_text(results.devices[index])));
  return {{"Title", title(result.bench_case)},
          {"Description", fmt::format("{}; {}", outcome(result), lineup_text(result))},
          {"Source", fmt::format("{}", fmt::join(devices, " + "))},
          {"Software", "Polyglow " POLYGLOW_VERSION},
          {"Creation Time", results.date},
          {"polyglow", one_line(to_json(results, {&result, 1}))}};
}

PngTexts summary_texts(const BenchResults& results, const BenchSummary& summary) {
  return {{"Title", summary.title},
          {"Description", summary.text()},
          {"Software", "Polyglow " POLYGLOW_VERSION},
          {"Creation Time", results.date},
          {"polyglow", one_line(to_json(results))}};
}

}  // namespace polyglow
