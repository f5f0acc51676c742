#include "compute/model/units/cosmology.hpp"

#include <cmath>
#include <numbers>

#include "compute/model/units/physical_units.hpp"

namespace polyglow {

double Cosmology::factor(Scaling scaling) const {
  return std::pow(scale_factor(), scaling.a) * std::pow(hubble > 0 ? hubble : 1, scaling.h);
}

double critical_density(double hubble) {
  const double rate = hubble * hubble_unit;
  return 3 * rate * rate / (8 * std::numbers::pi * newton_constant);
}

std::optional<Expansion> expansion_in_seconds(const Cosmology& cosmology) {
  if (!cosmology.is_known()) return std::nullopt;
  return Expansion{cosmology.omega_matter, cosmology.omega_lambda, cosmology.hubble * hubble_unit};
}

}  // namespace polyglow
