#pragma once

#include "app/io/media/png.hpp"
#include "app/io/reports/json.hpp"

namespace polyglow {

/// One case, as two results files have it.
struct Ratio {
  struct Side {
    std::string label;  ///< The devices, and any sharing of them.
    double median = 0;
    double lower = 0;  ///< Quartile.
    double upper = 0;
  };

  std::string name;
  std::string unit;
  Side a;
  Side b;

  [[nodiscard]] double value() const { return b.median / a.median; }
  /// Whether the middle halves of their repeats overlap, so that the difference may be noise.
  [[nodiscard]] bool within_spread() const { return a.lower <= b.upper && b.lower <= a.upper; }
};

struct Comparison {
  std::array<std::string, 2> sources;  ///< The file, the version and the date of each.
  std::vector<Ratio> ratios;
  std::vector<std::string> left_out;  ///< Each with its reason.
};

/// Each path is a results.json or its folder. Throws InputError if one is not, if a case is not the same in
/// both, or if they have no score in common.
Comparison compare_results(const std::filesystem::path& a, const std::filesystem::path& b);

Json to_json(const Comparison& comparison);
std::string markdown(const Comparison& comparison);
Image draw_comparison(const Comparison& comparison);

}  // namespace polyglow
