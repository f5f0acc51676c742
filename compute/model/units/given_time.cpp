#include "compute/model/units/given_time.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "compute/model/input_error.hpp"

namespace polyglow {

double GivenTime::in(const std::optional<PhysicalUnits>& units, std::string_view name) const {
  if (!unit) return value;
  if (!units)
    throw InputError(
        fmt::format("{} has a unit, but the system has no physical units; give a plain number, or state the "
                    "input's units",
                    name));
  const double time = value * *unit / (units->length / units->velocity);
  if (!std::isfinite(time)) throw InputError(fmt::format("{} is too large in the system's units", name));
  return time;
}

std::optional<GivenTime> parse_time(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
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
  return "a number, such as 0.5, or one with a unit, such as 2Gyr. The units are " +
         unit_names(Dimension::time);
}

}  // namespace polyglow
