#pragma once

#include "app/bench/results/stored_results.hpp"

namespace polyglow {

/// The rates of one case in two benchmarks.
struct Ratio {
  struct Side {
    std::string label;  ///< It names the devices, and says if workers share them.
    double median = 0;
    double lower = 0;  ///< The lower quartile of the repeats; `upper` is the upper one.
    double upper = 0;
  };

  std::string name;
  std::string unit;
  Side a;
  Side b;

  [[nodiscard]] double value() const { return b.median / a.median; }
  /// Returns, for example, "1.25 ×".
  [[nodiscard]] std::string text() const;
  /// Returns whether the middle halves of their repeats overlap, so that the difference may be noise.
  [[nodiscard]] bool within_spread() const { return a.lower <= b.upper && b.lower <= a.upper; }
};

struct Comparison {
  struct Source {
    std::string hardware;
    std::string details;           ///< The drivers, Polyglow's version and the date.
    std::optional<double> points;  ///< There are none unless both have a score of the same kind.
    std::string caption;           ///< It describes the score, or says why that is not compared.
  };

  std::array<Source, 2> sources;
  std::vector<Ratio> ratios;
  std::vector<std::string> left_out;  ///< The cases that are not compared, each with the reason.

  /// Returns the ratios of each pair of lineups.
  [[nodiscard]] std::vector<std::vector<Ratio>> groups() const;
  /// Returns the length of a ratio's bar, from -1 to 1 on a logarithmic scale. It is positive if B is faster.
  [[nodiscard]] double bar_length(const Ratio& ratio) const;
};

/// Throws InputError if a case is defined differently in the two, or if no case has a score in both.
Comparison compare_results(const StoredResults& a, const StoredResults& b);

Json to_json(const Comparison& comparison);
std::string markdown(const Comparison& comparison);

}  // namespace polyglow
