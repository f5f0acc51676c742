#include "app/cli/startup/fault_reporting.hpp"

#include <fmt/format.h>

#include "app/cli/output/console.hpp"
#include "app/doctor/sharing_trial.hpp"
#include "app/engine/failure.hpp"
#include "app/io/reports/trace_file.hpp"

namespace polyglow {
namespace {

std::shared_ptr<TraceFile> open_trace(std::filesystem::path path, std::span<const DeviceInfo> devices,
                                      std::size_t rank) {
  if (rank > 0)
    path.replace_filename(fmt::format("{}.{}{}", path.stem().string(), rank, path.extension().string()));
  std::vector<std::string> names;
  for (const DeviceInfo& device : devices) names.push_back(device.name);
  return std::make_shared<TraceFile>(path, names);
}

}  // namespace

void with_fault_reporting(const Options& options, std::span<const DeviceInfo> devices, Cluster& cluster,
                          const std::function<void(FaultPolicy)>& work) {
  FaultPolicy fault_policy{.hang_seconds = options.hang_seconds, .on_incident = [](const Incident& incident) {
                             print_status("warning: {}\n", incident.words());
                           }};
  fault_policy.on_warning = [](const std::string& words) { print_status("warning: {}\n", words); };
  fault_policy.on_note = [](const std::string& words) { print_status("note: {}\n", words); };
  fault_policy.sharing_trial = sharing_trial(options.hang_seconds);
  if (options.trace.empty()) return work(fault_policy);

  const auto file = open_trace(options.trace, devices, cluster.place().rank);
  fault_policy.trace = [file](std::size_t worker, std::size_t device, const Span& span) {
    file->add(worker, device, span);
  };
  try {
    work(fault_policy);
  } catch (const std::exception&) {
    try {
      file->finish();
    } catch (const std::exception&) {
      print_status("warning: {}\n", current_failure());
    }
    throw;
  }
  if (const std::size_t dropped = file->finish(); dropped > 0)
    print_status("note: the trace holds the first {} spans, and leaves out {}\n", TraceFile::most_spans,
                 dropped);
}

}  // namespace polyglow
