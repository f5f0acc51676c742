#include "compute/model/physics/softening.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/model/parallel.hpp"

namespace polyglow {

bool softenings_may_vary(const Parameters& parameters) {
  return parameters.own_softenings || parameters.type_softenings != TypeSoftenings() ||
         !parameters.chosen_softenings.empty();
}

std::optional<double> given_softening(const Particles& particles, std::size_t index,
                                      std::span<const double> own, const Parameters& parameters) {
  if (const auto& of_type = parameters.type_softenings.at(particles[index].component.index() % type_count))
    return of_type;
  if (parameters.own_softenings && !own.empty() && own[index] > 0) return own[index];
  return std::nullopt;
}

double softening_of(const Particles& particles, std::size_t index, std::span<const double> own,
                    const Parameters& parameters) {
  const std::span<const double> chosen = parameters.chosen_softenings.values();
  return given_softening(particles, index, own, parameters)
      .value_or(chosen.empty() ? parameters.softening : chosen[index]);
}

SofteningRange softening_range(const Snapshot& snapshot, const Parameters& parameters) {
  if (!softenings_may_vary(parameters)) return {parameters.softening, parameters.softening};
  const SofteningRange range = reduce_rows(
      snapshot.particles.size(), SofteningRange{std::numeric_limits<double>::infinity(), 0},
      [](SofteningRange a, SofteningRange b) {
        return SofteningRange{std::min(a.least, b.least), std::max(a.most, b.most)};
      },
      [&](std::size_t row) {
        const double own = softening_of(snapshot.particles, row, snapshot.softenings, parameters);
        return SofteningRange{own, own};
      });
  return {snapshot.ranks().least(range.least), snapshot.ranks().most(range.most)};
}

void record_softenings(Snapshot& snapshot, const Parameters& parameters) {
  const SofteningRange range = softening_range(snapshot, parameters);
  snapshot.kernel = parameters.kernel;
  const double factor = parameters.softening_factor_at(snapshot.time);
  snapshot.softening = range.varied() ? std::nullopt : std::optional(factor * range.most);
  snapshot.softening_redshift.reset();
  if (parameters.box.comoving() && parameters.softening_redshift > -1)
    snapshot.softening_redshift = parameters.softening_redshift;
  if (!range.varied()) {
    if (factor != 1) snapshot.softenings.clear();
    return;
  }
  snapshot.ranks().together([&] { snapshot.softenings.resize(snapshot.particles.size()); });
  for (std::size_t i = 0; i < snapshot.particles.size(); ++i)
    snapshot.softenings[i] = factor * softening_of(snapshot.particles, i, snapshot.softenings, parameters);
}

SoftenedPair softened_pair(double distance, double softening, SofteningKernel kernel) {
  const double reach = spline_reach * softening;
  if (kernel == SofteningKernel::plummer || distance >= reach) {
    const double length = kernel == SofteningKernel::plummer ? std::hypot(distance, softening) : distance;
    return length > 0 ? SoftenedPair{1 / std::pow(length, 3), 1 / length} : SoftenedPair();
  }
  // For the spline density of Monaghan and Lattanzio (1985), the force comes from the mass within u, and the
  // potential also from the shells beyond u.
  const double u = distance / reach;
  if (u < 0.5) {
    const double density = 32.0 / 3 - 38.4 * u * u + 32 * std::pow(u, 3);
    const double beyond = 2.8 - 16 * u * u + 48 * std::pow(u, 4) - 38.4 * std::pow(u, 5);
    return {density / std::pow(reach, 3), (density * u * u + beyond) / reach};
  }
  const double rest = 1 - u;
  const double within = 1 - std::pow(rest, 4) * (16 - 25.6 * rest + 32.0 / 3 * rest * rest);
  return {within / std::pow(distance, 3), within / distance + std::pow(rest, 4) * (16 - 12.8 * rest) / reach};
}

}  // namespace polyglow
