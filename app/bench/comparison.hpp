#pragma once

#include "app/io/media/png.hpp"
#include "app/io/reports/json.hpp"

namespace polyglow {

/// The rates of one case in two results files.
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
  /// Returns whether the middle halves of their repeats overlap, so that the difference may be noise.
  [[nodiscard]] bool within_spread() const { return a.lower <= b.upper && b.lower <= a.upper; }
};

struct Comparison {
  std::array<std::string, 2> sources;  ///< Each has the file's name, Polyglow's version and the date.
  std::vector<Ratio> ratios;
  std::vector<std::string> left_out;  ///< The cases that are not compared, each with the reason.
};

/// Compares two results. Each path is a results.json or its folder. Throws InputError if one is neither, if a
/// case is defined differently in the two, or if no case has a score in both.
Comparison compare_results(const std::filesystem::path& a, const std::filesystem::path& b);

Json to_json(const Comparison& comparison);
std::string markdown(const Comparison& comparison);
Image draw_comparison(const Comparison& comparison);

}  // namespace polyglow
