// Writes a comparison as JSON and as a table.
#include <fmt/format.h>

#include "app/bench/results/comparison.hpp"
#include "app/bench/results/result_text.hpp"
#include "app/io/reports/markdown.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

std::string source_text(const Comparison::Source& source) {
  return fmt::format("{} ({})", source.hardware, source.details);
}

}  // namespace

Json to_json(const Comparison& comparison) {
  const auto& [a, b] = comparison.sources;
  Json json{{"a", source_text(a)},
            {"b", source_text(b)},
            {"score",
             a.points ? Json{{"a", *a.points}, {"b", *b.points}, {"ratio", *b.points / *a.points}} : Json()},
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
  const auto& [a, b] = comparison.sources;
  std::string text = fmt::format("- A: {}\n- B: {}\n", source_text(a), source_text(b));
  if (a.points)
    text += fmt::format("- Scores: A {}, B {}; B / A is {:#.3g}\n", three_digits(*a.points),
                        three_digits(*b.points), *b.points / *a.points);
  for (const std::vector<Ratio>& group : comparison.groups()) {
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

}  // namespace polyglow
