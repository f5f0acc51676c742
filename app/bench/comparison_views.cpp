// Writes a comparison as JSON, as a table and as a chart.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "app/bench/comparison.hpp"
#include "app/bench/result_text.hpp"
#include "app/io/media/canvas.hpp"
#include "app/io/reports/markdown.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

/// The ratios of one pair of lineups.
using Group = std::vector<Ratio>;

std::vector<Group> groups_of(const Comparison& comparison) {
  std::vector<Group> groups;
  for (const Ratio& ratio : comparison.ratios) {
    const auto found = std::find_if(groups.begin(), groups.end(), [&](const Group& group) {
      return group[0].a.label == ratio.a.label && group[0].b.label == ratio.b.label;
    });
    (found == groups.end() ? groups.emplace_back() : *found).push_back(ratio);
  }
  return groups;
}

}  // namespace

Json to_json(const Comparison& comparison) {
  Json json{{"a", comparison.sources[0]},
            {"b", comparison.sources[1]},
            {"ratios", Json::array()},
            {"left_out", comparison.left_out}};
  for (const Ratio& ratio : comparison.ratios) {
    json["ratios"].push_back({{"name", ratio.name},
                              {"unit", ratio.unit},
                              {"a_on", ratio.a.label},
                              {"b_on", ratio.b.label},
                              {"a", ratio.a.median},
                              {"b", ratio.b.median},
                              {"ratio", ratio.value()},
                              {"within_spread", ratio.within_spread()}});
  }
  return json;
}

std::string markdown(const Comparison& comparison) {
  std::string text = fmt::format("- A: {}\n- B: {}\n", comparison.sources[0], comparison.sources[1]);
  for (const Group& group : groups_of(comparison)) {
    std::vector<MarkdownRow> rows{{"case", "A", "B", "B / A"}};
    for (const Ratio& ratio : group) {
      rows.push_back(
          {ratio.name, rate_text(ratio.a.median, ratio.unit), rate_text(ratio.b.median, ratio.unit),
           fmt::format("{:#.3g}{}", ratio.value(), ratio.within_spread() ? " (within the spread)" : "")});
    }
    text += fmt::format("\nA on {}; B on {}\n\n{}", group[0].a.label, group[0].b.label, markdown_table(rows));
  }
  if (!comparison.left_out.empty()) text += "\nNot compared:\n";
  for (const std::string& line : comparison.left_out) text += fmt::format("- {}\n", line);
  return text;
}

Image draw_comparison(const Comparison& comparison) {
  constexpr float left = 44;
  constexpr float width = 1512;
  constexpr float middle = 1130;  // A ratio of 1 is at this x.
  constexpr float reach = 330;
  constexpr TextStyle plain{19};
  constexpr TextStyle faint{19, inks::faint};
  double widest = std::numbers::ln2;
  for (const Ratio& ratio : comparison.ratios) widest = std::max(widest, std::abs(std::log(ratio.value())));

  Canvas canvas(1600, 0);
  float top = canvas.write({left, 30}, "Polyglow benchmark: B's rates over A's", {32}) + 6;
  top = canvas.write({left, top}, "A: " + comparison.sources[0], faint, width);
  top = canvas.write({left, top}, "B: " + comparison.sources[1], faint, width);
  for (const Group& group : groups_of(comparison)) {
    canvas.box({left, top + 16}, {width, 1}, inks::rule);
    top = canvas.write({left, top + 30}, "A on " + group[0].a.label, {21, inks::amber}, width);
    top = canvas.write({left, top}, "B on " + group[0].b.label, {21, inks::blue}, width) + 14;
    for (const Ratio& ratio : group) {
      canvas.write({left, top}, ratio.name, plain);
      canvas.write({220, top}, rate_text(ratio.a.median, ratio.unit), {plain.size, inks::amber});
      canvas.write({460, top}, rate_text(ratio.b.median, ratio.unit), {plain.size, inks::blue});
      const auto length = static_cast<float>(reach * std::log(ratio.value()) / widest);
      const Ink winner = length > 0 ? inks::blue : inks::amber;
      canvas.box({middle + std::min(length, 0.0F), top + 2}, {std::abs(length), 22},
                 ratio.within_spread() ? inks::faint : winner);
      canvas.box({middle, top - 5}, {1, 36}, inks::faint);
      canvas.write({middle + std::max(length, 0.0F) + 12, top}, three_digits(ratio.value()) + " ×", plain);
      top += 36;
    }
  }
  top = canvas.write({left, top + 16},
                     "Medians, on a logarithmic scale. A bar to the right means that B is faster; a grey one "
                     "is within the spread of the repeats.",
                     faint, width);
  if (!comparison.left_out.empty())
    top = canvas.write(
        {left, top},
        fmt::format("Left out, for want of a score in both: {} more.", comparison.left_out.size()), faint);
  canvas.grow_to(top + 30);
  return canvas.image();
}

}  // namespace polyglow
