// What screenshots, tables and files say of a result. They all say it in these words.
#pragma once

#include "app/bench/results.hpp"

namespace polyglow {

/// The usual count in this field.
inline constexpr double flops_per_interaction = 20;

/// "Direct summation of 16,384 particles"
std::string title(const BenchCase& of);
std::string scene_words(const BenchCase& of);
/// "2 workers sharing one device"
std::string short_label(const Lineup& lineup);
/// With the scaling, or a warning that there is none.
std::string lineup_words(const CaseResult& result);
/// "Portable Computing Language, driver 3.1"
std::string driver_words(const DeviceInfo& device);
/// "2.01 T interactions/s"
std::string rate_words(double rate, std::string_view unit);
/// The rate, or why there is none.
std::string outcome(const CaseResult& result);

// For results that have a score.
std::string repeat_words(const CaseResult& result);
std::string other_rates(const CaseResult& result);
std::string error_words(const CaseResult& result);
std::string peak_words(const BenchResults& results, const CaseResult& result);
/// "shared", or "shared + mapped".
std::string path_words(const CaseResult& result);
std::string sustain_words(const CaseResult& result);

}  // namespace polyglow
