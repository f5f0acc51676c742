#include "app/io/parameter_file.hpp"

#include <fmt/format.h>

#include "app/io/table_text.hpp"
#include "app/io/text_lines.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view own_line = "#polyglow ";
constexpr std::size_t most_parameter_lines = 10000;

/// The powers of a and h are the format's, whatever the line says.
std::optional<double> pynbody_unit(const ParameterFile& file, const char* name, Dimension dimension) {
  const std::string text = file.text(name);
  if (text.empty()) return std::nullopt;
  std::vector<std::string_view> words;
  split_fields(text, ' ', words);
  std::string plain;
  for (const std::string_view word : words) {
    if (const std::string_view base = word.substr(0, word.find_first_of("^*")); base != "a" && base != "h")
      plain.append(word).append(" ");
  }
  if (const auto unit = parse_unit(plain, dimension)) return unit;
  throw InputError(fmt::format("'{}' gives {} the unit '{}', which is not known; use {}",
                               file.path().string(), name, printable(text), unit_names(dimension)));
}

}  // namespace

ParameterFile::ParameterFile(fs::path path) : path_(std::move(path)) {
  try {
    TextLines lines(path_);
    for (auto next = lines.next(); next && lines.number() < most_parameter_lines; next = lines.next()) {
      std::string_view line = next->substr(next->starts_with(own_line) ? own_line.size() : 0);
      line = trimmed(line.substr(0, line.find_first_of("#%")), " \t");
      if (const std::size_t end = line.find_first_of(" \t=:"); end != std::string_view::npos)
        values_.emplace(line.substr(0, end), trimmed(line.substr(end), " \t=:;\"'"));
    }
  } catch (const InputError&) {
    values_.clear();
  }
}

std::string ParameterFile::text(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? "" : found->second;
}

std::optional<double> ParameterFile::number(const std::string& name) const {
  const std::string value = text(name);
  if (value == "True" || value == "False") return value == "True" ? 1 : 0;
  return parse_number(value);
}

bool ParameterFile::names(const std::string& key, const fs::path& snapshot) const {
  const std::string name = fs::path(text(key)).filename().string();
  return !name.empty() && snapshot.filename().string().starts_with(name);
}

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
    if (!symbolic || !name.starts_with("Unit")) text += fmt::format("{}{} {}\n", own_line, name, value);
  }
  return text;
}

bool add_units_file(const fs::path& snapshot, GadgetParameters& parameters, Loaded& loaded) {
  const ParameterFile file(units_file_path(snapshot));
  if (file.empty()) return false;
  loaded.files.push_back(file.path());
  parameters.add([file](const std::string& name) {
    if (const auto own = file.number(name)) return own;
    if (name == "UnitLength_in_cm") return pynbody_unit(file, "pos", Dimension::length);
    if (name == "UnitMass_in_g") return pynbody_unit(file, "mass", Dimension::mass);
    if (name == "UnitVelocity_in_cm_per_s") return pynbody_unit(file, "vel", Dimension::velocity);
    return std::optional<double>();
  });
  return true;
}

void add_used_values(const fs::path& snapshot, GadgetParameters& parameters, Loaded& loaded) {
  fs::path folder = snapshot.parent_path();
  if (fs::absolute(snapshot).parent_path().filename().string().starts_with("snapdir_")) folder /= "..";
  const ParameterFile file(folder / "parameters-usedvalues");
  if (!file.names("SnapshotFileBase", snapshot) && !file.names("InitCondFile", snapshot)) return;
  loaded.files.push_back(file.path());
  loaded.note(fmt::format("its units and softenings are those in '{}'", file.path().string()));
  parameters.add([file](const std::string& name) { return file.number(name); });
}

}  // namespace polyglow
