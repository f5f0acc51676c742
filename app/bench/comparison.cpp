#include "app/bench/comparison.hpp"

#include <fmt/ranges.h>

#include <list>

#include "app/bench/results_file.hpp"
#include "app/io/files/input_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

struct Entry {
  std::string name;
  std::string unit;
  Json definition;
  std::string lineup;
  std::string hardware;  ///< The names of the devices that it ran on.
  bool scored = false;
  Ratio::Side side;
};

struct Source {
  std::string title;
  std::list<Entry> entries;
};

Entry read_entry(const Json& stored, const Json& devices) {
  Entry entry{
      stored.at("name"), stored.at("unit"), {}, stored.at("lineup"), {}, stored.at("status") == "scored", {}};
  for (const char* key : defining_keys) entry.definition[key] = stored.at(key);
  std::vector<std::string> names;
  for (const Json& device : devices) {
    const Json& used = stored.at("devices");
    if (std::find(used.begin(), used.end(), device.at("index")) != used.end())
      names.push_back(device.at("name"));
  }
  entry.hardware = fmt::format("{}", fmt::join(names, " + "));
  entry.side.label = entry.lineup == "alone"
                         ? entry.hardware
                         : fmt::format("{}: {}", stored.at("label").get<std::string>(), entry.hardware);
  if (!entry.scored) return entry;
  entry.side = {entry.side.label, stored.at("median"), stored.at("quartiles").at(0),
                stored.at("quartiles").at(1)};
  if (entry.side.median < 1e-30 || entry.side.median > 1e30)
    throw InputError(fmt::format("the median of {} is no rate", entry.name));
  return entry;
}

Source read_source(std::filesystem::path path) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) path /= "results.json";
  if (!std::filesystem::exists(path, absent))
    throw InputError(fmt::format(
        "there is no file '{}'; 'polyglow bench --output DIR' writes DIR/results.json", path.string()));
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("'{}' cannot be compared: {}", path.string(), why));
  };
  try {
    if (std::filesystem::is_empty(path, absent)) throw InputError("it is empty");
    InputFile file(path);
    const Json json = Json::parse(
        file.start(std::size_t{1} << 26U),
        [](int depth, Json::parse_event_t, const Json&) { return depth < 16; }, false);
    if (!json.is_object() || !json.contains("format") || json["format"] != results_format)
      throw InputError("it is not a whole results.json of 'polyglow bench'");
    if (json.at("format_version").get<int>() > results_version)
      throw InputError("a later Polyglow wrote it; use that one");
    Source source{
        fmt::format("{} (Polyglow {}, {}{}{})", path.string(), json.at("version").get<std::string>(),
                    json.at("quick") ? "quick, " : "", json.at("complete") ? "" : "not finished, ",
                    json.at("date").get<std::string>()),
        {}};
    for (const Json& stored : json.at("cases"))
      source.entries.push_back(read_entry(stored, json.at("devices")));
    return source;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw refuse(fmt::format("it is damaged ({})", what.substr(what.find("] ") + 2)));
  } catch (const InputError& error) {
    throw refuse(error.what());
  }
}

void check_same_case(const Entry& a, const Entry& b) {
  for (const char* key : defining_keys) {
    if (a.definition.at(key) == b.definition.at(key)) continue;
    throw InputError(
        fmt::format("these are different cases: the {} of {} is {} in the first file and {} in the second. "
                    "Run both with one version of Polyglow and the same options",
                    key, a.name, a.definition.at(key).dump(), b.definition.at(key).dump()));
  }
}

/// Moves each pair of entries with the same case and kind of lineup out of the lists and into the comparison.
void match_entries(std::list<Entry>& first, std::list<Entry>& second, bool same_hardware,
                   Comparison& comparison) {
  first.remove_if([&](const Entry& a) {
    const auto b = std::find_if(second.begin(), second.end(), [&](const Entry& other) {
      return other.name == a.name && other.lineup == a.lineup &&
             (!same_hardware || other.hardware == a.hardware);
    });
    if (b == second.end()) return false;
    if (a.scored && b->scored) {
      comparison.ratios.push_back({a.name, a.unit, a.side, b->side});
    } else {
      comparison.left_out.push_back(fmt::format("{} has no score in {}", a.name, a.scored ? "B" : "A"));
    }
    second.erase(b);
    return true;
  });
}

}  // namespace

Comparison compare_results(const std::filesystem::path& a, const std::filesystem::path& b) {
  Source first = read_source(a);
  Source second = read_source(b);
  for (const Entry& one : first.entries) {
    for (const Entry& other : second.entries) {
      if (one.name == other.name) check_same_case(one, other);
    }
  }
  Comparison comparison{{first.title, second.title}, {}, {}};
  for (const bool same_hardware : {true, false})
    match_entries(first.entries, second.entries, same_hardware, comparison);
  if (comparison.ratios.empty() && !comparison.left_out.empty())
    throw InputError(fmt::format("nothing can be compared: {}", fmt::join(comparison.left_out, "; ")));
  if (comparison.ratios.empty())
    throw InputError(
        "these are different cases: none has a score in both files. Run both with the same --cases and as "
        "many workers");
  for (const Source* source : {&first, &second}) {
    for (const Entry& entry : source->entries)
      comparison.left_out.push_back(
          fmt::format("{} on {} is only in {}", entry.name, entry.side.label, source == &first ? "A" : "B"));
  }
  return comparison;
}

}  // namespace polyglow
