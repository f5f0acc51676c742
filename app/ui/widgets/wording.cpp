#include "app/ui/widgets/wording.hpp"

#include <fmt/ranges.h>

#include <set>

#include "compute/model/methods.hpp"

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
  return status.force_error ? fmt::format("{}, 99% of forces within {:.1e}", name, *status.force_error)
                            : name;
}

std::string component_name(std::size_t component, bool groups) {
  const std::string type(type_names.at(component % type_count));
  return groups ? fmt::format("{} {}", type, component / type_count + 1) : type;
}

std::string time_text(double time, const InputUnits& units) {
  if (units.cosmology) return epoch_text(time);
  const DisplayUnit unit = display_unit(units, Dimension::time);
  return format_quantity(time * unit.factor, unit.name);
}

std::string devices_in_use(const LiveStatus& status, std::span<const DeviceInfo> devices) {
  std::vector<std::string> parts;
  for (const DeviceInfo& device : devices) {
    std::size_t workers = 0;
    std::set<std::string_view> paths;
    for (const WorkerReport& worker : status.workers) {
      if (worker.device != device.index) continue;
      ++workers;
      if (worker.route) paths.insert(name_of(worker.route->buffer_path));
    }
    if (workers == 0) continue;
    parts.push_back(fmt::format("{}{} ({})", workers > 1 ? fmt::format("{} workers on ", workers) : "",
                                device.name, fmt::join(paths, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, " + "));
}

}  // namespace polyglow
