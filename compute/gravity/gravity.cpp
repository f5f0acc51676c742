#include "compute/gravity/gravity.hpp"

#include "compute/device/program_builder.hpp"
#include "compute/gravity/direct/symmetric_sum.hpp"
#include "compute/gravity/softening_levels.hpp"
#include "compute/model/cosmology/far_images.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/run/columns.hpp"
#include "compute/tree/place_numbering.hpp"

namespace polyglow {

std::string Gravity::pair_defines() const {
  std::string defines(extended_define(extended));
  if (mixed()) defines += " -D MIXED";
  if (spline()) defines += " -D SPLINE";
  if (periodic) defines += " -D PERIODIC";
  return defines;
}

Gravity Gravity::softened_by(double factor) const {
  Gravity scaled = *this;
  scaled.softening *= factor;
  for (float& level : scaled.softening_levels) level = static_cast<float>(level * factor);
  return scaled;
}

Gravity gravity_in(const Units& units, const Parameters& parameters) {
  return {.gravitational_constant = parameters.gravitational_constant / units.gravitational_constant(),
          .softening = parameters.softening / units.length,
          .precision = parameters.precision,
          .solver = parameters.solver,
          .accuracy = parameters.accuracy,
          .kernel = parameters.kernel,
          .self_gravity = parameters.self_gravity,
          .tracers = !parameters.self_gravity,
          .jerks = traits_of(parameters.integrator).jerks,
          .adaptive = parameters.adaptive(),
          .stepping = parameters.adaptive() ? Stepping::blocks : Stepping::shared,
          .periodic = parameters.box.periodic(),
          .comoving = parameters.box.comoving()};
}

Gravity gravity_in(const Units& units, const Parameters& parameters, std::size_t count, std::size_t massive) {
  Gravity gravity = gravity_in(units, parameters);
  const std::size_t sources = parameters.self_gravity ? massive : 0;
  gravity.tracers = sources < count;
  gravity.wide_indices = has_wide_indices(count);
  gravity.reach = PlaceNumbering::reach_for(count);
  gravity.symmetric = !gravity.tracers && !gravity.periodic && SymmetricSum::suits(sources, parameters);
  // The kernels for a few bodies sum exact forces themselves, in place of an exact solver.
  if (traits_of(parameters.solver).approximate || gravity.periodic) return gravity;
  if (sources <= FEW_BODIES && !gravity.adaptive) gravity.stepping = Stepping::tracers;
  if (count <= FEW_BODIES) gravity.stepping = Stepping::few;
  return gravity;
}

Gravity gravity_in(const Units& units, const Parameters& parameters, const Snapshot& system) {
  Gravity gravity = gravity_in(units, parameters, system.count(), count_massive(system));
  gravity.take_softenings(system, parameters, units.length);
  if (gravity.periodic)
    gravity.lattice_degree = FarImages::degree_for_lattice(largest_mass(system), total_mass(system));
  return gravity;
}

void Gravity::take_softenings(const Snapshot& system, const Parameters& parameters, double length) {
  softening = softening_range(system, parameters).most / length;
  softening_levels = polyglow::softening_levels(system, parameters, length);
  interpolated = count_softenings(system, parameters) > MOST_BANDS;
}

}  // namespace polyglow
