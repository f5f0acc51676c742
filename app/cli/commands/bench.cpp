#include <fmt/format.h>

#include <fstream>

#include "app/bench/cards/comparison_card.hpp"
#include "app/bench/measure/suite.hpp"
#include "app/bench/results/results_file.hpp"
#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/startup/fault_reporting.hpp"
#include "app/cli/startup/interruption.hpp"
#include "app/cli/startup/setup.hpp"
#include "app/io/files/output_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// Makes the folder, checks that the file in it can be written, and returns its path.
fs::path prepare_folder(const fs::path& folder, const char* file) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError(fmt::format("cannot make the folder '{}': {}; give another --output", folder.string(),
                                 error.message()));
  check_output(folder / file);
  return folder / file;
}

/// Moves the files of an earlier benchmark into a folder of their own.
void move_earlier_results(const fs::path& folder) {
  const Json earlier = Json::parse(std::ifstream(folder / "results.json"), nullptr, false);
  std::error_code absent;
  if (!fs::is_regular_file(folder / "results.json", absent)) return;
  std::vector<fs::path> names{"results.json", "results.md", "summary.png"};
  for (const Json& of : earlier.contains("cases") ? earlier["cases"] : Json::array()) {
    if (of.contains("screenshot") && of["screenshot"].is_string())
      names.push_back(fs::path(of["screenshot"].get<std::string>()).filename().replace_extension(".png"));
  }
  fs::path aside;
  for (int number = 1; !fs::create_directory(aside = folder / fmt::format("earlier-{}", number));) ++number;
  for (const fs::path& name : names) fs::rename(folder / name, aside / name, absent);
  print_status("moved the earlier results to '{}'\n", aside.string());
}

void prepare_results(const Options& options) {
  const fs::path results_file = prepare_folder(options.output, "results.json");
  if (!options.trace.empty() &&
      fs::weakly_canonical(fs::absolute(options.trace)) == fs::weakly_canonical(fs::absolute(results_file)))
    throw InputError(fmt::format("'{}' is named for two outputs; give each its own file", options.trace));
  move_earlier_results(options.output);
}

void compare(const Options& options) {
  const StoredResults first = read_results(options.compared.at(0));
  const Comparison comparison = compare_results(first, read_results(options.compared.at(1)));
  const fs::path chart = prepare_folder(options.output.empty() ? "." : options.output, "comparison.png");
  check_not_input(chart, std::vector<fs::path>(options.compared.begin(), options.compared.end()));
  write_png(chart, draw_comparison(comparison),
            {{"Software", "Polyglow " POLYGLOW_VERSION}, {"polyglow", dump(to_json(comparison))}});
  print_result("{}", options.json ? dump(to_json(comparison)) : markdown(comparison));
  print_status("saved {}\n", chart.string());
}

void report(const BenchResults& results, const Options& options) {
  print_result("{}", options.json ? dump(to_json(results)) : markdown(results));
  if (!results.complete)
    throw std::runtime_error(
        fmt::format("interrupted, after writing {} results to '{}'", results.cases.size(), options.output));
  const auto unscored =
      std::count_if(results.cases.begin(), results.cases.end(), [](const CaseResult& result) {
        return result.status == CaseResult::Status::wrong || result.status == CaseResult::Status::failed;
      });
  if (unscored > 0) {
    throw std::runtime_error(
        fmt::format("{} of the results in '{}' got no score; 'polyglow doctor' tests the drivers", unscored,
                    options.output));
  }
  if (std::ranges::none_of(results.cases, &CaseResult::scored))
    throw std::runtime_error(
        "every case was skipped, for the reasons above; choose other --cases or --devices");
  print_status("saved the results and cards in '{}'; summary.png is the one to post\n", options.output);
}

}  // namespace

void bench_command(const Options& options, Cluster& cluster) {
  if (!options.compared.empty()) return cluster.is_root() ? compare(options) : void();
  if (options.output.empty()) throw InputError("the results need a folder; add --output DIR");
  const std::vector<BenchCase> cases = choose_cases(options.cases, options.quick, options.sustain_seconds);
  Setup setup;
  choose_devices(options, cluster, setup);
  if (cluster.is_root()) prepare_results(options);

  const std::stop_source stop;
  std::optional<BenchWatcher> watcher;
  if (!options.watcher_file.empty() && cluster.place().size == 1) watcher.emplace(options.watcher_file, stop);
  const Interruption interruption([&] { stop.request_stop(); });
  with_fault_reporting(options, setup.devices, cluster, [&](FaultPolicy fault_policy) {
    fault_policy.quitting = stop.get_token();
    fault_policy.stores_kernels = false;
    const BenchResults results = run_benchmark(
        {cases, setup.devices, setup.plan.devices, options.quick, options.gl, options.output, fault_policy,
         [](const std::string& news) { print_status("{}\n", news); }, watcher ? &*watcher : nullptr},
        cluster);
    if (cluster.is_root()) report(results, options);
  });
}

}  // namespace polyglow
