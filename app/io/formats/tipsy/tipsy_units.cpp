#include "app/io/formats/tipsy/tipsy_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "app/io/files/input_file.hpp"
#include "app/io/formats/common/units_file.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/units/unit_conversion.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr double kiloparsec = 1e3 * parsec;

/// The plain files beside this one.
std::vector<fs::path> files_beside(const fs::path& path) {
  std::vector<fs::path> files;
  std::error_code unknown;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), unknown)) {
    const fs::path name = entry.path().filename();
    if (name != path.filename() && !name.string().starts_with('.') && entry.is_regular_file(unknown))
      files.push_back(path.parent_path() / name);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<ParameterFile> parameters_beside(const fs::path& path, bool with_pkdgrav) {
  std::vector<ParameterFile> found;
  for (const fs::path& file : files_beside(path)) {
    if (file.extension() == ".param" || (with_pkdgrav && file.extension() == ".par"))
      found.emplace_back(file);
  }
  return found;
}

bool is_polyglows(const ParameterFile& file) {
  return file.text("writer") == "polyglow";
}

std::vector<ParameterFile> parameters_above(const fs::path& path, bool with_pkdgrav) {
  return parameters_beside(path.parent_path() / ".." / path.filename(), with_pkdgrav);
}

/// The one that names the snapshot most fully; or else the only one of another program; or one in the folder
/// above that names it.
std::optional<ParameterFile> parameters_for(const fs::path& path) {
  const auto naming = [&](const ParameterFile& file) {
    std::size_t longest = 0;
    for (const fs::path& given :
         {file.path().stem(), fs::path(file.text("achOutName")), fs::path(file.text("achInFile"))}) {
      const std::string name = given.filename().string();
      if (is_named_after(path, name)) longest = std::max(longest, name.size());
    }
    return longest;
  };
  std::vector<ParameterFile> near = parameters_beside(path, true);
  if (const auto best = std::ranges::max_element(near, {}, naming); best != near.end() && naming(*best) > 0)
    return *best;
  std::erase_if(near, is_polyglows);
  if (near.size() == 1) return near.front();
  for (const ParameterFile& file : parameters_above(path, true)) {
    if (!is_polyglows(file) && file.names("achOutName", path)) return file;
  }
  return std::nullopt;
}

Description describe_run(const ParameterFile& file, double time) {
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
    description.length = *length * kiloparsec;
    description.mass = *mass * solar_mass;
  } else if (comoving && box && hubble) {
    description.length = *box * 1e3 * kiloparsec / *hubble;
    description.mass = critical_density(*hubble) * std::pow(*description.length, 3);
  }
  if (description.length) {
    description.velocity = std::sqrt(newton_constant * *description.mass / *description.length);
    if (const auto rate = parameters.positive({"dHubble0"}))
      hubble = *rate * *description.velocity / *description.length / hubble_unit;
  }
  if (comoving)
    description.cosmology = {1 / time - 1, parameters.positive({"dOmega0"}).value_or(0),
                             parameters.finite({"dLambda"}).value_or(0), hubble.value_or(0),
                             tipsy_conventions};
  return description;
}

/// A cosmological run fills the cube of side 1 around the origin, with Omega as its mass. Particles may have
/// drifted a little way out.
bool fills_unit_box(const Snapshot& snapshot) {
  const bool may_be_scale_factor = snapshot.time > 0 && snapshot.time < 1.001;
  if (!may_be_scale_factor) return false;
  double mass = 0;
  glm::dvec3 low(0);
  glm::dvec3 high(0);
  double corner = 0;
  for (const Particle& particle : snapshot.particles) {
    mass += particle.mass;
    low = glm::min(low, particle.position);
    high = glm::max(high, particle.position);
    const glm::dvec3 size = glm::abs(particle.position);
    corner = std::max(corner, std::min({size.x, size.y, size.z}));
  }
  const std::array reaches{-low.x, -low.y, -low.z, high.x, high.y, high.z};
  return mass > 0.1 && mass < 0.9 && corner > 0.4 &&
         std::ranges::all_of(reaches, [](double reach) { return reach > 0.46 && reach < 0.55; });
}

bool is_tipsy_file(const fs::path& path) try {
  return looks_like_tipsy(InputFile(path).start(16));
} catch (const InputError&) {
  return false;
}

bool has_tipsy_neighbours(const fs::path& path) {
  return std::ranges::any_of(files_beside(path), is_tipsy_file);
}

/// Whether a snapshot in Tipsy's conventions can be given values that the file describes.
bool can_describe(const ParameterFile& file, const Snapshot& snapshot) {
  const Description run = describe_run(file, 1);
  if (run.cosmology.has_value() != snapshot.cosmology.has_value() || (snapshot.units && !run.has_units()))
    return false;
  if (!snapshot.cosmology) return true;
  const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-4 * std::max(std::abs(a), 1e-9); };
  const Cosmology& own = *snapshot.cosmology;
  return near(own.omega_matter, run.cosmology->omega_matter) &&
         near(own.omega_lambda, run.cosmology->omega_lambda) && near(own.hubble, run.cosmology->hubble) &&
         near(snapshot.box_size * snapshot.units->length, run.box_size * *run.length);
}

