#include "app/io/formats/hdf5/gadget_attributes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/formats/units/gadget_parameters.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

GadgetParameters attributes_of(const Hdf5Object& object) {
  GadgetParameters attributes;
  attributes.add(object);
  return attributes;
}

GadgetParameters attributes_in(const Hdf5Group& root, std::initializer_list<const char*> groups) {
  GadgetParameters attributes;
  for (const char* name : groups) {
    if (const auto group = root.group(name)) attributes.add(*group);
  }
  return attributes;
}

std::optional<PhysicalUnits> swift_units(const Hdf5Group& root, const char* group) {
  const GadgetParameters attributes = attributes_in(root, {group});
  const auto length = attributes.positive({"Unit length in cgs (U_L)"});
  const auto mass = attributes.positive({"Unit mass in cgs (U_M)"});
  const auto time = attributes.positive({"Unit time in cgs (U_t)"});
  if (!length || !mass || !time) return std::nullopt;
  return PhysicalUnits{*length, *mass, *length / *time};
}

/// SWIFT states its G, which the user may have set, in the units of the run. A snapshot may have others.
void describe_swift(const Hdf5Group& root, const PhysicalUnits& units, const PhysicalUnits& internal,
                    Description& description) {
  description.length = units.length;
  description.mass = units.mass;
  description.velocity = units.velocity;
  description.newton = newton_constant;
  description.conventions = swift_conventions;
  if (description.cosmology) description.cosmology->conventions = swift_conventions;
  const auto constants = root.group("PhysicalConstants");
  if (!constants) return;
  const auto own = attributes_in(*constants, {"InternalUnits"}).positive({"newton_G"});
  if (own && units == internal) description.gravitational_constant = own;
  description.newton =
      own ? *own / internal.gravitational_constant(1)
          : attributes_in(*constants, {"CGS"}).positive({"newton_G"}).value_or(newton_constant);
}

/// Returns a type's softening in the units of the run. Background particles, of type 2, each have their own.
StatedSoftening swift_softening(const GadgetParameters& scheme, std::size_t type,
                                const std::optional<Cosmology>& cosmology) {
  constexpr std::array kinds{"baryon ", "DM ", "background ", "baryon ", "baryon ", "baryon ", "neutrino "};
  if (type >= kinds.size()) return {};
  // Early versions have one length for all kinds. The spaces before the bracket vary.
  const auto find = [&](const char* which) {
    const auto name = [&](const char* kind, const char* gap) {
      return fmt::format("{} {}softening length (Plummer equivalent){}[internal units]", which, kind, gap);
    };
    return scheme.positive(
        {name(kinds.at(type), " "), name(kinds.at(type), "  "), name("", " "), name("", "  ")});
  };
  return {cosmology ? find("Comoving") : std::nullopt, find("Maximal physical")};
}

/// The unit and the powers of a and h that the datasets of one quantity state, in the attributes of EAGLE,
/// AREPO, GADGET-4 or SWIFT.
struct DatasetUnit {
  std::optional<double> cgs;
  std::optional<double> a;
  std::optional<double> h;
};

DatasetUnit dataset_unit(const Hdf5Group& root, std::size_t types, std::initializer_list<const char*> names,
                         Dimension dimension) {
  DatasetUnit common;
  for (std::size_t type = 0; type < types; ++type) {
    const auto group = type_group(root, type);
    const auto dataset = group ? group->dataset(names) : std::nullopt;
    if (!dataset) continue;
    const GadgetParameters attributes = attributes_of(*dataset);
    auto cgs = attributes.positive({"CGSConversionFactor", "to_cgs", "CGS conversion factor",
                                    "Conversion factor to CGS (not including cosmological corrections)"});
    if (!cgs) cgs = parse_unit(dataset->text("units").value_or(""), dimension);
    if (cgs && common.cgs && std::abs(*cgs / *common.cgs - 1) > 1e-3)
      throw InputError(dataset->name() + " has other units than an earlier type has; write them in the same");
    if (!common.cgs) common.cgs = cgs;
    if (!common.a) common.a = attributes.finite({"aexp-scale-exponent", "a_scaling", "a-scale exponent"});
    if (!common.h) common.h = attributes.finite({"h-scale-exponent", "h_scaling", "h-scale exponent"});
  }
  return common;
}

void add_dataset_units(const Hdf5Group& root, std::size_t types, Description& description) {
  const auto add = [&](std::initializer_list<const char*> names, Dimension dimension,
                       std::optional<double>& unit, Scaling Conventions::*quantity) {
    const DatasetUnit own = dataset_unit(root, types, names, dimension);
    // Some codes round the factor to single precision.
    if (own.cgs && (!unit || std::abs(*own.cgs / *unit - 1) > 1e-6)) unit = own.cgs;
    if (!description.cosmology) return;
    Scaling& scaling = description.cosmology->conventions.*quantity;
    scaling = {own.a.value_or(scaling.a), own.h.value_or(scaling.h)};
  };
  add({"Coordinates"}, Dimension::length, description.length, &Conventions::length);
  add(mass_datasets, Dimension::mass, description.mass, &Conventions::mass);
  add(velocity_datasets, Dimension::velocity, description.velocity, &Conventions::velocity);
}

}  // namespace

