#include "compute/model/generators/scene_part.hpp"

#include <algorithm>
#include <cmath>

#include "compute/model/parallel.hpp"
#include "compute/model/physics/field_potentials.hpp"

namespace polyglow {
namespace {

using Part = const ScenePart&;

template <Model Wanted>
bool is_model(Part part) {
  return part.model == Wanted;
}

bool is_spherical(Part part) {
  return part.generated() && part.model != Model::galaxy && part.model != Model::disk &&
         part.model != Model::ring && part.model != Model::box;
}

bool has_mass_function(Part part) {
  return is_spherical(part) && part.mass_function != MassFunction::equal;
}

bool has_binaries(Part part) {
  return is_spherical(part) && part.binary_fraction > 0;
}

constexpr double positive = -1;

constexpr std::array part_key_table{
    PartKey{"mass", &ScenePart::mass, "Mass", "Its total mass. For a ring, it is the mass at the centre",
            positive, HUGE_VAL, [](Part part) { return part.generated(); }},
    PartKey{"mass", &ScenePart::mass, "Mass", "With 0, it is a tracer", 0, HUGE_VAL, is_model<Model::point>},
    PartKey{"radius", &ScenePart::radius, "Radius",
            "Its scale length. For a King sphere it is the half-mass radius, and for a uniform sphere or a "
            "ring the edge",
            positive, HUGE_VAL, [](Part part) { return part.generated(); }},
    PartKey{"virial_ratio", &ScenePart::virial_ratio, "Virial ratio",
            "Its kinetic over its binding energy; 0.5 is near equilibrium", 0, HUGE_VAL,
            is_model<Model::sphere>},
    PartKey{"inner_radius", &ScenePart::inner_radius, "Inner radius", "Where the ring starts", 0, HUGE_VAL,
            is_model<Model::ring>},
    PartKey{"w0", &ScenePart::w0, "W0", "The depth of its potential. A higher value gives a smaller core",
            0.5, 12, is_model<Model::king>},
    PartKey{"concentration", &ScenePart::concentration, "Concentration",
            "Its virial radius over its scale length", 2, 100, is_model<Model::nfw>},
    PartKey{"disk_mass", &ScenePart::disk_mass, "Disk mass", "The mass of its exponential disk", positive,
            HUGE_VAL, is_model<Model::galaxy>},
    PartKey{"bulge_mass", &ScenePart::bulge_mass, "Bulge mass", "With 0, it has no bulge", 0, HUGE_VAL,
            is_model<Model::galaxy>},
    PartKey{"halo_mass", &ScenePart::halo_mass, "Halo mass", "With 0, it has no dark halo", 0, HUGE_VAL,
            is_model<Model::galaxy>},
    PartKey{"toomre_q", &ScenePart::toomre_q, "Toomre Q",
            "Below 1 the disk breaks into clumps, and above 2 it grows few spiral arms", 0, 5,
            [](Part part) { return part.model == Model::galaxy || part.model == Model::disk; }},
    PartKey{"least_mass", &ScenePart::least_mass, "Lightest star", "In solar masses", positive, 1e4,
            has_mass_function},
    PartKey{"most_mass", &ScenePart::most_mass, "Heaviest star", "In solar masses", positive, 1e4,
            has_mass_function},
    PartKey{"binary_fraction", &ScenePart::binary_fraction, "Binary fraction",
            "The fraction of its systems that have two stars", 0, 1, is_spherical},
    PartKey{"least_axis", &ScenePart::least_axis, "Closest binary",
            "The least semi-major axis. Close binaries slow the run", positive, HUGE_VAL, has_binaries},
    PartKey{"most_axis", &ScenePart::most_axis, "Widest binary", "The largest semi-major axis", positive,
            HUGE_VAL, has_binaries},
    PartKey{"softening", &ScenePart::softening, "Softening", "The softening length of its particles",
            positive, HUGE_VAL, [](Part) { return true; }}};

// The functions below take a part that has its defaults.

GalaxyShape shape_of(Part part) {
  return {*part.bulge_mass / *part.disk_mass, *part.halo_mass / *part.disk_mass, *part.toomre_q};
}

/// Returns the factor from the lengths of the model's generator to those of the part.
double length_of(Part part) {
  return *part.radius / (part.model == Model::plummer ? plummer_radius : 1);
}

StellarPopulation population_of(Part part) {
  return {part.mass_function,
          {*part.least_mass, *part.most_mass},
          *part.binary_fraction,
          glm::dvec2(*part.least_axis, *part.most_axis) / length_of(part)};
}

/// Returns the fields as a disk feels them in its own units, averaged round its axis.
DiskGravity gravity_on_disk(Part part, const std::vector<ExternalField>& fields,
                            double gravitational_constant) {
  const auto mean = [&part, &fields, gravitational_constant](double radius, double height) {
    constexpr int azimuths = 12;
    glm::dvec2 sum(0);
    for (int k = 0; k < 2 * azimuths; ++k) {
      const double angle = 2 * std::numbers::pi * k / azimuths;
      const glm::dvec3 outward = part.rotation * glm::dvec3(std::cos(angle), std::sin(angle), 0);
      const glm::dvec3 up = part.rotation[2] * (k < azimuths ? 1.0 : -1.0);
      const glm::dvec3 pull =
          field_force(fields, part.position + *part.radius * (radius * outward + height * up),
                      gravitational_constant)
              .acceleration;
      sum -= glm::dvec2(glm::dot(pull, outward), glm::dot(pull, up));
    }
    return sum * (*part.radius * *part.radius / (2 * azimuths * gravitational_constant * *part.mass));
  };
  return {[mean](double radius) { return mean(radius, 0).x; },
          [mean](double radius, double height) { return mean(radius, height).y; }, !part.tracers};
}

void draw_model(Part part, const DiskGravity& on_disk, double softening, Random& random,
                const Portion& portion) {
  switch (part.model) {
    case Model::plummer:
      return draw_plummer(portion, random);
    case Model::sphere:
      return draw_sphere(portion, random, *part.virial_ratio);
    case Model::hernquist:
      return draw_hernquist(portion, random);
    case Model::king:
      return draw_king(portion, random, *part.w0);
    case Model::nfw:
      return draw_nfw(portion, random, *part.concentration);
    case Model::disk:
      return draw_disk(portion, random, on_disk, softening, *part.toomre_q);
    case Model::ring:
      return draw_ring(portion, random, *part.inner_radius / *part.radius);
    default:
      return draw_galaxy(portion, random, softening, shape_of(part));
  }
}

RadialProfile model_mass_profile(Part part) {
  switch (part.model) {
    case Model::plummer:
      return plummer_mass_profile();
    case Model::sphere:
      return [](double radius) { return std::min(std::pow(radius, 3), 1.0); };
    case Model::hernquist:
      return hernquist_mass_profile();
    case Model::king:
      return king_mass_profile(*part.w0);
    case Model::nfw:
      return nfw_mass_profile(*part.concentration);
    case Model::disk:
      return galaxy_mass_profile({0, 0});
    case Model::galaxy:
      return galaxy_mass_profile(shape_of(part));
    default:
      return [](double /*radius*/) { return 1.0; };
  }
}

void fill_in(std::optional<double>& value, double usual) {
  value = value.value_or(usual);
}

}  // namespace

std::span<const PartKey> part_keys() {
  return part_key_table;
}

bool has_key(Model model, std::string_view key) {
  const ScenePart part{.model = model, .mass_function = MassFunction::kroupa, .binary_fraction = 1};
  return std::ranges::any_of(part_key_table,
                             [&](const PartKey& own) { return own.key == key && own.applies(part); });
}

ScenePart with_defaults(const ScenePart& part, std::size_t count, const std::optional<PhysicalUnits>& units) {
  // The particles of a file are not copied.
  if (part.model == Model::file)
    return {.model = part.model, .mass = total_mass(part.file), .radius = 1, .tracers = part.tracers};
  ScenePart full = part;
  const GalaxyShape usual;
  fill_in(full.radius, part.model == Model::plummer ? plummer_radius : 1);
  fill_in(full.virial_ratio, 0);
  fill_in(full.inner_radius, *full.radius / 2);
  fill_in(full.w0, 6);
  fill_in(full.concentration, 10);
  fill_in(full.disk_mass, part.mass.value_or(usual.mass()) / usual.mass());
  fill_in(full.bulge_mass, usual.bulge_mass * *full.disk_mass);
  fill_in(full.halo_mass, usual.halo_mass * *full.disk_mass);
  fill_in(full.toomre_q, usual.toomre_q);
  fill_in(full.least_mass, StellarPopulation().masses.x);
  fill_in(full.most_mass, StellarPopulation().masses.y);
  fill_in(full.binary_fraction, 0);
  // A binary of two average stars is about as bound as a star's kinetic energy at 4 radius / count.
  const double widest = 4 * *full.radius / static_cast<double>(std::max<std::size_t>(count, 100));
  fill_in(full.most_axis, part.least_axis ? std::max(widest, *part.least_axis) : widest);
  fill_in(full.least_axis, *full.most_axis / 4);
  if (part.model == Model::galaxy) fill_in(full.mass, *full.disk_mass + *full.bulge_mass + *full.halo_mass);
  if (has_mass_function(part) && units)
    fill_in(full.mass,
            static_cast<double>(count) * population_of(full).mean_mass() * solar_mass / units->mass);
  fill_in(full.mass, 1);
  return full;
}

void draw_part(const ScenePart& part, const Snapshot& setting, const std::vector<ExternalField>& fields,
               double softening, Random& random, const Portion& portion) {
  const ScenePart full = with_defaults(part, portion.whole_count, setting.units);
  const double length = length_of(full);
  double mass = part.model == Model::galaxy ? *full.disk_mass : *full.mass;
  draw_model(full, gravity_on_disk(full, fields, setting.gravitational_constant), softening / length, random,
             portion);
  if (part.has_stars()) {
    const double suns = draw_stars(portion, population_of(full), random);
    if (has_mass_function(part) && setting.units && !part.mass)
      mass = suns * solar_mass / setting.units->mass;
    if (part.model != Model::hernquist && part.model != Model::nfw)
      recentre(portion.particles, *portion.ranks);
  }
  const double speed = std::sqrt(setting.gravitational_constant * mass / length);
  for_each_row(portion.particles.size(), [&](std::size_t row) {
    Particle& particle = portion.particles[row];
    particle.mass *= mass;
    particle.position *= length;
    particle.velocity *= speed;
  });
}

RadialProfile mass_profile(const ScenePart& part) {
  return [own = model_mass_profile(part), length = length_of(part)](double radius) {
    return own(radius / length);
  };
}

}  // namespace polyglow
