#include "app/io/formats/tipsy/tipsy_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/io/files/input_file.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "app/io/formats/tipsy/tipsy_description.hpp"
#include "app/io/formats/tipsy/tipsy_parameters.hpp"
#include "app/io/formats/units/units_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/units/unit_conversion.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

bool is_tipsy_file(const fs::path& path) try {
  return is_tipsy(path, InputFile(path).start(16));
} catch (const InputError&) {
  return false;
}

bool has_tipsy_neighbours(const fs::path& path) {
  return std::ranges::any_of(visible_neighbours(path), is_tipsy_file);
}

/// Returns whether a snapshot in Tipsy's conventions can be converted to values that this parameter file
/// describes.
bool can_describe(const ParameterFile& file, const Snapshot& snapshot) {
  const Description run = describe_tipsy_run(file, 1);
  if (run.cosmology.has_value() != snapshot.cosmology.has_value() || (snapshot.units && !run.has_units()))
    return false;
  if (!snapshot.cosmology) return true;
  const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-4 * std::max(std::abs(a), 1e-9); };
  const Cosmology& own = *snapshot.cosmology;
  return near(own.omega_matter, run.cosmology->omega_matter) &&
         near(own.omega_lambda, run.cosmology->omega_lambda) &&
         (!snapshot.units || (near(own.hubble, run.cosmology->hubble) &&
                              near(snapshot.box_size * snapshot.units->length, run.box_size * *run.length)));
}

/// Returns the existing parameter file whose units an output must use, if there is one. Throws InputError if
/// the snapshot cannot be put in those units.
std::optional<ParameterFile> binding_parameters(const Snapshot& snapshot, const fs::path& path) {
  if (is_stream(path)) return std::nullopt;
  std::vector<ParameterFile> files = tipsy_parameters_beside(path, false);
  // pynbody looks in the folder above too, so a new file here must say the same of the neighbours.
  if (files.empty() && snapshot.units) {
    if (const auto above = tipsy_parameters_above(path, false); !above.empty() && has_tipsy_neighbours(path))
      files = {above.front()};
  }
  if (files.empty()) return std::nullopt;
  if (can_describe(files.front(), snapshot) && (files.size() == 1 || !snapshot.units)) return files.front();
  // The parameter file of an earlier output of this name may be replaced, unless other snapshots now depend
  // on it.
  if (files.size() == 1 && files.front().path() == tipsy_parameters_path(path) &&
      is_written_by_polyglow(files.front()) && !has_tipsy_neighbours(path))
    return std::nullopt;
  throw InputError(fmt::format(
      "pynbody and yt would take its units from '{}', which describes another system; choose another folder",
      files.front().path().string()));
}

/// Returns the units of length and mass, in CGS, in which to write a system that has units.
std::pair<double, double> tipsy_units_for(const Snapshot& snapshot, const fs::path& path) {
  if (const auto file = binding_parameters(snapshot, path)) {
    const Description run = describe_tipsy_run(*file, 1);
    return {*run.length, *run.mass};
  }
  const bool has_neighbours = !is_stream(path) && has_tipsy_neighbours(path);
  if (snapshot.cosmology && has_neighbours)
    throw InputError(
        "its parameter file would make the other Tipsy files there cosmological too; choose another folder");
  // pynbody assumes these units for the other Tipsy files there while they have no parameter file, and that
  // must not change.
  if (has_neighbours) return {tipsy_kiloparsec, 1e10 * solar_mass};
  if (!snapshot.cosmology) return {snapshot.units->length, snapshot.units->mass};
  const double side = snapshot.box_size * snapshot.units->length;
  return {side, critical_density(snapshot.cosmology->hubble) * std::pow(side, 3)};
}

}  // namespace

void convert_for_tipsy(Snapshot& snapshot, const fs::path& path) {
  if (snapshot.cosmology && (snapshot.box_size == 0 || !(snapshot.cosmology->omega_matter > 0) ||
                             (snapshot.units ? !snapshot.cosmology->is_known() : total_mass(snapshot) == 0)))
    throw InputError(
        "Tipsy's cosmological units come from the box, Omega and h, and the input lacks some; write HDF5");
  convert_conventions(snapshot, tipsy_conventions);
  // The root's folder decides, since another rank may see other files there.
  Communicator& ranks = snapshot.ranks();
  double length = 0;
  double mass = 0;
  ranks.together([&] {
    if (!ranks.is_root()) return;
    if (snapshot.cosmology && is_stream(path))
      throw InputError("a cosmological Tipsy file needs a parameter file beside it; give the name of a file");
    if (snapshot.units) {
      std::tie(length, mass) = tipsy_units_for(snapshot, path);
    } else {
      static_cast<void>(binding_parameters(snapshot, path));
    }
  });
  if (snapshot.units) {
    length = ranks.roots(length);
    mass = ranks.roots(mass);
    // Units that have been through text differ in their last digit.
    const auto ratio = [](double from, double to) { return std::abs(from / to - 1) < 1e-12 ? 1 : from / to; };
    rescale(snapshot, {ratio(snapshot.units->length, length), ratio(snapshot.units->mass, mass)});
    rescale(snapshot, {.velocity = ratio(1, std::sqrt(snapshot.gravitational_constant))});
  } else if (snapshot.cosmology) {
    // The box gets a side of 1, and its mass is its share of the critical density.
    const double omega = snapshot.cosmology->omega_matter;
    const double mass_in_box = total_mass(snapshot);
    rescale(snapshot,
            {1 / snapshot.box_size, omega / mass_in_box,
             std::sqrt(omega * snapshot.box_size / (snapshot.gravitational_constant * mass_in_box))});
  } else {
    // With no units to keep, this leaves the orbits and their clock as they are.
    rescale(snapshot, {.mass = snapshot.gravitational_constant});
  }
  snapshot.gravitational_constant = 1;
}

fs::path tipsy_parameters_path(const fs::path& path) {
  return fs::path(path) += ".param";
}

Sidecars tipsy_sidecars(const Snapshot& snapshot, const fs::path& path, bool converted) {
  Sidecars sidecars;
  const bool needs_units = snapshot.units || snapshot.cosmology || snapshot.box_size > 0 ||
                           snapshot.gravitational_constant != 1 || fills_unit_box(snapshot);
  snapshot.ranks().together([&] {
    if (!snapshot.ranks().is_root() || is_stream(path)) return;
    std::error_code absent;
    if (needs_units || fs::exists(units_file_path(path), absent) || tipsy_parameters_for(path))
      sidecars.emplace_back(units_file_path(path), units_file_text(snapshot));
    if (!converted) return;
    const std::vector<ParameterFile> near = tipsy_parameters_beside(path, false);
    if (near.empty() ? snapshot.units || snapshot.cosmology : !binding_parameters(snapshot, path))
      sidecars.emplace_back(tipsy_parameters_path(path), tipsy_parameters_text(snapshot));
  });
  return sidecars;
}

}  // namespace polyglow
