#include <fmt/format.h>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/doctor/report.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void doctor_command(const Options& options, Cluster& cluster) {
  if (cluster.place().size > 1) throw InputError("the doctor examines one machine; start it without mpirun");
  if (!options.probe.empty()) return answer_probe(options.probe);
  const SystemCheck seen =
      check_system(options.hang_seconds, [](const std::string& news) { print_status("{}\n", news); });
  const std::vector<Finding> findings = diagnose(seen);
  print_result("{}", options.json ? dump(report_json(seen, findings)) : report_text(seen, findings));
  if (std::any_of(seen.driver_files.begin(), seen.driver_files.end(),
                  [](const DriverFile& file) { return !file.fault.empty(); }))
    throw std::runtime_error(
        "no device works until the driver that crashes or hangs is mended; the findings say how");
  if (std::none_of(seen.devices.begin(), seen.devices.end(),
                   [](const DeviceTrials& device) { return device.computing.works(); }))
    throw std::runtime_error("no device works; the findings say how to mend that");
}

}  // namespace polyglow
