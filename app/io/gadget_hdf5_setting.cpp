#include <fmt/format.h>

#include <cmath>

#include "app/io/gadget_hdf5.hpp"
#include "app/io/gadget_layout.hpp"
#include "app/io/hdf5_input.hpp"

namespace polyglow {
namespace {

/// The codes keep the same facts in different groups, under different names.
class Attributes {
 public:
  explicit Attributes(const Hdf5Group& root) {
    for (const char* name : {"Units", "Header", "Parameters", "Cosmology"}) {
      if (auto group = root.group(name)) groups_.push_back(std::move(*group));
    }
  }

  [[nodiscard]] std::optional<double> finite(std::initializer_list<std::string> names) const {
    for (const std::string& name : names) {
      for (const Hdf5Group& group : groups_) {
        if (const auto value = group.number(name); value && std::isfinite(*value)) return value;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<double> positive(std::initializer_list<std::string> names) const {
    const auto value = finite(names);
    return value > 0 ? value : std::nullopt;
  }

 private:
  std::vector<Hdf5Group> groups_;
};

double swift_constant(const Hdf5Group& root) {
  const auto constants = root.group("PhysicalConstants");
  const auto cgs = constants ? constants->group("CGS") : std::nullopt;
  const auto value = cgs ? cgs->number("newton_G") : std::nullopt;
  return value > 0 ? *value : newton_constant;
}

void read_units(const Hdf5Group& root, const Attributes& attributes, Loaded& loaded) {
  Snapshot& snapshot = loaded.snapshot;
  const auto length =
      attributes.positive({"Unit length in cgs (U_L)", "UnitLength_in_cm", "UnitLength_In_CGS"});
  const auto mass = attributes.positive({"Unit mass in cgs (U_M)", "UnitMass_in_g", "UnitMass_In_CGS"});
  const auto swift_time = attributes.positive({"Unit time in cgs (U_t)"});
  const auto time = swift_time ? swift_time : attributes.positive({"UnitTime_in_s"});
  auto velocity = attributes.positive({"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  if (length && time && (swift_time || !velocity)) velocity = *length / *time;
  // GIZMO spells it so.
  const auto stated =
      attributes.positive({"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"});

  snapshot.gravitational_constant = stated.value_or(gadget_gravitational_constant);
  if (!stated && !(length && mass && velocity))
    loaded.note(fmt::format(
        "it does not state {} units, so Gadget's usual ones are taken: kpc, 1e10 solar masses, km/s",
        length || mass || velocity ? "all of its" : "its"));
  if (!length && !mass && !velocity) {
    if (!stated) snapshot.units = gadget_units;
    return;
  }
  const PhysicalUnits units{length.value_or(gadget_units.length), mass.value_or(gadget_units.mass),
                            velocity.value_or(gadget_units.velocity)};
  const double derived =
      units.gravitational_constant(swift_time ? swift_constant(root) : gadget_newton_constant);
  if (!stated && std::isnormal(derived)) snapshot.gravitational_constant = derived;
  // Runs with a G of their own keep unit attributes that mean nothing.
  if (std::abs(snapshot.gravitational_constant / units.gravitational_constant() - 1) < 0.01)
    snapshot.units = units;
}

double type_softening(const Attributes& attributes, const std::vector<double>& kernel_extents,
                      std::size_t type) {
  if (type < kernel_extents.size() && std::isnormal(kernel_extents[type]))
    return std::max(kernel_extents[type] / 2.8, 0.0);
  for (const char* kind : {"Class", "Type"}) {
    if (const auto own = attributes.finite({fmt::format("Softening{}OfPartType{}", kind, type)}))
      return attributes.positive({fmt::format("SofteningComoving{}{}", kind, *own)}).value_or(0);
  }
  constexpr std::array names{"Gas", "Halo", "Disk", "Bulge", "Stars", "Bndry"};
  return type < names.size() ? attributes.positive({fmt::format("Softening{}", names.at(type))}).value_or(0)
                             : 0;
}

}  // namespace

std::vector<double> read_setting(const Hdf5Group& root, std::size_t types, Loaded& loaded) {
  Snapshot& snapshot = loaded.snapshot;
  const Attributes attributes(root);
  read_units(root, attributes, loaded);
  snapshot.box_size = attributes.positive({"BoxSize"}).value_or(0);
  if (const auto softening = attributes.finite({"Softening"}); softening >= 0) snapshot.softening = softening;
  // Polyglow alone states one softening. The other codes all use the spline.
  if (attributes.finite({"SplineSoftening"}).value_or(snapshot.softening ? 0 : 1) != 0)
    snapshot.kernel = SofteningKernel::spline;

  const Cosmology cosmology{attributes.finite({"Redshift"}).value_or(0),
                            attributes.finite({"Omega0", "Omega_Matter", "Omega_m"}).value_or(0),
                            attributes.finite({"OmegaLambda", "Omega_Lambda", "Omega_lambda"}).value_or(0),
                            attributes.positive({"HubbleParam", "h"}).value_or(1)};
  const auto comoving = attributes.finite({"ComovingIntegrationOn", "Cosmological run"});
  if (comoving ? *comoving != 0
               : looks_comoving(cosmology, attributes.finite({"Scale-factor"}).value_or(snapshot.time)))
    snapshot.cosmology = cosmology;

  const std::vector<double> extents =
      root.group("Header")->numbers("Fixed_ForceSoftening_Keplerian_Kernel_Extent");
  std::vector<double> softenings;
  softenings.reserve(types);
  for (std::size_t type = 0; type < types; ++type)
    softenings.push_back(type_softening(attributes, extents, type));
  return softenings;
}

}  // namespace polyglow
