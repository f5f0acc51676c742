// The benchmark's results as text. docs/benchmark.md describes results.json.
#pragma once

#include "app/bench/results/results.hpp"
#include "app/bench/results/summary.hpp"
#include "app/io/media/png.hpp"
#include "app/io/reports/json.hpp"

namespace polyglow {

inline constexpr std::string_view results_format = "polyglow-bench";
/// A change of meaning takes a new version, and the reader keeps every earlier one.
inline constexpr int results_version = 1;

/// The keys that define a case. Two results can be compared only if all of these are equal.
inline constexpr std::array defining_keys{"case_version", "kind", "scene",     "count", "seed",
                                          "softening",    "dt",   "tolerance", "size",  "sustain_seconds",
                                          "unit"};

Json to_json(const BenchResults& results);
std::string markdown(const BenchResults& results);
/// Returns the text chunks of a screenshot. The chunk "polyglow" is a results file with this one case.
PngTexts screenshot_texts(const BenchResults& results, const CaseResult& result);
/// Returns those of summary.png, whose chunk "polyglow" has all the results.
PngTexts summary_texts(const BenchResults& results, const BenchSummary& summary);

}  // namespace polyglow
