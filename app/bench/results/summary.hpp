#pragma once

#include "app/bench/results/score.hpp"

namespace polyglow {

/// What summary.png, the window's results screen and its Copy button say of a benchmark, as text.
struct BenchSummary {
  struct Part {
    std::string title;
    std::string rate;
    std::string points;  ///< It is empty if there is no score.
    bool wide = false;
  };
  /// A score in the chart of the machine's lineups and the references.
  struct Bar {
    std::string label;
    double points = 0;
    bool reference = false;
  };

  std::string title;  ///< It has the version, the kind of benchmark and the date.
  std::vector<std::string> products;
  std::string figure{};  ///< The score, or what stands in its place.
  std::string caption{};
  std::string warning{};  ///< It tells of a wide spread, or says why there is no score.
  bool failed = false;    ///< The figure says that there is no score.
  std::vector<Part> parts{};
  std::vector<Bar> ranking{};       ///< The best comes first.
  std::vector<double> sustained{};  ///< The rates of a sustain test that ran by itself, in order.
  std::vector<std::string> scaling{};
  std::vector<std::pair<std::string, std::string>> facts{};  ///< Each has a label and a value.

  /// Returns the height of a sustained rate in a chart, from 0 to 1.
  [[nodiscard]] float sustained_height(double rate) const;
  /// Returns it as a few plain lines, to paste into a post.
  [[nodiscard]] std::string text() const;
};

BenchSummary summarise(const StoredResults& results, std::span<const StoredResults> references);

/// Returns the rate of devices together over that of the fastest of them alone, if all of those are known.
std::optional<double> gain_together(const StoredResults& results, const StoredCase& together);

}  // namespace polyglow
