// The phrases that describe a result. Screenshots, tables and files all use them, so they agree.
#pragma once

#include "app/bench/results/results.hpp"

namespace polyglow {

/// A sustained rate that falls below this fraction of its first value counts as throttled.
inline constexpr double throttling_below = 0.95;

/// Returns, for example, "Direct summation of 16,384 particles".
std::string title(const BenchCase& bench_case);
std::string scene_text(const BenchCase& bench_case);
/// Returns, for example, "2 workers sharing one device".
std::string short_label(const Lineup& lineup);
/// Describes the lineup with its scaling, or with a warning that it shows none.
std::string lineup_text(const CaseResult& result);
/// Returns, for example, "Portable Computing Language, driver 3.1".
std::string driver_text(const DeviceInfo& device);
/// Returns, for example, "2.01 T interactions/s".
std::string rate_text(double rate, std::string_view unit);
/// Returns the rate, or why there is none.
std::string outcome(const CaseResult& result);

// The rest need a result that has a score.
std::string repeat_text(const CaseResult& result);
std::string other_rates(const CaseResult& result);
std::string error_text(const CaseResult& result);
std::string peak_text(const BenchResults& results, const CaseResult& result);
/// Returns the buffer paths in use, as in "shared" or "shared + mapped".
std::string path_text(const CaseResult& result);
std::string sustain_text(const CaseResult& result);

}  // namespace polyglow
