#include "app/setup/schedule.hpp"

#include <algorithm>

#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

/// Returns the scale factors at each multiple of an age, as far as the run's start, its end or today.
std::vector<double> multiples_of_age(GivenTime every, const InputUnits& units, std::optional<double> end) {
  const Cosmology& cosmology = units.cosmology.value();
  const std::string name = option_name("series_every");
  // This refuses a cosmology that gives no ages.
  static_cast<void>(every.in(units, name));
  const Expansion expansion = expansion_in_seconds(cosmology).value();
  const auto [first, last] = std::minmax({cosmology.scale_factor(), end.value_or(1)});
  const double gap = every.value * every.unit.value();
  const double skipped = std::floor(expansion.age(first) / gap);
  const double count = std::floor(expansion.age(last) / gap) - skipped;
  if (!(count < 1e4)) throw InputError(name + " asks for over 10,000 snapshots; give a longer time");
  std::vector<double> scale_factors;
  for (int k = 1; k <= count; ++k) scale_factors.push_back(expansion.scale_factor_at((skipped + k) * gap));
  return scale_factors;
}

}  // namespace

std::optional<PhysicalUnits> units_under(const std::optional<PhysicalUnits>& units,
                                         std::optional<double> gravitational_constant) {
  if (!units || !gravitational_constant) return units;
  // Codes differ in the fourth digit of G.
  return std::abs(*gravitational_constant / units->gravitational_constant() - 1) < 1e-3 ? units
                                                                                        : std::nullopt;
}

InputUnits units_of_run(const Options& options, const OpenedInput& input) {
  const std::optional<double>& given = options.preferences.gravitational_constant;
  const InputUnits own = input.units();
  return {units_under(own.physical, given ? given : input.preferences().gravitational_constant),
          own.cosmology};
}

RunSchedule schedule_of(const Options& options, const OpenedInput& input) {
  const InputUnits units = units_of_run(options, input);
  RunSchedule schedule;
  if (const auto& until = (options.steps || options.times.until ? options.times : input.times()).until)
    schedule.until = until->in(units, option_name("until"));
  if (options.series_steps || (options.series.empty() && !options.is_hosted)) return schedule;
  const RunTimes& times = options.times.has_series() ? options.times : input.times();
  if (const auto& every = times.series_every; every && every->unit && units.cosmology) {
    schedule.series.at = multiples_of_age(*every, units, schedule.until);
  } else if (every) {
    schedule.series.every = every->in(units, option_name("series_every"));
  }
  for (const GivenTime& time : times.series_at)
    schedule.series.at.push_back(time.in(units, option_name("series_at")));
  return schedule;
}

}  // namespace polyglow
