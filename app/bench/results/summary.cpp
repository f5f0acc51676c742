#include "app/bench/results/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/bench/results/result_text.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

void set_figure(BenchSummary& summary, const StoredResults& results, const Score& score) {
  if (score.points) {
    summary.figure = three_digits(*score.points);
    summary.caption = score_caption(results, score);
    if (score.wide())
      summary.warning =
          fmt::format("Wide spread: {:.0f}% among the repeats. Close other programs and run it again.",
                      100 * score.spread);
    return;
  }
  const bool only_sustained =
      !results.cases.empty() &&
      std::ranges::all_of(results.cases, [](const StoredCase& result) { return result.kept.has_value(); });
  if (only_sustained) {
    const StoredCase worst = std::ranges::min(results.cases, {}, &StoredCase::kept);
    const Json& seconds = worst.definition.at("sustain_seconds");
    summary.figure = fmt::format("{:.1f}%", 100 * *worst.kept);
    summary.caption = fmt::format(
        "of the first rate is kept after {} s{}", seconds.is_number() ? short_number(seconds) : "?",
        results.lineups.size() > 1 ? ", on " + results.lineups[worst.lineup].label : "");
    summary.sustained = worst.repeats;
    if (*worst.kept < throttling_below) summary.warning = "It throttles, or something else took the device.";
    return;
  }
  summary.figure = "No score";
  summary.warning = score.reason + ".";
  if (summary.warning.starts_with("the ") || summary.warning.starts_with("no "))
    summary.warning.front() = static_cast<char>(std::toupper(summary.warning.front()));
  summary.failed = true;
}

/// With no score, the cases that did run stand in for its parts.
std::vector<BenchSummary::Part> parts_of(const StoredResults& results, const Score& score) {
  std::vector<BenchSummary::Part> parts;
  const auto add = [&](std::string_view title, const StoredCase& result, std::string points) {
    parts.push_back({std::string(title),
                     result.scored() ? rate_text(result.median, result.unit) : result.status,
                     std::move(points), result.scored() && result.spread() > wide_spread});
  };
  if (score.points) {
    for (const ScorePart& part : score_parts(results.quick)) {
      const StoredCase& result = *results.find(part.case_name, *score.lineup);
      add(part.title, result, three_digits(part.points(result.median)));
    }
    return parts;
  }
  for (const StoredCase& result : results.cases) {
    if (result.lineup == score.lineup) add(result.name, result, "");
  }
  return parts;
}

std::vector<BenchSummary::Bar> ranking_of(const StoredResults& results,
                                          std::span<const StoredResults> references) {
  std::vector<BenchSummary::Bar> bars;
  for (std::size_t lineup = 0; lineup < results.lineups.size(); ++lineup) {
    if (const Score score = score_of(results, lineup); score.points)
      bars.push_back(
          {results.lineups[lineup].label + (score.wide() ? " (wide spread)" : ""), *score.points, false});
  }
  if (bars.empty()) return bars;
  for (const StoredResults& reference : references) {
    if (const Score score = overall_score(reference); score.points && reference.quick == results.quick)
      bars.push_back({reference.hardware() + (score.wide() ? " (reference, wide spread)" : " (reference)"),
                      *score.points, true});
  }
  std::ranges::stable_sort(bars, std::greater(), &BenchSummary::Bar::points);
  return bars;
}

