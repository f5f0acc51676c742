#include "app/bench/results/history.hpp"

#include <algorithm>
#include <fstream>

#include "app/io/files/output_file.hpp"
#include "compute/model/input_error.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

std::filesystem::path history_folder() {
  return state_folder().empty() ? "" : state_folder() / "polyglow/benchmarks";
}

std::filesystem::path copy_for(const std::filesystem::path& folder) {
  return history_folder() / (folder.filename().string() + ".json");
}

void write_copy(const std::filesystem::path& folder, std::string_view text) {
  if (history_folder().empty()) return;
  std::filesystem::create_directories(history_folder());
  OutputFile file(copy_for(folder));
  file.write(text);
  file.commit();
}

}  // namespace

void add_to_history(const std::filesystem::path& folder) {
  Json json = Json::parse(std::ifstream(folder / "results.json"), nullptr, false);
  if (!json.is_object()) return;
  json["folder"] = std::filesystem::absolute(folder).lexically_normal().string();
  write_copy(folder, dump(json));
}

/// An empty copy keeps the folder from being listed again.
void remove_from_history(const std::filesystem::path& folder) {
  write_copy(folder, "");
}

std::vector<PastResults> read_history(const std::filesystem::path& parent) {
  std::vector<PastResults> history;
  const auto add = [&](const std::filesystem::path& file) {
    const Json json = Json::parse(std::ifstream(file), nullptr, false);
    const bool is_copy = json.contains("folder") && json["folder"].is_string();
    const std::filesystem::path folder =
        is_copy ? json["folder"].get<std::string>() : file.parent_path().string();
    // A folder that has been moved here keeps its name, which holds the time.
    if (std::ranges::any_of(
            history, [&](const PastResults& past) { return past.folder.filename() == folder.filename(); }))
      return;
    try {
      history.push_back({parse_results(json), folder});
    } catch (const InputError&) {
      return;
    }
  };
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(parent / ".", absent)) {
    const std::filesystem::path name = entry.path().filename();
    const std::filesystem::path file =
        std::filesystem::absolute(parent / name / "results.json").lexically_normal();
    if (name.string().starts_with(bench_folder_prefix) && std::filesystem::is_regular_file(file, absent) &&
        !std::filesystem::is_empty(copy_for(name), absent))
      add(file);
  }
  for (const auto& entry : std::filesystem::directory_iterator(history_folder(), absent)) {
    if (entry.is_regular_file(absent)) add(entry.path());
  }
  std::ranges::sort(history, std::greater(), [](const PastResults& past) {
    return std::pair(past.results.date, past.folder.filename());
  });
  return history;
}

}  // namespace polyglow
