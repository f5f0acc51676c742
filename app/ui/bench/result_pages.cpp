#include "app/ui/bench/result_pages.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/bench/results/result_text.hpp"
#include "app/io/text/number_format.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace polyglow {
namespace {

/// Draws a label and a value at the two ends of a line, above a bar that fills `part` of the width. A `bar`
/// of 0 leaves it out.
void bar_row(const Interface& ui, const std::string& label, const std::string& value, double part, ImU32 ink,
             ImU32 bar) {
  const float em = ui.em();
  const glm::vec2 corner = cursor_place();
  const float width = room_across();
  ImGui::Dummy({width, (bar != 0 ? 1.7F : 1.2F) * em});
  text_at(corner, label, ink, text_before(corner + glm::vec2(width, 0), value, ink) - corner.x - em / 2);
  if (bar != 0)
    fill_box(corner + glm::vec2(0, 1.15F * em), {std::max(width * static_cast<float>(part), 2.0F), 0.3F * em},
             bar);
}

void draw_parts(const Interface& ui, const BenchSummary& summary) {
  const bool scored = !summary.parts.empty() && !summary.parts.front().points.empty();
  section(scored ? "The score's parts" : "Cases");
  for (const BenchSummary::Part& part : summary.parts) {
    const glm::vec2 end = cursor_place() + glm::vec2(room_across(), 0.2F * ui.em());
    text(part.title);
    if (!scored) ImGui::SameLine();
    coloured_text(part.rate + (part.wide ? ", wide spread" : ""),
                  part.wide ? colours::amber : colours::faint);
    const FontScope heading = ui.use_font(Font::heading);
    text_before(end, part.points, colours::text);
    if (scored) ImGui::Dummy({0, ui.em() / 4});
  }
}

void draw_sustained(const Interface& ui, const BenchSummary& summary) {
  section("The rate against time");
  const glm::vec2 size(room_across() / static_cast<float>(summary.sustained.size()), 8 * ui.em());
  glm::vec2 foot = cursor_place() + glm::vec2(0, size.y);
  ImGui::Dummy({room_across(), size.y});
  for (const double rate : summary.sustained) {
    fill_box(foot, size * glm::vec2(1, -summary.sustained_height(rate)), colours::blue);
    foot.x += size.x;
  }
}

void draw_ranking(const Interface& ui, const BenchSummary& summary) {
  if (!summary.sustained.empty()) return draw_sustained(ui, summary);
  section("Beside reference results");
  if (summary.ranking.empty()) faint_text("This run has no score to compare.");
  for (const BenchSummary::Bar& bar : summary.ranking)
    bar_row(ui, bar.label, three_digits(bar.points), bar.points / summary.ranking.front().points,
            bar.reference ? colours::faint : colours::text, bar.reference ? colours::grey : colours::blue);
}

void draw_machine(const BenchSummary& summary) {
  section("Scaling");
  for (const std::string& line : summary.scaling) text(line);
  section("Machine");
  for (const auto& [label, value] : summary.facts) labelled_value(label.c_str(), value);
}

void draw_case_row(const Interface& ui, const StoredResults& results, const std::string& name,
                   bool with_gain) {
  double fastest = 0;
  std::string unit;
  for (const StoredCase& result : results.cases) {
    if (result.name != name) continue;
    fastest = std::max(fastest, result.median);
    unit = result.unit;
  }
  ImGui::TableNextColumn();
  text(name);
  ImGui::TableNextColumn();
  faint_text(unit);
  std::optional<double> gain;
  bool one_worked = false;
  for (std::size_t lineup = 0; lineup < results.lineups.size(); ++lineup) {
    ImGui::TableNextColumn();
    const StoredCase* result = results.find(name, lineup);
    if (result == nullptr) {
      faint_text("not run");
    } else if (!result->scored()) {
      coloured_text(result->status, colours::red);
      if (ImGui::IsItemHovered()) tooltip(result->reason);
    } else {
      const bool wide = result->spread() > wide_spread;
      bar_row(ui, with_prefix(result->median),
              result->kept ? fmt::format("{:.1f}% kept", 100 * *result->kept)
                           : fmt::format("spread {:.0f}%", 100 * result->spread()),
              result->median / fastest, wide ? colours::amber : colours::text,
              results.lineups.size() == 1       ? 0
              : results.lineups[lineup].alone() ? colours::blue
                                                : colours::green);
      gain = gain_together(results, *result);
      one_worked = result->one_worked;
    }
  }
  if (!with_gain) return;
  ImGui::TableNextColumn();
  if (gain && one_worked) return faint_text("one device used");
  if (gain) coloured_text(fmt::format("{:.2f} ×", *gain), *gain > 1 ? colours::green : colours::faint);
}

void draw_ratio(const Interface& ui, const Comparison& comparison, const Ratio& ratio) {
  const float em = ui.em();
  ImGui::TableNextColumn();
  text(ratio.name);
  ImGui::TableNextColumn();
  coloured_text(rate_text(ratio.a.median, ratio.unit), colours::amber);
  ImGui::TableNextColumn();
  coloured_text(rate_text(ratio.b.median, ratio.unit), colours::blue);
  ImGui::TableNextColumn();
  const float reach = std::max(room_across() - 4.5F * em, 0.0F) / 2;
  const glm::vec2 middle = cursor_place() + glm::vec2(reach, 0);
  ImGui::Dummy({1, 1.3F * em});
  const float length = reach * static_cast<float>(comparison.bar_length(ratio));
  fill_box(middle + glm::vec2(std::min(length, 0.0F), 0.1F * em), {std::abs(length), 0.8F * em},
           ratio.within_spread() ? colours::grey
           : length > 0          ? colours::blue
                                 : colours::amber);
  fill_box(middle - glm::vec2(0, 0.25F * em), {1, 1.55F * em}, colours::faint);
  text_at(middle + glm::vec2(std::max(length, 0.0F) + em / 2, 0), ratio.text(), colours::text);
}

}  // namespace

