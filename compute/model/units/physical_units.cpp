#include "compute/model/units/physical_units.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

namespace polyglow {
namespace {

struct Unit {
  Dimension dimension;
  std::string_view name;
  double cgs;
  std::string_view spellings{};  ///< Its other spellings, as simplified() gives them, separated by spaces.
};

using enum Dimension;
constexpr std::array known_units{
    Unit{length, "cm", 1},
    Unit{length, "m", 100, "meter meters metre metres"},
    Unit{length, "km", 1e5},
    Unit{length, "Rsun", 6.957e10, "rsol solrad r☉ r⊙"},
    Unit{length, "au", 1.495978707e13},
    Unit{length, "ly", 2.99792458e10 * julian_year, "lyr"},
    Unit{length, "pc", parsec, "parsec parsecs"},
    Unit{length, "kpc", 1e3 * parsec},
    Unit{length, "Mpc", 1e6 * parsec},
    Unit{mass, "g", 1},
    Unit{mass, "kg", 1e3},
    Unit{mass, "Mearth", 3.986004e20 / newton_constant, "earthmass m⊕"},
    Unit{mass, "Mjup", 1.2668653e23 / newton_constant, "jupitermass mjupiter"},
    Unit{mass, "Msun", solar_mass, "msol solmass msolar solarmass solarmasses m☉ m⊙ modot"},
    Unit{Dimension::time, "s", 1, "sec"},
    Unit{Dimension::time, "day", 86400, "d days"},
    Unit{Dimension::time, "yr", julian_year, "year years"},
    Unit{Dimension::time, "kyr", 1e3 * julian_year},
    Unit{Dimension::time, "Myr", 1e6 * julian_year},
    Unit{Dimension::time, "Gyr", 1e9 * julian_year}};

/// Returns the text in lower case, without separators and typesetting characters.
std::string simplified(std::string_view text) {
  std::string name = lower_case(text);
  std::erase_if(name,
                [](char c) { return std::string_view(" _*.^{}$\\").find(c) != std::string_view::npos; });
  return name;
}

/// Returns the known units under each of their spellings.
const std::map<std::string, const Unit*, std::less<>>& spellings() {
  static const auto all = [] {
    std::map<std::string, const Unit*, std::less<>> found;
    for (const Unit& unit : known_units) {
      std::istringstream names(lower_case(unit.name).append(" ").append(unit.spellings));
      for (std::string name; names >> name;) found[name] = &unit;
    }
    return found;
  }();
  return all;
}

std::optional<double> listed(std::string_view name, Dimension dimension) {
  const auto found = spellings().find(name);
  if (found == spellings().end() || found->second->dimension != dimension) return std::nullopt;
  return found->second->cgs;
}

/// Parses a length over a time: "km/s", "kmpers", "kms-1" or "kms".
std::optional<double> speed_named(std::string_view name) {
  if (name.ends_with("-1")) name.remove_suffix(2);
  for (std::size_t cut = 1; cut < std::min<std::size_t>(name.size(), 8); ++cut) {
    const auto distance = listed(name.substr(0, cut), length);
    if (!distance) continue;
    const std::string_view rest = name.substr(cut);
    const std::size_t divider = rest.starts_with('/') ? 1 : rest.starts_with("per") ? 3 : 0;
    if (const auto duration = listed(rest.substr(divider), Dimension::time)) return *distance / *duration;
  }
  return std::nullopt;
}

/// Removes a factor such as "1e10", "10^10" or "2.3 x 10**5" from the start, and returns it or 1.
double take_factor(std::string_view& text) {
  const auto take_number = [&](auto& value) {
    const char* rest = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
    text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
  };
  double factor = 1;
  take_number(factor);
  if (text.starts_with('^') || text.starts_with("**")) {
    text.remove_prefix(text.front() == '^' ? 1 : 2);
    int power = 1;
    take_number(power);
    return std::pow(factor, power);
  }
  const std::size_t next = std::min(text.find_first_not_of(" x*×"), text.size());
  if (text.substr(0, next).find_first_not_of(' ') == std::string_view::npos ||
      !text.substr(next).starts_with("10"))
    return factor;
  text.remove_prefix(next);
  return factor * take_factor(text);
}

}  // namespace

bool PhysicalUnits::is_near(const PhysicalUnits& other) const {
  return std::max({std::abs(length / other.length - 1), std::abs(mass / other.mass - 1),
                   std::abs(velocity / other.velocity - 1)}) < 1e-3;
}

std::optional<double> parse_unit(std::string_view text, Dimension dimension) {
  constexpr std::size_t longest_unit = 64;
  if (text.size() > longest_unit) return std::nullopt;
  const double factor = take_factor(text);
  const std::string name = simplified(text);
  const auto unit = dimension == velocity ? speed_named(name) : listed(name, dimension);
  return unit && factor > 0 && std::isnormal(factor * *unit) ? std::optional(factor * *unit) : std::nullopt;
}

std::string unit_names(Dimension dimension) {
  if (dimension == velocity) return "a length over a time, such as km/s";
  std::string names;
  for (const Unit& unit : known_units) {
    if (unit.dimension == dimension) names.append(names.empty() ? "" : ", ").append(unit.name);
  }
  return names;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace polyglow