std::optional<Hdf5Group> type_group(const Hdf5Group& root, std::size_t type) {
  auto group = root.group(fmt::format("PartType{}", type));
  return group ? std::move(group) : root.group(fmt::format("ParticleType{}", type));
}

GadgetAttributes::GadgetAttributes(const Hdf5Group& root, const PartHeader& header,
                                   std::optional<ParameterFile> used_values)
    : used_values_(root.has("Parameters") || root.has("Units") ? std::nullopt : std::move(used_values)) {
  GadgetParameters parameters =
      attributes_in(root, {"Units", "Header", "Parameters", "Cosmology", "RuntimePars"});
  if (used_values_) parameters.add(*used_values_);
  description_ = parameters.describe(header.time);
  const auto swift = swift_units(root, "Units");
  const auto internal = swift ? swift_units(root, "InternalCodeUnits").value_or(*swift) : PhysicalUnits();
  if (swift) describe_swift(root, *swift, internal, description_);
  add_dataset_units(root, header.counts.size(), description_);

  if (const auto softening = parameters.finite({"Softening"}); softening >= 0) common_softening_ = softening;
  // Only Polyglow states one softening for all particles, and it may be Plummer's. The other codes all use a
  // spline.
  if (parameters.finite({"SplineSoftening"}).value_or(common_softening_ ? 0 : 1) == 0)
    kernel_ = SofteningKernel::plummer;
  const auto config = root.group("Config");
  is_arepo_ = parameters.finite({"SofteningTypeOfPartType0", "SofteningTypeOfPartType1"}) ||
              (config && config->text("VORONOI"));

  const GadgetParameters scheme = attributes_in(root, {"GravityScheme"});
  const auto top = root.group("Header");
  description_.cubic_box = !top || std::ranges::all_of(top->numbers("BoxSize"), [&](double side) {
    return std::abs(side - description_.box_size) <= 1e-6 * description_.box_size;
  });
  const std::vector<double> gizmo_extents =
      top ? top->numbers("Fixed_ForceSoftening_Keplerian_Kernel_Extent") : std::vector<double>();
  for (std::size_t type = 0; type < std::max(header.counts.size(), header.totals.size()); ++type) {
    if (type < gizmo_extents.size() && std::isnormal(gizmo_extents[type])) {
      type_softenings_.push_back(std::max(gizmo_extents[type] / spline_reach, 0.0));
    } else if (swift) {
      type_softenings_.push_back(
          swift_softening(scheme, type, description_.cosmology).at(description_.cosmology) *
          (internal.length / swift->length));
    } else {
      type_softenings_.push_back(parameters.type_softening(type).at(description_.cosmology));
    }
  }
  const auto& cosmology = description_.cosmology;
  softening_redshift_ =
      (swift ? swift_softening(scheme, 1, cosmology) : parameters.type_softening(1)).redshift(cosmology);
  if (const auto own = parameters.finite({"SofteningRedshift"}); cosmology && own > -1)
    softening_redshift_ = own;
}

double GadgetAttributes::position_step(const Hdf5Dataset& positions) const {
  if (!positions.name().ends_with("IntCoordinates")) return 1;
  if (const auto cgs = attributes_of(positions).positive({"to_cgs"}))
    return *cgs / description_.length.value_or(gadget_units.length);
  if (description_.box_size == 0)
    throw InputError(positions.name() +
                     " has no box to give it a scale; write the snapshot with Coordinates");
  return description_.box_size / std::pow(256.0, static_cast<double>(positions.shape().value_bytes));
}

double GadgetAttributes::type_softening(std::size_t type) const {
  return type < type_softenings_.size() ? type_softenings_[type] : 0;
}

double GadgetAttributes::softening_extent(const Hdf5Dataset& softenings) const {
  const bool arepos =
      softenings.name().ends_with("/Softenings") && (is_arepo_ || softenings.number("to_cgs"));
  return arepos || softenings.name().ends_with("KernelRadius") ? spline_reach : 1;
}

void GadgetAttributes::note_source(Loaded& loaded) const {
  if (used_values_) note_parameter_file(*used_values_, loaded);
}

void GadgetAttributes::apply(Loaded& loaded) const {
  loaded.snapshot.softening = common_softening_;
  loaded.snapshot.softening_redshift = softening_redshift_;
  loaded.snapshot.kernel = kernel_;
  apply_description(description_, loaded);
  if (description_.gravitational_constant || description_.has_units()) return;
  const bool in_megaparsecs =
      !description_.length && loaded.snapshot.units && loaded.snapshot.units->length > gadget_units.length;
  loaded.note(
      fmt::format("it does not state {} units, so Gadget's usual ones are taken: {}, 1e10 solar masses, km/s",
                  description_.length || description_.mass || description_.velocity ? "all of its" : "its",
                  in_megaparsecs ? "Mpc" : "kpc"));
}

}  // namespace polyglow