/// The largest case of each solver shows best what the devices gain together.
std::vector<std::string> scaling_of(const StoredResults& results) {
  if (results.lineups.empty()) return {};
  const StoredLineup all =
      std::ranges::max(results.lineups, {}, [](const StoredLineup& of) { return of.devices.size(); });
  if (all.alone()) return {"One device ran alone, so there is no scaling to show."};
  if (!all.together())
    return {all.label + ". That shows what splitting costs, and is not multi-GPU scaling."};
  std::vector<std::string> lines;
  for (const std::string_view kind : {"direct", "tree"}) {
    const StoredCase* largest = nullptr;
    for (const StoredCase& result : results.cases) {
      if (result.definition.at("kind") != kind || !result.of_sum_alone || !gain_together(results, result))
        continue;
      if (largest == nullptr || result.definition.at("count") > largest->definition.at("count"))
        largest = &result;
    }
    if (largest == nullptr) continue;
    if (largest->one_worked) {
      lines.push_back(largest->name + ": no gain. Load balancing found one device alone quickest.");
      continue;
    }
    lines.push_back(
        fmt::format("{}: {:.2f} times the fastest device alone, and {:.0f}% of the sum of their rates.",
                    largest->name, *gain_together(results, *largest), 100 * *largest->of_sum_alone));
  }
  const Score best = overall_score(results);
  if (best.points && results.lineups[*best.lineup].alone())
    lines.emplace_back("Together they score less than the best device alone.");
  if (lines.empty()) lines.emplace_back("No case was timed both on the devices alone and together.");
  return lines;
}

std::string distinct_list(const std::vector<StoredDevice>& devices,
                          std::string (*describe)(const StoredDevice&), std::string_view separator = "; ") {
  std::vector<std::string> texts;
  for (const StoredDevice& device : devices) {
    if (std::string text = describe(device); std::ranges::count(texts, text) == 0)
      texts.push_back(std::move(text));
  }
  return fmt::format("{}", fmt::join(texts, separator));
}

std::vector<std::pair<std::string, std::string>> facts_of(const StoredResults& results) {
  std::string memory = distinct_list(
      results.devices, [](const StoredDevice& device) { return memory_text(device.memory_bytes); }, " and ");
  memory += results.devices.size() == 1                 ? " on the device"
            : memory.find(" and ") == std::string::npos ? " on each device"
                                                        : " on the devices";
  if (results.memory_bytes > 0) memory += fmt::format(", {} on the host", memory_text(results.memory_bytes));
  return {
      {"Driver", distinct_list(results.devices, [](const StoredDevice& device) { return device.driver; })},
      {"System", results.system.empty() ? "not recorded" : results.system},
      {"Memory", memory},
      {"Resolution", fmt::format("{} × {}, off screen", BenchCase::width, BenchCase::height)}};
}

}  // namespace

std::optional<double> gain_together(const StoredResults& results, const StoredCase& together) {
  if (!together.scored() || !results.lineups[together.lineup].together()) return std::nullopt;
  double fastest = 0;
  for (const StoredCase& result : results.cases) {
    if (result.name != together.name || !results.lineups[result.lineup].alone()) continue;
    if (!result.scored()) return std::nullopt;
    fastest = std::max(fastest, result.median);
  }
  return fastest > 0 ? std::optional(together.median / fastest) : std::nullopt;
}

BenchSummary summarise(const StoredResults& results, std::span<const StoredResults> references) {
  const Score score = overall_score(results);
  BenchSummary summary{fmt::format("Polyglow {} {}benchmark · {}", results.version,
                                   results.quick ? "quick " : "", results.date),
                       results.products()};
  set_figure(summary, results, score);
  summary.parts = parts_of(results, score);
  summary.ranking = ranking_of(results, references);
  summary.scaling = scaling_of(results);
  summary.facts = facts_of(results);
  return summary;
}

float BenchSummary::sustained_height(double rate) const {
  return rate > 0 ? static_cast<float>(rate / std::ranges::max(sustained)) : 0;
}

std::string BenchSummary::text() const {
  std::string lines = fmt::format("{}\n{}: {}{}\n", title, fmt::join(products, " + "), figure,
                                  caption.empty() ? "" : " · " + caption);
  if (!warning.empty()) lines += warning + '\n';
  for (const Part& part : parts)
    lines += fmt::format("- {}: {}{}{}\n", part.title, part.rate,
                         part.points.empty() ? "" : ", " + part.points + " points",
                         part.wide ? " (wide spread)" : "");
  for (const std::string& line : scaling) lines += line + '\n';
  for (const auto& [label, value] : facts) lines += fmt::format("{}: {}\n", label, value);
  return lines;
}

}  // namespace polyglow
