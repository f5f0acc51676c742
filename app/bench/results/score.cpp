#include "app/bench/results/score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace polyglow {
namespace {

constexpr std::array full_parts{
    ScorePart{"direct-64k", 1, "Direct summation", 200e9}, ScorePart{"tree-1m", 1, "Tree gravity", 30e6},
    ScorePart{"tree-mixed-1m", 1, "Colliding galaxies", 20e6}, ScorePart{"draw-256k", 2, "Drawing", 100}};
constexpr std::array quick_parts{ScorePart{"direct-16k", 1, "Direct summation", 200e9},
                                 ScorePart{"tree-32k", 1, "Tree gravity", 10e6},
                                 ScorePart{"draw-256k", 2, "Drawing", 100}};

/// Describes the first wrong result of any lineup that `counts`, or returns an empty string.
template <typename Counts>
std::string wrong_result(const StoredResults& results, const Counts& counts) {
  for (const StoredCase& result : results.cases) {
    const StoredLineup& lineup = results.lineups[result.lineup];
    if (result.status == "wrong" && counts(lineup))
      return fmt::format("{} gave a wrong result on {}: {}", result.name, lineup.label, result.reason);
  }
  return {};
}

Json to_json(const StoredResults& results, const Score& score) {
  Json json{{"points", score.points ? Json(*score.points) : Json()},
            {"reason", score.reason},
            {"wide_spread", score.wide()},
            {"devices", score.lineup ? Json(results.lineups[*score.lineup].devices) : Json::array()},
            {"parts", Json::array()}};
  if (!score.points) return json;
  for (const ScorePart& part : score_parts(results.quick)) {
    const double rate = results.find(part.case_name, *score.lineup)->median;
    json["parts"].push_back({{"name", part.case_name},
                             {"rate", rate},
                             {"base_rate", part.base_rate},
                             {"points", part.points(rate)}});
  }
  return json;
}

}  // namespace

std::span<const ScorePart> score_parts(bool quick) {
  return quick ? std::span<const ScorePart>(quick_parts) : full_parts;
}

std::string_view score_name(bool quick) {
  return quick ? "quick" : "full";
}

Score score_of(const StoredResults& results, std::size_t lineup) {
  const std::vector<std::size_t>& own = results.lineups.at(lineup).devices;
  const auto none = [&](std::string reason) { return Score{lineup, std::nullopt, std::move(reason)}; };
  const std::string wrong = wrong_result(results, [&](const StoredLineup& other) {
    return std::ranges::all_of(other.devices,
                               [&](std::size_t device) { return std::ranges::count(own, device) > 0; });
  });
  if (!wrong.empty()) return none(wrong);
  if (!results.complete) return none("the benchmark was not finished");

  const std::span<const ScorePart> parts = score_parts(results.quick);
  double logarithms = 0;
  double spread = 0;
  for (const ScorePart& part : parts) {
    const StoredCase* result = results.find(part.case_name, lineup);
    if (result == nullptr) return none(fmt::format("the score needs {}, which did not run", part.case_name));
    if (!result->scored()) return none(fmt::format("{} failed: {}", part.case_name, result->reason));
    if (result->definition.at("case_version") != part.case_version)
      return none(fmt::format("the score needs version {} of {}", part.case_version, part.case_name));
    logarithms += std::log(part.points(result->median));
    spread = std::max(spread, result->spread());
  }
  return {lineup, std::exp(logarithms / static_cast<double>(parts.size())), {}, spread};
}

Score overall_score(const StoredResults& results) {
  Score best{std::nullopt, std::nullopt, "no case ran"};
  for (std::size_t lineup = 0; lineup < results.lineups.size(); ++lineup) {
    const Score score = score_of(results, lineup);
    const StoredLineup& of = results.lineups[lineup];
    if (!best.lineup || ((of.alone() || of.together()) && score.points > best.points)) best = score;
  }
  const std::string wrong = wrong_result(results, [](const StoredLineup&) { return true; });
  return wrong.empty() ? best : Score{best.lineup, std::nullopt, wrong};
}

std::string score_caption(const StoredResults& results, const Score& score) {
  const StoredLineup& lineup = results.lineups.at(score.lineup.value());
  std::string name = fmt::format("{} score, version {}", results.quick ? "Quick" : "Full", score_version);
  if (results.lineups.size() == 1) return name;
  return name + (lineup.together() ? ", of " + lineup.label : ", of " + lineup.label + " alone");
}

Json score_json(const StoredResults& results) {
  Json json{{"name", score_name(results.quick)}, {"version", score_version}};
  json.update(to_json(results, overall_score(results)));
  json["lineups"] = Json::array();
  for (std::size_t lineup = 0; lineup < results.lineups.size(); ++lineup)
    json["lineups"].push_back(to_json(results, score_of(results, lineup)));
  return json;
}

}  // namespace polyglow
