#include "app/io/formats/tipsy/tipsy_parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/io/files/input_file.hpp"

namespace polyglow {

namespace fs = std::filesystem;

std::vector<fs::path> visible_neighbours(const fs::path& path) {
  std::vector<fs::path> files = files_beside(path);
  std::erase_if(files, [&](const fs::path& file) {
    return file.filename() == path.filename() || file.filename().string().starts_with('.');
  });
  return files;
}

std::vector<ParameterFile> tipsy_parameters_beside(const fs::path& path, bool with_pkdgrav) {
  std::vector<ParameterFile> found;
  for (const fs::path& file : visible_neighbours(path)) {
    if (file.extension() == ".param" || (with_pkdgrav && file.extension() == ".par"))
      found.emplace_back(file);
  }
  return found;
}

bool is_written_by_polyglow(const ParameterFile& file) {
  return file.text("writer") == "polyglow";
}

std::vector<ParameterFile> tipsy_parameters_above(const fs::path& path, bool with_pkdgrav) {
  return tipsy_parameters_beside(path.parent_path() / ".." / path.filename(), with_pkdgrav);
}

std::optional<ParameterFile> tipsy_parameters_for(const fs::path& path) {
  const auto naming = [&](const ParameterFile& file) {
    std::size_t longest = 0;
    for (const fs::path& given :
         {file.path().stem(), fs::path(file.text("achOutName")), fs::path(file.text("achInFile"))}) {
      const std::string name = given.filename().string();
      if (is_named_after(path, name)) longest = std::max(longest, name.size());
    }
    return longest;
  };
  std::vector<ParameterFile> near = tipsy_parameters_beside(path, true);
  if (const auto best = std::ranges::max_element(near, {}, naming); best != near.end() && naming(*best) > 0)
    return *best;
  std::erase_if(near, is_written_by_polyglow);
  if (near.size() == 1) return near.front();
  for (const ParameterFile& file : tipsy_parameters_above(path, true)) {
    if (!is_written_by_polyglow(file) && file.names("achOutName", path)) return file;
  }
  return std::nullopt;
}

Description describe_tipsy_run(const ParameterFile& file, double time) {
  GadgetParameters parameters;
  parameters.add(file);
  Description description{.gravitational_constant = 1};
  const bool comoving = parameters.positive({"bComove"}).has_value();
  if (comoving || parameters.positive({"bPeriodic"}))
    description.box_size = parameters.positive({"dPeriod"}).value_or(1);

  const auto length = parameters.positive({"dKpcUnit"});
  const auto mass = parameters.positive({"dMsolUnit"});
  // PKDGRAV3 has the box in Mpc/h instead.
  const auto box = parameters.positive({"dBoxSize"});
  auto hubble = parameters.positive({"h"});
  if (length && mass) {
    description.length = *length * tipsy_kiloparsec;
    description.mass = *mass * solar_mass;
  } else if (comoving && box && hubble) {
    description.length = *box * 1e3 * tipsy_kiloparsec / *hubble;
    description.mass = critical_density(*hubble) * std::pow(*description.length, 3);
  }
  if (description.length) {
    description.velocity = std::sqrt(newton_constant * *description.mass / *description.length);
    if (const auto rate = parameters.positive({"dHubble0"}))
      hubble = *rate * *description.velocity / *description.length / hubble_unit;
  }
  // PKDGRAV3 has a second kind of dark energy, with an equation of state.
  const double dark_energy = parameters.finite({"dOmegaDE"}).value_or(0);
  description.constant_dark_energy = dark_energy == 0 || parameters.has_constant_dark_energy();
  if (comoving)
    description.cosmology = {redshift_at(time), parameters.positive({"dOmega0"}).value_or(0),
                             parameters.finite({"dLambda"}).value_or(0) + dark_energy, hubble.value_or(0),
                             tipsy_conventions};
  return description;
}

std::string tipsy_parameters_text(const Snapshot& snapshot) {
  PhysicalUnits units = units_to_state(snapshot);
  // With no units of its own, a box is given a side of 1 Mpc. Its redshift and its densities are then still
  // right.
  const double hubble = snapshot.cosmology && snapshot.cosmology->hubble > 0 ? snapshot.cosmology->hubble : 1;
  if (snapshot.cosmology && !snapshot.units)
    units = {1e3 * tipsy_kiloparsec, critical_density(hubble) * std::pow(1e3 * tipsy_kiloparsec, 3)};
  std::string text = fmt::format("#polyglow writer polyglow\ndKpcUnit = {}\ndMsolUnit = {}\n",
                                 units.length / tipsy_kiloparsec, units.mass / solar_mass);
  if (!snapshot.cosmology) return text + "bComove = 0\nbPeriodic = 0\n";
  const Cosmology& cosmology = *snapshot.cosmology;
  return text +
         fmt::format(
             "bComove = 1\nbPeriodic = 1\ndPeriod = 1\ndOmega0 = {}\ndLambda = {}\ndHubble0 = {}\n",
             cosmology.omega_matter, cosmology.omega_lambda,
             hubble * hubble_unit / std::sqrt(newton_constant * units.mass / std::pow(units.length, 3)));
}

}  // namespace polyglow
