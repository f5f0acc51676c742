#include "app/setup/schedule.hpp"

#include "compute/model/option_name.hpp"

namespace polyglow {

std::optional<PhysicalUnits> units_under(const std::optional<PhysicalUnits>& units,
                                         std::optional<double> gravitational_constant) {
  if (!units || !gravitational_constant) return units;
  // Codes differ in the fourth digit of G.
  return std::abs(*gravitational_constant / units->gravitational_constant() - 1) < 1e-3 ? units
                                                                                        : std::nullopt;
}

std::optional<PhysicalUnits> units_of_run(const Options& options, const OpenedInput& input) {
  const std::optional<double>& given = options.preferences.gravitational_constant;
  return units_under(input.units(), given ? given : input.preferences().gravitational_constant);
}

RunSchedule schedule_of(const Options& options, const OpenedInput& input) {
  const std::optional<PhysicalUnits> units = units_of_run(options, input);
  RunSchedule schedule;
  if (const auto& until = (options.steps || options.times.until ? options.times : input.times()).until)
    schedule.until = until->in(units, option_name("until"));
  if (options.series_steps || (options.series.empty() && !options.is_hosted)) return schedule;
  const RunTimes& times = options.times.has_series() ? options.times : input.times();
  if (times.series_every) schedule.series.every = times.series_every->in(units, option_name("series_every"));
  for (const GivenTime& time : times.series_at)
    schedule.series.at.push_back(time.in(units, option_name("series_at")));
  return schedule;
}

}  // namespace polyglow
