#include "app/bench/results/comparison.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <list>
#include <numbers>
#include <set>

#include "app/bench/results/results_file.hpp"
#include "app/bench/results/score.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

struct Entry {
  const StoredCase& result;
  const StoredLineup& lineup;
  bool compared = false;  ///< It has been compared with a lineup of another kind.

  [[nodiscard]] Ratio::Side side() const {
    return {lineup.description(), result.median, result.lower, result.upper};
  }
};

/// How alike two lineups of the same kind must be for their results to be paired.
enum class Likeness : std::uint8_t { same_devices, same_products, any };

std::list<Entry> entries_of(const StoredResults& results) {
  std::list<Entry> entries;
  for (const StoredCase& result : results.cases) entries.push_back({result, results.lineups[result.lineup]});
  return entries;
}

Comparison::Source source_of(const StoredResults& results) {
  std::set<std::string> drivers;
  for (const StoredDevice& device : results.devices) drivers.insert(device.driver);
  const Score score = overall_score(results);
  // The card of one twin says which it is.
  return {results.devices.size() == 1 ? results.devices.front().label : results.hardware(),
          fmt::format("{}; Polyglow {}, {}{}{}", fmt::join(drivers, ", "), results.version,
                      results.quick ? "quick, " : "",
                      results.complete || results.cases.size() == 1 ? "" : "not finished, ", results.date),
          score.points,
          score.points ? score_caption(results, score) + (score.wide() ? ", with a wide spread" : "") : ""};
}

void check_same_case(const StoredCase& a, const StoredCase& b) {
  for (const char* key : defining_keys) {
    if (a.definition.at(key) == b.definition.at(key)) continue;
    throw InputError(
        fmt::format("these are different cases: the {} of {} is {} in the first file and {} in the second. "
                    "Run both with one version of Polyglow and the same options",
                    key, a.name, a.definition.at(key).dump(), b.definition.at(key).dump()));
  }
}

bool are_alike(const StoredLineup& a, const StoredLineup& b, Likeness likeness) {
  if (a.kind != b.kind) return false;
  if (likeness == Likeness::any) return true;
  return a.hardware == b.hardware && (likeness == Likeness::same_products || a.devices == b.devices);
}

/// Moves each pair of entries with the same case and such lineups out of the lists and into the comparison.
void match_entries(std::list<Entry>& first, std::list<Entry>& second, Likeness likeness,
                   Comparison& comparison) {
  first.remove_if([&](const Entry& a) {
    const auto b = std::ranges::find_if(second, [&](const Entry& other) {
      return other.result.name == a.result.name && are_alike(a.lineup, other.lineup, likeness);
    });
    if (b == second.end()) return false;
    if (a.result.scored() && b->result.scored()) {
      comparison.ratios.push_back({a.result.name, a.result.unit, a.side(), b->side()});
    } else {
      comparison.left_out.push_back(
          fmt::format("{} has no score in {}", a.result.name, a.result.scored() ? "B" : "A"));
    }
    second.erase(b);
    return true;
  });
}

/// Compares all of one side's workers with the other side's device, if that has only one.
void match_whole_machines(std::list<Entry>& first, std::list<Entry>& second, Comparison& comparison) {
  const auto single = [](const std::list<Entry>& entries) {
    return std::ranges::all_of(entries, [](const Entry& entry) { return entry.lineup.alone(); });
  };
  if (single(first) == single(second)) return;
  for (Entry& a : first) {
    for (Entry& b : second) {
      if (a.result.name != b.result.name || a.lineup.alone() == b.lineup.alone() || !a.result.scored() ||
          !b.result.scored())
        continue;
      comparison.ratios.push_back({a.result.name, a.result.unit, a.side(), b.side()});
      a.compared = b.compared = true;
    }
  }
}

}  // namespace

std::string Ratio::text() const {
  return value() < 100 ? fmt::format("{:#.3g} ×", value()) : fmt::format("{:.0f} ×", value());
}

std::vector<std::vector<Ratio>> Comparison::groups() const {
  std::vector<std::vector<Ratio>> all;
  for (const Ratio& ratio : ratios) {
    const auto found = std::ranges::find_if(all, [&](const std::vector<Ratio>& group) {
      return group[0].a.label == ratio.a.label && group[0].b.label == ratio.b.label;
    });
    (found == all.end() ? all.emplace_back() : *found).push_back(ratio);
  }
  return all;
}

double Comparison::bar_length(const Ratio& ratio) const {
  double widest = std::numbers::ln2;
  for (const Ratio& other : ratios) widest = std::max(widest, std::abs(std::log(other.value())));
  return std::log(ratio.value()) / widest;
}

Comparison compare_results(const StoredResults& a, const StoredResults& b) {
  for (const StoredCase& one : a.cases) {
    for (const StoredCase& other : b.cases) {
      if (one.name == other.name) check_same_case(one, other);
    }
  }
  Comparison comparison{{source_of(a), source_of(b)}, {}, {}};
  auto& [of_a, of_b] = comparison.sources;
  if (a.quick != b.quick || !of_a.points || !of_b.points) {
    of_a.caption = of_a.points && of_b.points ? "A quick score and a full one cannot be compared." : "";
    of_b.caption.clear();
    of_a.points = of_b.points = std::nullopt;
  }

  std::list<Entry> first = entries_of(a);
  std::list<Entry> second = entries_of(b);
  match_whole_machines(first, second, comparison);
  for (const Likeness likeness : {Likeness::same_devices, Likeness::same_products, Likeness::any})
    match_entries(first, second, likeness, comparison);
  if (comparison.ratios.empty() && !comparison.left_out.empty())
    throw InputError(fmt::format("nothing can be compared: {}", fmt::join(comparison.left_out, "; ")));
  if (comparison.ratios.empty())
    throw InputError(
        "these are different cases: none has a score in both files. Run both with the same --cases");
  for (std::list<Entry>* rest : {&first, &second}) {
    rest->remove_if([](const Entry& entry) { return entry.compared; });
    for (const Entry& entry : *rest)
      comparison.left_out.push_back(fmt::format("{} on {} is only in {}", entry.result.name,
                                                entry.lineup.description(), rest == &first ? "A" : "B"));
  }
  return comparison;
}

}  // namespace polyglow