void draw_score(const Interface& ui, const BenchSummary& summary) {
  faint_text(summary.title);
  ui.heading(fmt::format("{}", fmt::join(summary.products, " + ")));
  {
    const FontScope figure = ui.use_font(Font::figure);
    coloured_text(summary.figure, summary.failed ? colours::red : colours::blue);
  }
  if (!summary.caption.empty()) text(summary.caption);
  if (!summary.warning.empty()) warning_text(summary.warning);
}

void draw_score_details(const Interface& ui, const BenchSummary& summary) {
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {ui.em(), 0});
  if (ImGui::BeginTable("details", std::clamp(static_cast<int>(room_across() / (19 * ui.em())), 1, 3),
                        ImGuiTableFlags_SizingStretchSame)) {
    ImGui::TableNextColumn();
    draw_parts(ui, summary);
    ImGui::TableNextColumn();
    draw_ranking(ui, summary);
    ImGui::TableNextColumn();
    draw_machine(summary);
    ImGui::EndTable();
  }
  ImGui::PopStyleVar();
}

void draw_side_by_side(const Interface& ui, const StoredResults& results) {
  constexpr int most_columns = 64;
  const float em = ui.em();
  const bool with_gain = std::ranges::any_of(results.lineups, &StoredLineup::together);
  const int columns = 2 + static_cast<int>(results.lineups.size()) + (with_gain ? 1 : 0);
  if (results.cases.empty() || columns > most_columns) return;
  std::vector<std::string> names;
  for (const StoredCase& result : results.cases) {
    if (std::ranges::count(names, result.name) == 0) names.push_back(result.name);
  }
  section(results.lineups.size() > 1 ? "The devices side by side" : "Every case");
  // With many devices, the table scrolls sideways.
  const auto lineups = static_cast<float>(results.lineups.size());
  const float fair = (room_across() - (with_gain ? 25.0F : 17.0F) * em) / lineups - em;
  const float each = std::clamp(fair, 9 * em, 16 * em);
  const bool scrolls = fair < each;
  const float height =
      scrolls ? (4.5F + (lineups > 1 ? 2 : 1.5F) * static_cast<float>(names.size())) * em : 0;
  if (!ImGui::BeginTable(
          "cases", columns,
          (scrolls ? ImGuiTableFlags_ScrollX : ImGuiTableFlags_NoHostExtendX) | ImGuiTableFlags_BordersInnerH,
          {0, height}))
    return;
  for (int column = 0; column < columns; ++column)
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed,
                            column < 2 || (with_gain && column + 1 == columns) ? 7.3F * em : each);
  ImGui::TableSetupScrollFreeze(1, 0);
  ImGui::TableNextColumn();
  ImGui::TableNextColumn();
  for (const StoredLineup& lineup : results.lineups) {
    ImGui::TableNextColumn();
    faint_text(lineup.label);
  }
  if (with_gain) {
    ImGui::TableNextColumn();
    faint_text("Gain over the fastest device");
  }
  for (const std::string& name : names) draw_case_row(ui, results, name, with_gain);
  ImGui::EndTable();
}

void draw_comparison_page(const Interface& ui, const Comparison& comparison) {
  if (ImGui::BeginTable("sources", room_across() > 30 * ui.em() ? 2 : 1, ImGuiTableFlags_SizingStretchSame)) {
    for (const Comparison::Source& source : comparison.sources) {
      const bool first = &source == comparison.sources.data();
      ImGui::TableNextColumn();
      ui.heading((first ? "A: " : "B: ") + source.hardware);
      faint_text(source.details);
      if (!source.caption.empty()) text(source.caption);
      const FontScope figure = ui.use_font(Font::figure);
      if (source.points) coloured_text(three_digits(*source.points), first ? colours::amber : colours::blue);
    }
    ImGui::EndTable();
  }
  for (const std::vector<Ratio>& group : comparison.groups()) {
    ImGui::Separator();
    coloured_text("A: " + group.front().a.label, colours::amber);
    coloured_text("B: " + group.front().b.label, colours::blue);
    ImGui::Spacing();
    if (!ImGui::BeginTable((group.front().a.label + group.front().b.label).c_str(), 4)) continue;
    for (const float weight : {2.0F, 3.0F, 3.0F, 6.0F})
      ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch, weight);
    for (const Ratio& ratio : group) draw_ratio(ui, comparison, ratio);
    ImGui::EndTable();
  }
  faint_text(
      "A bar is B's rate over A's, on a logarithmic scale. A grey one is within the spread of the repeats.");
  if (!comparison.left_out.empty())
    faint_text(
        fmt::format("Results with no counterpart, which are left out: {}.", comparison.left_out.size()));
}

}  // namespace polyglow
