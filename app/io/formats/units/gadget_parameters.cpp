#include "app/io/formats/units/gadget_parameters.hpp"

#include <fmt/format.h>

#include <cmath>

namespace polyglow {
namespace {

/// yt takes a snapshot with no cosmological constant at all for one that is not cosmological.
constexpr double negligible_lambda = 1e-30;

}  // namespace

void GadgetParameters::add_numbers(NamedNumbers numbers) {
  sources_.emplace_back([own = std::move(numbers)](const std::string& name) {
    const auto found = own.find(name);
    return found == own.end() ? std::nullopt : std::optional(found->second);
  });
}

std::optional<double> GadgetParameters::finite(Names names) const {
  for (const std::string& name : names) {
    for (const Source& source : sources_) {
      if (const auto value = source(name); value && std::isfinite(*value)) return value;
    }
  }
  return std::nullopt;
}

std::optional<double> GadgetParameters::positive(Names names) const {
  const auto value = finite(names);
  return value > 0 ? value : std::nullopt;
}

std::optional<Cosmology> GadgetParameters::cosmology(double time) const {
  const double scale_factor = positive({"Scale-factor", "ExpansionFactor"}).value_or(time);
  const auto redshift = finite({"Redshift"});
  Cosmology cosmology{redshift.value_or(0), positive({"Omega0", "Omega_Matter", "Omega_m"}).value_or(0),
                      finite({"OmegaLambda", "Omega_Lambda", "Omega_lambda"}).value_or(0),
                      positive({"HubbleParam", "h"}).value_or(0)};
  if (cosmology.omega_lambda == negligible_lambda) cosmology.omega_lambda = 0;
  if (cosmology.omega_matter == 0 && cosmology.hubble == 1) cosmology.hubble = 0;
  if (const auto comoving = finite({"ComovingIntegrationOn", "Cosmological run"})) {
    if (*comoving == 0) return std::nullopt;
    if (cosmology.redshift == 0 && scale_factor > 0) cosmology.redshift = redshift_at(scale_factor);
    return cosmology;
  }
  // A header that does not say so is comoving if its time is the scale factor of its redshift. Isolated runs
  // pass through time 1 too, but seldom have both a box and a cosmic density.
  const bool plausible = cosmology.redshift != 0 || (cosmology.omega_matter > 0 && positive({"BoxSize"}));
  const auto suits = [&](double own) { return std::abs(own * (1 + cosmology.redshift) - 1) < 1e-3; };
  // MUSIC gives SWIFT the scale factor as the time, and the redshift in its place.
  return plausible && (suits(scale_factor) || suits(time)) ? std::optional(cosmology) : std::nullopt;
}

bool GadgetParameters::has_constant_dark_energy() const {
  return finite({"w_0", "w0"}).value_or(-1) == -1 && finite({"w_a", "wa"}).value_or(0) == 0;
}

Description GadgetParameters::describe(double time) const {
  Description description{
      .length = positive({"UnitLength_in_cm", "UnitLength_In_CGS"}),
      .mass = positive({"UnitMass_in_g", "UnitMass_In_CGS"}),
      .velocity = positive({"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"}),
      .nominal = positive({"NominalUnits"}).has_value(),
      .gadget_defaults = true,
      // The second name is GIZMO's, with its misspelling.
      .gravitational_constant = positive({"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"}),
      .newton = gadget_newton_constant,
      .box_size = positive({"BoxSize"}).value_or(0),
      .cosmology = cosmology(time),
      .constant_dark_energy = has_constant_dark_energy(),
      .hubble_unit = positive({"Hubble"}),
      .may_be_comoving = !finite({"ComovingIntegrationOn", "Cosmological run", "Omega0"})};
  if (const auto unit = positive({"UnitTime_in_s"}); unit && description.length && !description.velocity)
    description.velocity = *description.length / *unit;
  // GIZMO may have divided these units by h. That shows as a length that is not a power of ten of kpc.
  if (const auto length = positive({"UnitLength_In_CGS"});
      length == description.length && length && description.mass && description.cosmology &&
      description.cosmology->hubble > 0 &&
      std::abs(std::remainder(std::log10(*length / gadget_units.length), 1)) > 1e-3) {
    *description.length *= description.cosmology->hubble;
    *description.mass *= description.cosmology->hubble;
  }
  return description;
}

StatedSoftening GadgetParameters::type_softening(std::size_t type) const {
  const auto from = [&](const std::string& comoving_name, const std::string& physical_name) {
    const auto comoving = positive({comoving_name});
    return StatedSoftening{comoving, comoving ? positive({physical_name}) : std::nullopt};
  };
  // GADGET-4 has classes, and AREPO calls them types.
  for (const char* kind : {"Class", "Type"}) {
    if (const auto own = finite({fmt::format("Softening{}OfPartType{}", kind, type)}))
      return from(fmt::format("SofteningComoving{}{}", kind, *own),
                  fmt::format("SofteningMaxPhys{}{}", kind, *own));
  }
  constexpr std::array names{"Gas", "Halo", "Disk", "Bulge", "Stars", "Bndry"};
  if (type >= names.size()) return {};
  return from(fmt::format("Softening{}", names.at(type)), fmt::format("Softening{}MaxPhys", names.at(type)));
}

std::optional<double> StatedSoftening::redshift(const std::optional<Cosmology>& cosmology) const {
  if (!cosmology || !most_physical) return std::nullopt;
  return comoving ? *comoving / *most_physical - 1 : cosmology->redshift;
}

double StatedSoftening::at(const std::optional<Cosmology>& cosmology) const {
  if (!cosmology || !most_physical) return comoving.value_or(most_physical.value_or(0));
  return std::min(comoving.value_or(HUGE_VAL), *most_physical / cosmology->scale_factor());
}

NamedNumbers gadget_parameters_of(const Snapshot& snapshot) {
  const PhysicalUnits units = units_to_state(snapshot);
  NamedNumbers numbers{{"GravityConstantInternal", snapshot.gravitational_constant},
                       {"ComovingIntegrationOn", snapshot.cosmology ? 1 : 0},
                       {"UnitLength_in_cm", units.length},
                       {"UnitMass_in_g", units.mass},
                       {"UnitVelocity_in_cm_per_s", units.velocity}};
  // Gadget's own G implies its usual units, so those are not marked as nominal.
  if (!snapshot.units && snapshot.gravitational_constant != gadget_gravitational_constant)
    numbers["NominalUnits"] = 1;
  if (snapshot.box_size > 0) numbers["BoxSize"] = snapshot.box_size;
  if (const auto& cosmology = snapshot.cosmology) {
    numbers.insert(
        {{"Redshift", cosmology->redshift},
         {"Omega0", cosmology->omega_matter},
         {"OmegaLambda", cosmology->omega_lambda == 0 ? negligible_lambda : cosmology->omega_lambda},
         {"HubbleParam", cosmology->hubble > 0 ? cosmology->hubble : 1}});
  }
  return numbers;
}

NamedNumbers gadget_header_parameters(const Snapshot& snapshot) {
  NamedNumbers numbers = gadget_parameters_of(snapshot);
  numbers.emplace("HubbleParam", 1);
  return numbers;
}

}  // namespace polyglow
