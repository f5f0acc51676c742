#include <gmock/gmock.h>

#include "app/bench/results/result_text.hpp"
#include "app/io/text/number_format.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pictures.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

class Bench : public testing::Test {
 protected:
  Arguments quick(const std::string& cases) {
    return {"bench", "--quick", "--output", scratch / "out", "--cases", cases};
  }
  Json results() { return Json::parse(contents(scratch / "out/results.json")); }

  /// Compares the stored results with a copy of them that has one change.
  Exit compare_with(const std::function<void(Json&)>& change) {
    Json other = Json::parse(contents(stored));
    change(other);
    return run_polyglow({"bench", "--compare", stored, scratch.write("other.json", other.dump()), "--output",
                         scratch / "out"});
  }

  Scratch scratch;
  const std::string stored = POLYGLOW_FIXTURES "/bench-results-v1.json";
};

TEST_F(Bench, ScoresEveryQuickCaseAndSaysTheSameInEveryPlace) {
  const Json printed = polyglow_json({"bench", "--quick", "--output", scratch / "out"}, sharing_layer());
  EXPECT_EQ(printed, results());
  EXPECT_EQ(printed["complete"], true);
  ASSERT_EQ(printed["cases"].size() + printed["skipped"].size(), 6);
  EXPECT_GE(printed["cases"].size(), 5);
  for (const Json& result : printed["cases"]) {
    SCOPED_TRACE(result["name"]);
    EXPECT_EQ(result["repeats"].size(), 5);
    EXPECT_TRUE(0 < result["min"] && result["min"] <= result["median"] && result["median"] <= result["max"]);
    EXPECT_TRUE(0 < result["error"] && result["error"] < result["tolerance"]);
    EXPECT_GT(result["peak_share"], 0);
    EXPECT_GT(result["workers"][0][result["size"].is_null() ? "compute_seconds" : "draw_seconds"], 0);
    if (result["kind"] == "buffer") {
      EXPECT_EQ(result["name"], "buffer-" + result["workers"][0]["interop"].get<std::string>());
    }
    const std::string path = scratch / ("out/" + result["screenshot"].get<std::string>());
    EXPECT_GT(part_above(read_png(path), 100), 0.02);
    EXPECT_EQ(Json::parse(png_chunk(path, "polyglow"))["cases"], Json::array({result}));
    const std::string description = png_chunk(path, "Description");
    EXPECT_THAT(contents(scratch / "out/results.md"),
                HasSubstr("| " + description.substr(0, description.find(';')) + " "));
  }

  const auto rate = [&](std::size_t index) { return printed["cases"][index]["median"].get<double>(); };
  const double points = 1000 * std::cbrt(rate(0) / 200e9 * rate(1) / 10e6 * rate(2) / 100);
  EXPECT_NEAR(printed["score"]["points"].get<double>(), points, 1e-9 * points);
  const std::string card = scratch / "out/summary.png";
  EXPECT_EQ(Json::parse(png_chunk(card, "polyglow")), printed);
  EXPECT_THAT(png_chunk(card, "Description"),
              HasSubstr(": " + three_digits(points) + " · Quick score, version 1"));
  EXPECT_THAT(contents(scratch / "out/results.md"),
              HasSubstr("**" + three_digits(points) + "** Quick score"));
  EXPECT_GT(part_above(read_png(card), 100), 0.03);
  EXPECT_EQ(polyglow_json({"bench", "--compare", card, scratch / "out", "--output",
                           scratch / "chart"})["score"]["ratio"],
            1);
}

TEST_F(Bench, TellsTwinsApartOnTheirCardsAndNamesNoFileInAComparison) {
  // Drawing has no load balancing to wait for.
  polyglow_json(quick("buffer-staged"), twin_gpus());
  const Json comparison =
      polyglow_json({"bench", "--compare", scratch / "out/buffer-staged-device0.png",
                     scratch / "out/buffer-staged-device1.png", "--output", scratch / "out"});
  EXPECT_EQ(comparison["ratios"][0]["a_on"], "Twin GPU (device 0)");
  EXPECT_EQ(comparison["ratios"][0]["b_on"], "Twin GPU (device 1)");
  EXPECT_THAT(comparison["b"].get<std::string>(), testing::StartsWith("Twin GPU (device 1) (Portable"));
  EXPECT_THAT(contents(scratch / "out/comparison.png"), testing::Not(HasSubstr(scratch / "")));
  EXPECT_THAT(png_chunk(scratch / "out/summary.png", "Description"), HasSubstr("2 × Twin GPU: No score"));
}

