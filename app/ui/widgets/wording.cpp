#include "app/ui/widgets/wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "compute/model/methods.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

std::string rate_text(const LiveStatus& status) {
  if (status.steps_per_second == 0) return "no step timed yet";
  const auto count = status.particle_steps > 0 ? status.particle_steps : static_cast<double>(status.count);
  // Only an exact solver computes every pair, so only its rate is a count of interactions.
  const bool pairs = !traits_of(status.parameters.solver).approximate && status.sources > 0;
  return fmt::format(
      "{} steps/s · {} {}/s", three_digits(status.steps_per_second),
      with_prefix(status.steps_per_second * count * (pairs ? static_cast<double>(status.sources) : 1)),
      pairs ? "interactions" : "particles");
}

std::string headline(const LiveStatus& status) {
  std::string line = fmt::format("{} particles · {}", grouped(status.count), rate_text(status));
  if (traits_of(status.parameters.solver).approximate && status.steps_per_second > 0) {
    line += fmt::format(
        " · worth {} direct interactions/s",
        with_prefix(status.steps_per_second * status.particle_steps * static_cast<double>(status.sources)));
  }
  return line;
}

std::string solver_text(const LiveStatus& status) {
  if (!status.parameters.self_gravity) return "none between the particles";
  if (!traits_of(status.parameters.solver).approximate) return "direct summation";
  const std::string name(name_of(status.parameters.solver));
  return status.force_error
             ? fmt::format("{}, 99% of forces within {}", name, percent_text(*status.force_error))
             : name;
}

std::string component_name(std::size_t component, bool groups) {
  const std::string type(type_names.at(component % type_count));
  return groups ? fmt::format("{} {}", type, component / type_count + 1) : type;
}

std::string time_text(double time, const InputUnits& units) {
  if (units.cosmology) return epoch_text(*units.cosmology, time);
  const DisplayUnit unit = display_unit(units, Dimension::time);
  return format_quantity(time * unit.factor, unit.name);
}

std::string as_label(std::string_view key) {
  if (key == "nfw") return "NFW";
  if (key == "triaxial-nfw") return "Triaxial NFW";
  if (key == "milky-way") return "Milky Way";
  if (key == "miyamoto-nagai") return "Miyamoto-Nagai";
  std::string label(key);
  label.front() = static_cast<char>(std::toupper(label.front()));
  std::ranges::replace(label, '-', ' ');
  std::ranges::replace(label, '_', ' ');
  return label;
}

std::string percent_text(double fraction) {
  return short_number(fraction == 0 || !std::isfinite(fraction)
                          ? fraction
                          : std::copysign(round_to_two_digits(100 * std::abs(fraction)), fraction)) +
         "%";
}

std::string energy_text(double energy, std::optional<double> relative_error) {
  return short_number(energy) +
         (relative_error > 0 ? ", relative error " + percent_text(*relative_error) : "");
}

std::vector<std::string> worker_lines(const LiveStatus& status, std::span<const DeviceInfo> devices) {
  std::vector<std::string> lines;
  std::set<std::string> drivers;
  for (const WorkerReport& worker : status.workers) {
    if (worker.count == 0) continue;
    const DeviceInfo& device = devices[worker.device];
    lines.push_back(fmt::format(
        "Worker {}, {}% of the particles: {} (device {}), {} buffer", &worker - status.workers.data(),
        three_digits(100 * static_cast<double>(worker.count) / static_cast<double>(status.count)),
        device.product_name(), device.index, name_of(worker.route.value().buffer_path)));
    drivers.insert(device.platform + " " + device.driver);
  }
  lines.push_back(fmt::format("Driver: {}", fmt::join(drivers, "; ")));
  return lines;
}

}  // namespace polyglow
