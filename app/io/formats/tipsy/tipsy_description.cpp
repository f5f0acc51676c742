#include "app/io/formats/tipsy/tipsy_description.hpp"

#include <algorithm>
#include <glm/common.hpp>

#include "app/io/files/same_input.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "app/io/formats/tipsy/tipsy_parameters.hpp"
#include "app/io/formats/units/units_file.hpp"
#include "compute/model/cosmology/box.hpp"

namespace polyglow {

bool fills_unit_box(const Snapshot& snapshot) {
  const bool may_be_scale_factor = snapshot.time > 0 && snapshot.time < 1.001;
  if (!may_be_scale_factor) return false;
  const double mass = total_mass(snapshot);
  const auto [low, high] = bounds_of(snapshot);
  double corner = 0;
  for (const Particle& particle : snapshot.particles) {
    const glm::dvec3 size = glm::abs(particle.position);
    corner = std::max(corner, std::min({size.x, size.y, size.z}));
  }
  const std::array reaches{-low.x, -low.y, -low.z, high.x, high.y, high.z};
  return mass > 0.1 && mass < 0.9 && snapshot.ranks().most(corner) > 0.4 &&
         std::ranges::all_of(reaches, [](double reach) { return reach > 0.46 && reach < 0.55; });
}

Description describe_tipsy(const std::filesystem::path& path, Loaded& loaded, Communicator& ranks) {
  const double time = loaded.snapshot.time;
  const auto run = read_together(ranks, [&] { return tipsy_parameters_for(path); });
  require_same_input(ranks, std::array{run ? run->path() : "", units_file_path(path)});
  Description description = run ? describe_tipsy_run(*run, time) : Description();
  const ParameterFile units = read_together(ranks, [&] { return ParameterFile(units_file_path(path)); });
  if (!units.empty()) {
    loaded.files.push_back(units.path());
    GadgetParameters parameters;
    parameters.add(units);
    // A .units file from Polyglow describes the snapshot fully. One made for pynbody has only units.
    if (units.number("GravityConstantInternal")) description = parameters.describe(time);
  } else if (run && (description.has_units() || description.cosmology)) {
    note_parameter_file(*run, loaded);
  } else if (!run && fills_unit_box(loaded.snapshot)) {
    description.box_size = 1;
    description.cosmology = {.redshift = redshift_at(time)};
    loaded.note(
        "it fills Tipsy's unit box, so it is taken as cosmological; a .param file would give its units");
  }
  if (description.cosmology) description.cosmology->conventions = tipsy_conventions;
  add_pynbody_units(units, description);
  return description;
}

}  // namespace polyglow
