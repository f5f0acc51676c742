#include "app/doctor/report.hpp"

#include <fmt/format.h>

#include "app/io/reports/markdown.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

std::string_view name_of(TrialResult::Outcome outcome) {
  constexpr std::array<std::string_view, 5> names{"not tried", "works", "failed", "crashed", "hung"};
  return names.at(static_cast<std::size_t>(outcome));
}

Json to_json(const TrialResult& trial) {
  Json json{{"outcome", name_of(trial.outcome)}, {"detail", trial.detail}};
  json.update(trial.facts);
  return json;
}

std::string gl_text(const TrialResult& gl) {
  if (!gl.works()) return fmt::format("{}: {}", name_of(gl.outcome), gl.detail);
  return fmt::format("{} ({}), OpenGL {}", gl.fact("renderer"), gl.fact("vendor"), gl.fact("version"));
}

std::string drivers_text(const SystemCheck& check) {
  std::string text = "## Drivers\n\n";
  for (const DriverFile& file : check.driver_files)
    text += fmt::format("- {}: {}\n", file.path.string(), file.library);
  for (const Json& platform : check.platforms) {
    const std::size_t count = platform["devices"];
    text += fmt::format("- platform {}: {} device{}{}\n", platform["name"].get<std::string>(), count,
                        count == 1 ? "" : "s", platform["repeated"] ? ", again" : "");
  }
  return text +
         fmt::format("- {}: {}\n- EGL: {}\n", context_names[0], gl_text(check.glx), gl_text(check.egl));
}

std::string device_text(const DeviceTrials& device) {
  const Json& info = device.info;
  const auto of = [&](const char* key) { return info[key].get<std::string>(); };
  std::vector<std::string> failures;
  const auto cell = [&](const TrialResult& trial) {
    if (trial.works()) return with_unit(trial.facts["bytes_per_second"], "B/s");
    if (trial.detail.empty()) return std::string(name_of(trial.outcome));
    if (std::find(failures.begin(), failures.end(), trial.detail) == failures.end())
      failures.push_back(trial.detail);
    return fmt::format("{} ({})", name_of(trial.outcome),
                       1 + std::find(failures.begin(), failures.end(), trial.detail) - failures.begin());
  };
  std::vector<MarkdownRow> rows{{"context", "shared", "mapped", "staged"},
                                {"no GL", "", "", cell(device.computing)}};
  for (std::size_t kind = 0; kind < context_names.size(); ++kind) {
    MarkdownRow& row = rows.emplace_back(MarkdownRow{std::string(context_names.at(kind))});
    for (const TrialResult& trial : device.paths.at(kind)) row.push_back(cell(trial));
  }
  std::string text = fmt::format(
      "## Device {}: {}\n\n- it {}\n- {}, {}, {:.1f} GiB{}\n- {}, driver {}, {}\n- cl_khr_gl_sharing is "
      "{}listed\n\n{}",
      info["index"].dump(), of("name"), device.computing.works() ? "runs kernels" : "cannot run kernels",
      of("type"), of("vendor"), info["memory_bytes"].get<double>() / 0x1p30,
      info["host_memory"] ? " of the host's memory" : " of its own, so Polyglow does not use the mapped path",
      of("platform"), of("driver"), of("version"), info["lists_gl_sharing"] ? "" : "not ",
      markdown_table(rows));
  for (std::size_t number = 0; number < failures.size(); ++number)
    text += fmt::format("{}{}. {}\n", number == 0 ? "\n" : "", number + 1, failures[number]);
  return text;
}

}  // namespace

std::string report_text(const SystemCheck& check, std::span<const Finding> findings) {
  std::string text = fmt::format("# Polyglow {} doctor\n\n- {}\n", POLYGLOW_VERSION, check.system);
  for (const std::string& variable : check.environment) text += fmt::format("- `{}`\n", variable);
  text += "\n" + drivers_text(check);
  for (const DeviceTrials& device : check.devices) text += "\n" + device_text(device);
  text += findings.empty() ? "\n## Findings\n\nNone: all is well.\n" : "\n## Findings\n";
  for (const Finding& finding : findings)
    text += fmt::format("\n- **{}**: {}\n  Mend: {}\n", finding.code, finding.what, finding.mend);
  return text;
}

Json report_json(const SystemCheck& check, std::span<const Finding> findings) {
  Json json{
      {"version", POLYGLOW_VERSION},   {"system", check.system},       {"environment", check.environment},
      {"driver_files", Json::array()}, {"platforms", check.platforms}, {"glx", to_json(check.glx)},
      {"egl", to_json(check.egl)},     {"devices", Json::array()},     {"findings", Json::array()}};
  for (const DriverFile& file : check.driver_files)
    json["driver_files"].push_back({{"path", file.path.string()},
                                    {"library", file.library},
                                    {"load_error", file.load_error},
                                    {"fault", file.fault}});
  constexpr std::array contexts{"glx", "egl", "own_gpu"};
  for (const DeviceTrials& device : check.devices) {
    Json entry = device.info;
    entry["computing"] = to_json(device.computing);
    for (std::size_t kind = 0; kind < contexts.size(); ++kind) {
      for (std::size_t path = 0; path < buffer_paths.size(); ++path)
        entry[contexts.at(kind)][std::string(name_of(buffer_paths.at(path)))] =
            to_json(device.paths.at(kind).at(path));
    }
    json["devices"].push_back(entry);
  }
  for (const Finding& finding : findings)
    json["findings"].push_back({{"code", finding.code}, {"what", finding.what}, {"mend", finding.mend}});
  return json;
}

}  // namespace polyglow
