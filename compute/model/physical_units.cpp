#include "compute/model/physical_units.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace polyglow {
namespace {

struct Unit {
  Dimension dimension;
  std::string_view name;
  double cgs;
};

constexpr double parsec = 3.0856775814913673e18;
constexpr double year = 365.25 * 86400;
/// Masses come from the IAU's nominal GM, so that orbits are right whatever the error of G.
constexpr double sun = 1.3271244e26 / newton_constant;

using enum Dimension;
constexpr std::array units{Unit{length, "cm", 1},
                           Unit{length, "m", 100},
                           Unit{length, "km", 1e5},
                           Unit{length, "au", 1.495978707e13},
                           Unit{length, "pc", parsec},
                           Unit{length, "kpc", 1e3 * parsec},
                           Unit{length, "Mpc", 1e6 * parsec},
                           Unit{mass, "g", 1},
                           Unit{mass, "kg", 1e3},
                           Unit{mass, "Mearth", 3.986004e20 / newton_constant},
                           Unit{mass, "Mjup", 1.2668653e23 / newton_constant},
                           Unit{mass, "Msun", sun},
                           Unit{mass, "Msol", sun},
                           Unit{mass, "solMass", sun},
                           Unit{Dimension::time, "s", 1},
                           Unit{Dimension::time, "day", 86400},
                           Unit{Dimension::time, "yr", year},
                           Unit{Dimension::time, "Myr", 1e6 * year},
                           Unit{Dimension::time, "Gyr", 1e9 * year}};

std::optional<double> named(std::string_view text, Dimension dimension) {
  std::string name = lower_case(text);
  std::erase_if(name, [](char c) { return c == ' ' || c == '_'; });
  for (const Unit& unit : units) {
    if (unit.dimension == dimension && lower_case(unit.name) == name) return unit.cgs;
  }
  if (name.ends_with("s-1")) name.replace(name.size() - 3, 3, "/s");
  const std::size_t slash = name.find('/');
  if (dimension != velocity || slash == std::string::npos) return std::nullopt;
  const auto distance = named(name.substr(0, slash), length);
  const auto duration = named(name.substr(slash + 1), Dimension::time);
  return distance && duration ? std::optional(*distance / *duration) : std::nullopt;
}

}  // namespace

std::optional<double> parse_unit(std::string_view text, Dimension dimension) {
  double factor = 1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), factor).ptr;
  const auto unit = named({rest, text.data() + text.size()}, dimension);
  return unit && factor > 0 && std::isnormal(factor * *unit) ? std::optional(factor * *unit) : std::nullopt;
}

std::string unit_names(Dimension dimension) {
  if (dimension == velocity) return "a length over a time, such as km/s";
  std::string names;
  for (const Unit& unit : units) {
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
