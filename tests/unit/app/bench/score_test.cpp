#include <gmock/gmock.h>

#include "app/bench/cards/summary_card.hpp"
#include "app/bench/measure/cases.hpp"
#include "app/bench/results/comparison.hpp"
#include "app/bench/results/results_file.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {
namespace {

/// Makes the results of a full benchmark on twins. Each lineup has that multiple of every base rate, and the
/// last of several is all of them together.
StoredResults results_at(const std::vector<double>& multiples) {
  StoredResults results{"0.1.0", "2027-01-01", false, true};
  std::vector<std::size_t> all;
  for (std::size_t lineup = 0; lineup < multiples.size(); ++lineup) {
    const std::string label = "Twin (device " + std::to_string(lineup) + ")";
    const bool together = lineup > 0 && lineup + 1 == multiples.size();
    if (!together) results.devices.push_back({all.emplace_back(lineup), "Twin", label, "driver"});
    results.lineups.push_back(together ? StoredLineup{"together", all, "all together", "Twins"}
                                       : StoredLineup{"alone", {lineup}, label, "Twin"});
    for (const ScorePart& part : score_parts(false)) {
      const double rate = multiples[lineup] * part.base_rate;
      Json definition{{"case_version", part.case_version},
                      {"kind", part.case_name.substr(0, part.case_name.find('-'))},
                      {"count", 1}};
      for (const char* key : defining_keys) definition.emplace(key, 0);
      results.cases.push_back({std::string(part.case_name), "things/s", definition, lineup, "scored", "", "",
                               rate, rate, rate, together ? std::optional(0.9) : std::nullopt});
    }
  }
  return results;
}

TEST(Score, IsTheGeometricMeanOfItsPartsAndMarksAWideSpread) {
  StoredResults results = results_at({2});
  results.cases[0].median *= 16;
  EXPECT_NEAR(overall_score(results).points.value(), 4000, 1e-9);
  EXPECT_FALSE(overall_score(results).wide());
  results.cases[1].upper *= 1.12;
  EXPECT_THAT(summarise(results, {}).warning, testing::StartsWith("Wide spread: 12%"));
}

TEST(Score, IsThatOfTheBestLineupButNeverOfWorkersThatShareOne) {
  StoredResults results = results_at({1, 2, 2.7});
  EXPECT_NEAR(overall_score(results).points.value(), 2700, 1e-9);
  EXPECT_THAT(summarise(results, {}).scaling.at(0),
              testing::HasSubstr("1.35 times the fastest device alone, and 90% of the sum"));
  EXPECT_EQ(summarise(results_at({1, 2, 1.5}), {}).caption,
            "Full score, version 1, of Twin (device 1) alone");
  for (StoredCase& result : results.cases) result.one_worked = true;
  EXPECT_THAT(summarise(results, {}).scaling.at(0), testing::HasSubstr("no gain"));
  results.lineups.back().kind = "shared_device";
  EXPECT_NEAR(overall_score(results).points.value(), 2000, 1e-9);
  EXPECT_THAT(summarise(results, {}).scaling.at(0), testing::HasSubstr("not multi-GPU scaling"));
}

TEST(Score, IsWithheldForAWrongResultEvenOutsideItsParts) {
  StoredResults results = results_at({1, 2, 2.7});
  results.cases.push_back(
      {"hermite-16k", "things/s", results.cases[0].definition, 0, "wrong", "its forces are wrong"});
  EXPECT_EQ(overall_score(results).reason,
            "hermite-16k gave a wrong result on Twin (device 0): its forces are wrong");
  EXPECT_FALSE(overall_score(results).points || score_of(results, 0).points || score_of(results, 2).points);
  EXPECT_TRUE(score_of(results, 1).points);
}

TEST(Score, NeedsAFinishedBenchmarkWithEveryPartInItsVersion) {
  const auto reason_after = [](const std::function<void(StoredResults&)>& change) {
    StoredResults results = results_at({1});
    change(results);
    EXPECT_FALSE(overall_score(results).points);
    return overall_score(results).reason;
  };
  EXPECT_THAT(reason_after([](StoredResults& r) { r.complete = false; }), testing::HasSubstr("not finished"));
  EXPECT_THAT(reason_after([](StoredResults& r) { r.cases.pop_back(); }),
              testing::HasSubstr("needs draw-256k"));
  EXPECT_THAT(reason_after([](StoredResults& r) { r.cases[0].status = "failed"; }),
              testing::HasSubstr("direct-64k failed"));
  EXPECT_THAT(reason_after([](StoredResults& r) { r.cases[1].definition["case_version"] = 9; }),
              testing::HasSubstr("version 1 of tree-1m"));
}

// If this fails after a change to a case, the score needs a new version and the references new measurements.
TEST(Score, HasPartsThatTheBenchmarkRunsAndThatEveryReferenceHas) {
  for (const bool quick : {false, true}) {
    const std::vector<BenchCase> cases = choose_cases({}, quick, 0);
    for (const ScorePart& part : score_parts(quick)) {
      const auto found = std::ranges::find(cases, part.case_name, &BenchCase::name);
      ASSERT_NE(found, cases.end());
      EXPECT_EQ(found->version, part.case_version);
    }
  }
  const std::vector<StoredResults> references = reference_results();
  for (const StoredResults& reference : references)
    EXPECT_TRUE(overall_score(reference).points) << reference.hardware();
  const auto ranking = summarise(results_at({1}), references).ranking;
  EXPECT_EQ(ranking.size(), 1 + references.size() / 2);
  EXPECT_TRUE(std::ranges::is_sorted(ranking, std::greater(), &BenchSummary::Bar::points));
}

TEST(Score, IsNotGivenToResultsFromBeforeItsCasesWhichStillOpen) {
  const BenchSummary summary = summarise(read_results(POLYGLOW_FIXTURES "/bench-results-v1.json"), {});
  EXPECT_THAT(summary.text(), testing::HasSubstr("NVIDIA H100 80GB HBM3: No score"));
  EXPECT_EQ(summary.parts.size(), 10);
}

TEST(SummaryCard, GrowsToHoldEightDevices) {
  EXPECT_EQ(draw_summary_card(summarise(results_at({1}), reference_results())).height, 900);
  const BenchSummary eight = summarise(results_at({1, 1, 1, 1, 1, 1, 1, 1, 7}), reference_results());
  EXPECT_THAT(eight.products, testing::ElementsAre("8 × Twin"));
  EXPECT_GT(draw_summary_card(eight).height, 1100);
}

TEST(Comparison, PairsEachTwinWithItself) {
  StoredResults later = results_at({1, 2, 3});
  std::ranges::reverse(later.cases);
  const Comparison comparison = compare_results(results_at({1, 2, 3}), later);
  EXPECT_EQ(comparison.groups().size(), 3);
  for (const Ratio& ratio : comparison.ratios) EXPECT_EQ(ratio.value(), 1);
}

TEST(Comparison, SetsDevicesTogetherBesideASingleOne) {
  const auto groups = compare_results(results_at({1}), results_at({1, 1, 1.8})).groups();
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0][0].b.label, "Twins, all together");
  EXPECT_EQ(groups[0][0].text(), "1.80 ×");
  EXPECT_EQ(groups[1][0].text(), "1.00 ×");
}

TEST(DeviceNames, AreThoseOnTheBox) {
  EXPECT_EQ(plain_device_name("pthread-skylake-avx512-Intel(R) Core(TM) i7-9800X CPU "),
            "Intel Core i7-9800X CPU");
  EXPECT_EQ(plain_device_name("cpu-alderlake-12th Gen Intel(R) Core(TM) i5-1240P"),
            "12th Gen Intel Core i5-1240P");
  EXPECT_EQ(plain_device_name("NVIDIA A100-SXM4-80GB"), "NVIDIA A100-SXM4-80GB");
  DeviceInfo radeon;
  radeon.name = "gfx1100";
  radeon.board_name = "AMD Radeon RX 7900 XTX";
  EXPECT_EQ(radeon.product_name(), "AMD Radeon RX 7900 XTX");
}

}  // namespace
}  // namespace polyglow
