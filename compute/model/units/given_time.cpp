#include "compute/model/units/given_time.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "compute/model/input_error.hpp"

namespace polyglow {

namespace {

double scale_factor_of(const GivenTime& time, const Cosmology& cosmology, std::string_view name) {
  if (!(time.value > 0))
    throw InputError(fmt::format(
        "{} must be after the big bang; give a scale factor above 0, or a redshift such as z=0", name));
  const std::optional<Expansion> expansion = expansion_in_seconds(cosmology);
  if (time.unit && !expansion)
    throw InputError(
        fmt::format("{} is an age, but the system does not state h; give a redshift such as z=0", name));
  const double scale_factor = time.unit ? expansion->scale_factor_at(time.value * *time.unit) : time.value;
  if (std::isnan(scale_factor) || (cosmology.omega_matter > 0 && !cosmology.reaches(scale_factor)))
    throw InputError(fmt::format("this universe does not expand as far as {}; give an earlier one", name));
  return scale_factor;
}

std::optional<GivenTime> parse_epoch(char letter, std::string_view number) {
  const std::optional<GivenTime> given = parse_time(number);
  if (!given || given->unit || given->is_epoch || given->value <= (letter == 'z' ? -1 : 0))
    return std::nullopt;
  return GivenTime{letter == 'z' ? 1 / (1 + given->value) : given->value, {}, true};
}

}  // namespace

double GivenTime::step_in(const InputUnits& units, std::string_view name) const {
  if (is_epoch || (units.cosmology && unit))
    throw InputError(fmt::format(
        "in a cosmological box, {} is a step in the logarithm of the scale factor; give a plain number",
        name));
  return units.cosmology ? value : in(units, name);
}

double GivenTime::in(const InputUnits& units, std::string_view name) const {
  if (units.cosmology) return scale_factor_of(*this, *units.cosmology, name);
  if (is_epoch)
    throw InputError(fmt::format(
        "{} is a redshift or a scale factor, but the system is not cosmological; give a time", name));
  if (!unit) return value;
  if (!units.physical)
    throw InputError(
        fmt::format("{} has a unit, but the system has no physical units; give a plain number, or state the "
                    "input's units",
                    name));
  const double time = value * *unit / (units.physical->length / units.physical->velocity);
  if (!std::isfinite(time)) throw InputError(fmt::format("{} is too large in the system's units", name));
  return time;
}

std::optional<GivenTime> parse_time(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  if (text.starts_with('z') || text.starts_with('a')) {
    const std::size_t sign = text.find_first_not_of(' ', 1);
    return sign < text.size() && text[sign] == '=' ? parse_epoch(text.front(), text.substr(sign + 1))
                                                   : std::nullopt;
  }
  GivenTime time;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), time.value);
  if (error != std::errc() || !std::isfinite(time.value)) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  const std::size_t start = text.find_first_not_of(' ');
  if (start == std::string_view::npos) return time;
  // A unit may have a factor elsewhere, but here it would be a second number.
  if (text.find_first_of("0123456789") != std::string_view::npos) return std::nullopt;
  time.unit = parse_unit(text.substr(start), Dimension::time);
  return time.unit ? std::optional(time) : std::nullopt;
}

std::string time_words() {
  return "a number, such as 0.5, or one with a unit, such as 2Gyr, or for a cosmological box z=2 or a=0.5. "
         "The units are " +
         unit_names(Dimension::time);
}

}  // namespace polyglow