TEST_F(Bench, ComparesAStoredCardAndRefusesPicturesWithoutResults) {
  const std::string card = POLYGLOW_FIXTURES "/bench-summary-v1.png";
  const auto compare = [&](const std::string& other) {
    return run_polyglow({"bench", "--compare", card, other, "--output", scratch / "out"});
  };
  EXPECT_THAT(compare(card).out, HasSubstr("Scores: A 5,154, B 5,154"));
  EXPECT_THAT(compare(stored).err, HasSubstr("the case_version of draw-256k is 2 in the first file and 1"));
  write_png(scratch / "bare.png", read_png(card));
  for (const auto& [file, words] :
       {std::pair{scratch / "bare.png", "holds no results"},
        {scratch / "out/comparison.png", "nor one of its cards"},
        {scratch.write("half.png", contents(card).substr(0, contents(card).size() / 2)), "damaged PNG"}}) {
    const Exit exit = compare(file);
    EXPECT_EQ(exit.status, 2);
    EXPECT_THAT(exit.err, HasSubstr(words));
  }
}

TEST_F(Bench, ChecksMixedSplinesAgainstTheirOwnLaw) {
  const Json result = polyglow_json(quick("tree-mixed-32k"))["cases"].at(0);
  EXPECT_EQ(result["status"], "scored");
  EXPECT_EQ(result["scene"], "collision");
  EXPECT_TRUE(0 < result["error"] && result["error"] < 1e-3);
}

TEST_F(Bench, CountsTheParticlesOwnStepsWithBlockStepsAndHermite) {
  const Json cases = polyglow_json(quick("blocks-32k,hermite-16k"))["cases"];
  ASSERT_EQ(cases.size(), 2);
  for (const Json& result : cases) {
    EXPECT_EQ(result["status"], "scored");
    EXPECT_EQ(result["unit"], "particle steps/s");
    EXPECT_TRUE(0 < result["error"] && result["error"] < result["tolerance"]);
    // Each particle takes several steps in one of the system.
    EXPECT_GT(result["median"].get<double>() * result["workers"][0]["compute_seconds"].get<double>(),
              1.5 * result["count"].get<double>());
  }
}

TEST_F(Bench, GivesAFastWrongDriverNoScore) {
  for (const auto& [cases, rule, reason] :
       {std::array{"direct", "direct_partials 0 9+ feign1", "forces are wrong"},
        {"direct", "commit 0 1+ feign2", "did not move"},
        {"direct", "commit 0 1+ skip", "did not run"},
        {"buffer-staged", "flatten_image 0 3+ feign1", "picture is wrong"},
        {"direct", "multiply_add 0 2+ feign1", "wrong result"},
        {"direct", "predict 0 2 -5", "CL_OUT_OF_RESOURCES"}}) {
    EXPECT_EQ(run_polyglow(quick(cases), fault_layer(rule)).status, 1) << rule;
    const Json result = results()["cases"][0];
    EXPECT_TRUE(result["median"].is_null() && result["repeats"].empty());
    EXPECT_THAT(result["reason"].get<std::string>(), HasSubstr(reason));
    EXPECT_THAT(png_chunk(scratch / ("out/" + result["screenshot"].get<std::string>()), "Description"),
                HasSubstr("no score"));
    EXPECT_TRUE(results()["score"]["points"].is_null());
    EXPECT_THAT(png_chunk(scratch / "out/summary.png", "Description"), HasSubstr("No score"));
  }
  EXPECT_THAT(contents(scratch / "out/earlier-1/results.json"), HasSubstr("forces are wrong"));
  EXPECT_TRUE(std::filesystem::exists(scratch / "out/earlier-1/direct-16k-device0.png"));
  EXPECT_THAT(png_chunk(scratch / "out/earlier-1/summary.png", "Description"), HasSubstr("forces are wrong"));
}

