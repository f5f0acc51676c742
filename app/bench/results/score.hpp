// The overall score: a geometric mean over fixed cases. docs/benchmark.md defines it.
#pragma once

#include <span>

#include "app/bench/results/stored_results.hpp"

namespace polyglow {

/// Any change to the parts, to their cases' versions or to their base rates takes a new version.
inline constexpr int score_version = 1;
/// A case whose repeats spread over more than this fraction of its rate is marked.
inline constexpr double wide_spread = 0.1;

struct ScorePart {
  std::string_view case_name;
  int case_version;
  std::string_view title;
  double base_rate;  ///< The rate that gets 1000 points.

  [[nodiscard]] double points(double rate) const { return 1000 * rate / base_rate; }
};

/// The quick benchmark has smaller cases, so its score is on another scale.
std::span<const ScorePart> score_parts(bool quick);
/// Returns "quick" or "full".
std::string_view score_name(bool quick);

struct Score {
  std::optional<std::size_t> lineup;  ///< There is none if no case ran.
  std::optional<double> points{};
  std::string reason{};  ///< It says why there are no points.
  double spread = 0;     ///< The widest spread of any part.

  [[nodiscard]] bool wide() const { return spread > wide_spread; }
};

Score score_of(const StoredResults& results, std::size_t lineup);
/// Returns the best score of any device alone or of all together. Workers that share a device do not count. A
/// wrong result on any lineup leaves it with no points.
Score overall_score(const StoredResults& results);
/// Returns, for example, "Full score, version 1, of 2 devices together". The score must have points.
std::string score_caption(const StoredResults& results, const Score& score);
/// Returns the object `score` of results.json.
Json score_json(const StoredResults& results);

}  // namespace polyglow
