#include "app/io/formats/units/units_file.hpp"

#include <fmt/format.h>

#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// Returns the exponent in a word such as "a", "h^-1" or "a**1/2".
std::optional<double> power_in(std::string_view word) {
  word = trimmed(word.substr(1), "^*()");
  if (word.empty()) return 1;
  const std::size_t slash = word.find('/');
  const auto above = parse_number(word.substr(0, slash));
  const auto below = slash == std::string_view::npos ? 1 : parse_number(word.substr(slash + 1));
  return above && below > 0 ? std::optional(*above / *below) : std::nullopt;
}

std::pair<double, Scaling> pynbody_unit(const ParameterFile& file, const char* name, Dimension dimension) {
  const std::string text = file.text(name);
  std::vector<std::string_view> words;
  split_fields(text, ' ', words);
  std::string plain;
  Scaling scaling;
  for (const std::string_view word : words) {
    const std::string_view base = word.substr(0, word.find_first_of("^*"));
    if (const auto power = base == "a" || base == "h" ? power_in(word) : std::nullopt) {
      (base == "a" ? scaling.a : scaling.h) += *power;
    } else {
      plain.append(word).append(" ");
    }
  }
  if (const auto unit = parse_unit(plain, dimension)) return {*unit, scaling};
  throw InputError(fmt::format("'{}' gives {} the unit '{}', which is not known; use {}",
                               file.path().string(), name, printable(text), unit_names(dimension)));
}

}  // namespace

fs::path units_file_path(const fs::path& snapshot) {
  return fs::path(snapshot) += ".units";
}

std::string units_file_text(const Snapshot& snapshot) {
  const PhysicalUnits units = units_to_state(snapshot);
  const Cosmology cosmology = snapshot.cosmology.value_or(Cosmology{.conventions = {}});
  // pynbody knows a and h only if the snapshot has all of its cosmology. Otherwise it is given their values.
  const bool symbolic = !snapshot.cosmology || (cosmology.is_known() && snapshot.box_size > 0);
  const auto unit = [&](double cgs, const char* name, Scaling scaling) {
    if (!symbolic) return fmt::format("{} {}", cgs * cosmology.factor(scaling), name);
    return fmt::format("{} {}{}{}", cgs, name,
                       scaling.a == 0   ? ""
                       : scaling.a == 1 ? " a"
                                        : " a^1/2",
                       scaling.h == 0 ? "" : " h^-1");
  };
  const Conventions& own = cosmology.conventions;
  std::string text =
      fmt::format("pos: {}\nvel: {}\nmass: {}\n", unit(units.length, "cm", own.length),
                  unit(units.velocity, "cm s^-1", own.velocity), unit(units.mass, "g", own.mass));
  for (const auto& [name, value] : gadget_parameters_of(snapshot)) {
    if (!symbolic || !name.starts_with("Unit"))
      text += fmt::format("{}{} {}\n", polyglow_line_prefix, name, value);
  }
  return text;
}

void add_pynbody_units(const ParameterFile& file, Description& description) {
  // In this case pynbody's lines have the values of a and h multiplied in, and Polyglow's own lines give the
  // true units.
  if (file.number("UnitLength_in_cm")) return;
  const auto add = [&](const char* name, Dimension dimension, std::optional<double>& unit,
                       Scaling Conventions::*quantity) {
    if (file.text(name).empty()) return;
    const auto [cgs, scaling] = pynbody_unit(file, name, dimension);
    unit = cgs;
    if (description.cosmology) description.cosmology->conventions.*quantity = scaling;
  };
  add("pos", Dimension::length, description.length, &Conventions::length);
  add("mass", Dimension::mass, description.mass, &Conventions::mass);
  add("vel", Dimension::velocity, description.velocity, &Conventions::velocity);
}

}  // namespace polyglow