/// The parameter file whose units an output must take. Throws InputError if it cannot.
std::optional<ParameterFile> binding_parameters(const Snapshot& snapshot, const fs::path& path) {
  if (is_stream(path)) return std::nullopt;
  std::vector<ParameterFile> files = parameters_beside(path, false);
  // pynbody looks in the folder above too, so a new file here must say the same of the neighbours.
  if (files.empty() && snapshot.units) {
    if (const auto above = parameters_above(path, false); !above.empty() && has_tipsy_neighbours(path))
      files = {above.front()};
  }
  if (files.empty()) return std::nullopt;
  if (can_describe(files.front(), snapshot) && (files.size() == 1 || !snapshot.units)) return files.front();
  // That of an earlier output of this name may be replaced, unless other snapshots have come to depend on it.
  if (files.size() == 1 && files.front().path() == tipsy_parameters_path(path) &&
      is_polyglows(files.front()) && !has_tipsy_neighbours(path))
    return std::nullopt;
  throw InputError(fmt::format(
      "pynbody and yt would take its units from '{}', which describes another system; choose another folder",
      files.front().path().string()));
}

/// The units of length and mass for a system that has units.
std::pair<double, double> tipsy_units_for(const Snapshot& snapshot, const fs::path& path) {
  if (const auto file = binding_parameters(snapshot, path)) {
    const Description run = describe_run(*file, 1);
    return {*run.length, *run.mass};
  }
  const bool crowded = !is_stream(path) && has_tipsy_neighbours(path);
  if (snapshot.cosmology && crowded)
    throw InputError(
        "its parameter file would make the other Tipsy files there cosmological too; choose another folder");
  // These are what pynbody takes the neighbours to be in, for want of a parameter file.
  if (crowded) return {kiloparsec, 1e10 * solar_mass};
  if (!snapshot.cosmology) return {snapshot.units->length, snapshot.units->mass};
  const double side = snapshot.box_size * snapshot.units->length;
  return {side, critical_density(snapshot.cosmology->hubble) * std::pow(side, 3)};
}

std::string parameters_text(const Snapshot& snapshot) {
  const PhysicalUnits units = units_to_state(snapshot);
  std::string text = fmt::format("#polyglow writer polyglow\ndKpcUnit = {}\ndMsolUnit = {}\n",
                                 units.length / kiloparsec, units.mass / solar_mass);
  if (!snapshot.cosmology) return text + "bComove = 0\nbPeriodic = 0\n";
  const Cosmology& cosmology = *snapshot.cosmology;
  return text +
         fmt::format("bComove = 1\nbPeriodic = 1\ndPeriod = 1\ndOmega0 = {}\ndLambda = {}\ndHubble0 = {}\n",
                     cosmology.omega_matter, cosmology.omega_lambda,
                     cosmology.hubble * hubble_unit /
                         std::sqrt(newton_constant * units.mass / std::pow(units.length, 3)));
}

}  // namespace

Description describe_tipsy(const fs::path& path, Loaded& loaded) {
  const double time = loaded.snapshot.time;
  const auto run = parameters_for(path);
  Description description = run ? describe_run(*run, time) : Description();
  const ParameterFile units(units_file_path(path));
  if (!units.empty()) {
    loaded.files.push_back(units.path());
    GadgetParameters parameters;
    parameters.add(units);
    // Polyglow's own has all there is to know. One made for pynbody has only units.
    if (units.number("GravityConstantInternal")) description = parameters.describe(time);
  } else if (run && (description.has_units() || description.cosmology)) {
    note_parameter_file(*run, loaded);
  } else if (!run && fills_unit_box(loaded.snapshot)) {
    description.box_size = 1;
    description.cosmology = {.redshift = 1 / time - 1};
    loaded.note(
        "it fills Tipsy's unit box, so it is taken as cosmological; a .param file would give its units");
  }
  if (description.cosmology) description.cosmology->conventions = tipsy_conventions;
  add_pynbody_units(units, description);
  return description;
}

void convert_for_tipsy(Snapshot& snapshot, const fs::path& path) {
  if (snapshot.cosmology && (snapshot.box_size == 0 || !snapshot.units || !snapshot.cosmology->is_known()))
    throw InputError(
        "Tipsy's cosmological units come from the box, Omega and h, and the input lacks some; write HDF5");
  if (snapshot.cosmology && is_stream(path))
    throw InputError("a cosmological Tipsy file needs a parameter file beside it; give the name of a file");
  convert_conventions(snapshot, tipsy_conventions);
  if (snapshot.units) {
    const auto [length, mass] = tipsy_units_for(snapshot, path);
    // Units that have been through text differ in their last digit.
    const auto ratio = [](double from, double to) { return std::abs(from / to - 1) < 1e-12 ? 1 : from / to; };
    rescale(snapshot, {ratio(snapshot.units->length, length), ratio(snapshot.units->mass, mass)});
    rescale(snapshot, {.velocity = ratio(1, std::sqrt(snapshot.gravitational_constant))});
  } else {
    static_cast<void>(binding_parameters(snapshot, path));
    // With no units to keep, this leaves the orbits and their clock as they are.
    rescale(snapshot, {.mass = snapshot.gravitational_constant});
  }
  snapshot.gravitational_constant = 1;
}

fs::path tipsy_parameters_path(const fs::path& path) {
  return fs::path(path) += ".param";
}

Companions tipsy_companions(const Snapshot& snapshot, const fs::path& path, bool converted) {
  Companions companions;
  if (is_stream(path)) return companions;
  std::error_code absent;
  if (snapshot.units || snapshot.cosmology || snapshot.box_size > 0 || snapshot.gravitational_constant != 1 ||
      fs::exists(units_file_path(path), absent) || parameters_for(path) || fills_unit_box(snapshot))
    companions.emplace_back(units_file_path(path), units_file_text(snapshot));
  if (!converted) return companions;
  const std::vector<ParameterFile> near = parameters_beside(path, false);
  if (near.empty() ? snapshot.units.has_value() : !binding_parameters(snapshot, path))
    companions.emplace_back(tipsy_parameters_path(path), parameters_text(snapshot));
  return companions;
}

}  // namespace polyglow