TEST_F(Bench, LabelsWorkersThatShareADeviceAndSustains) {
  const Json cases =
      polyglow_json(quick("sustain") + Arguments{"--sustain", "0.3", "--devices", "0,0"})["cases"];
  ASSERT_EQ(cases.size(), 2);
  EXPECT_EQ(cases[1]["label"], "2 workers sharing one device");
  EXPECT_TRUE(cases[1]["of_sum_alone"].is_null());
  EXPECT_GT(cases[1]["kept"], 0);
  EXPECT_GT(cases[1]["workers"][1]["exchange_seconds"], 0);
  EXPECT_THAT(contents(scratch / "out/results.md"), HasSubstr("not multi-GPU scaling"));
}

TEST(Lineups, CallOnlySeparateHardwareScaling) {
  std::vector<DeviceInfo> devices(5);
  for (std::size_t i = 0; i < 3; ++i) devices[i].type = DeviceType::gpu;
  devices[1].pci_address = devices[2].pci_address = "0000:02:00.0";
  const auto last = [&](const std::vector<std::size_t>& workers) {
    return short_label(lineups_of(workers, devices).back());
  };
  EXPECT_EQ(last({0}), "device 0");
  EXPECT_EQ(last({0, 1, 3}), "3 devices together");
  EXPECT_EQ(last({0, 1, 2}), "3 workers sharing 2 devices");
  EXPECT_EQ(last({3, 4}), "2 workers sharing one device");
  EXPECT_EQ(lineups_of(std::vector<std::size_t>{0, 1, 0}, devices).size(), 3);
}

TEST(CaseResult, HasAMedianASpreadAndShowsThrottling) {
  const CaseResult result{.bench_case = {}, .lineup = {}, .rates = {100, 95, 90, 86, 80}, .seconds = 60};
  EXPECT_EQ(result.rate(), 90);
  EXPECT_DOUBLE_EQ(result.spread(), 0.1);
  EXPECT_THAT(sustain_text(result), HasSubstr("80.0% of its first rate: it throttles"));
}

TEST_F(Bench, ComparesResultsOfVersion1) {
  const Exit exit = compare_with([](Json& other) {
    Json& first = other["cases"][0];
    for (Json* rate : {&first["median"], &first["quartiles"][0], &first["quartiles"][1]})
      *rate = 2.5 * rate->get<double>();
    other["cases"][1]["status"] = "wrong";
  });
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.out, testing::ContainsRegex(R"(direct-16k .*\| 2\.50 +\|)"));
  EXPECT_THAT(exit.out, HasSubstr("1.00 (within the spread)"));
  EXPECT_THAT(exit.out, HasSubstr("has no score in B"));
  EXPECT_GT(part_above(read_png(scratch / "out/comparison.png"), 100), 0.01);
}

TEST_F(Bench, RefusesToCompareDifferentCasesOrDamagedFiles) {
  const auto refusal = [&](const char* pointer, const Json& value) {
    const Exit exit = compare_with([&](Json& other) { other[Json::json_pointer(pointer)] = value; });
    EXPECT_EQ(exit.status, 2) << pointer;
    return exit.err;
  };
  EXPECT_THAT(refusal("/cases/0/count", 7),
              HasSubstr("the count of direct-16k is 16384 in the first file and 7"));
  EXPECT_THAT(refusal("/cases/0/case_version", 2), HasSubstr("different cases"));
  EXPECT_THAT(refusal("/cases/0/seed", 2), HasSubstr("different cases"));
  EXPECT_THAT(refusal("/cases", Json::array()), HasSubstr("none has a score in both"));
  EXPECT_THAT(refusal("/cases/0/median", "fast"), HasSubstr("damaged"));
  EXPECT_THAT(refusal("/cases/0/median", 0), HasSubstr("no rate"));
  EXPECT_THAT(refusal("/format_version", 2), HasSubstr("a later Polyglow"));
  EXPECT_THAT(refusal("", 3), HasSubstr("not a whole results.json"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
  EXPECT_THAT(run_polyglow(quick("tre")).err, HasSubstr("there is no case 'tre'"));
}

}  // namespace
}  // namespace polyglow
