#include "compute/model/generators/spheroid.hpp"

namespace polyglow {
namespace {

constexpr std::size_t shells = 600;
constexpr int quadrature_points = 200;
/// The outermost thousandth of the mass is not sampled, since it would lie far outside the system.
constexpr double sampled_mass = 0.999;

double shell_radius(std::size_t shell) {
  return 0.003 * std::pow(1e5, static_cast<double>(shell) / (shells - 1));
}

/// Calls `visit(radius, mass within it)` for each shell, outwards.
template <typename Visit>
void accumulate_mass(const RadialProfile& density, const Visit& visit) {
  double mass = 0;
  double inner = 0;
  for (std::size_t shell = 0; shell < shells; ++shell) {
    const double outer = shell_radius(shell);
    mass +=
        density((inner + outer) / 2) * 4 / 3 * std::numbers::pi * (std::pow(outer, 3) - std::pow(inner, 3));
    visit(outer, mass);
    inner = outer;
  }
}

/// Returns the relative potential psi, which is minus the potential, at each shell.
std::vector<double> relative_potentials(const RadialProfile& acceleration) {
  std::vector<double> psi(shells);
  psi.back() = acceleration(shell_radius(shells - 1)) * shell_radius(shells - 1);
  for (std::size_t shell = shells - 1; shell > 0; --shell) {
    const double outer = shell_radius(shell);
    const double inner = shell_radius(shell - 1);
    psi[shell - 1] = psi[shell] + acceleration((inner + outer) / 2) * (outer - inner);
  }
  return psi;
}

/// Returns the distribution function against binding energy, up to a factor, by Eddington's formula.
Curve distribution(const RadialProfile& density, const std::vector<double>& psi) {
  const auto slope = [&](std::size_t shell) {
    return (density(shell_radius(shell)) - density(shell_radius(shell + 1))) / (psi[shell] - psi[shell + 1]);
  };
  Curve curvature;
  curvature.add(0, 0);
  for (std::size_t shell = shells - 2; shell > 0; --shell) {
    curvature.add(psi[shell], 2 * (slope(shell - 1) - slope(shell)) / (psi[shell - 1] - psi[shell + 1]));
  }
  Curve result;
  for (std::size_t shell = shells; shell-- > 0;) {
    // Substituting psi = energy * (1 - u^2) removes the singularity of Eddington's integral.
    double sum = 0;
    for (int point = 0; point < quadrature_points; ++point) {
      const double u = (point + 0.5) / quadrature_points;
      sum += curvature(psi[shell] * (1 - u * u));
    }
    result.add(psi[shell], std::max(sum, 0.0) * std::sqrt(psi[shell]));
  }
  return result;
}

}  // namespace

Curve enclosed_mass(const RadialProfile& density) {
  Curve curve;
  curve.add(0, 0);
  accumulate_mass(density, [&](double radius, double mass) { curve.add(radius, mass); });
  return curve;
}

template <typename PhaseDensity>
void Spheroid::tabulate(const RadialProfile& density, const std::vector<double>& psi,
                        const PhaseDensity& phase_density) {
  radius_by_mass_.add(0, 0);
  accumulate_mass(density, [&](double radius, double mass) { radius_by_mass_.add(mass, radius); });
  for (std::size_t shell = 0; shell < shells; ++shell) {
    psi_by_radius_.add(shell_radius(shell), psi[shell]);
    shell_by_radius_.add(shell_radius(shell), static_cast<double>(shell));
    Curve& speeds = speed_by_weight_.emplace_back();
    double weight = 0;
    speeds.add(0, 0);
    for (int point = 0; point < quadrature_points; ++point) {
      const double speed = (point + 0.5) / quadrature_points;
      weight += speed * speed * phase_density(psi[shell] * (1 - speed * speed));
      speeds.add(weight, (point + 1.0) / quadrature_points);
    }
  }
}

Spheroid::Spheroid(const RadialProfile& density, const RadialProfile& acceleration) {
  const std::vector<double> psi = relative_potentials(acceleration);
  tabulate(density, psi, distribution(density, psi));
}

Spheroid::Spheroid(const RadialProfile& density, const RadialProfile& psi,
                   const std::function<double(double)>& phase_density) {
  std::vector<double> values(shells);
  for (std::size_t shell = 0; shell < shells; ++shell) values[shell] = psi(shell_radius(shell));
  tabulate(density, values, phase_density);
}

void Spheroid::place(Particle& particle, Random& random) const {
  const double radius = radius_by_mass_(random.uniform() * sampled_mass * radius_by_mass_.last_x());
  const Curve& speeds = speed_by_weight_[static_cast<std::size_t>(std::lround(shell_by_radius_(radius)))];
  const double speed = speeds(random.uniform() * speeds.last_x()) * std::sqrt(2 * psi_by_radius_(radius));
  particle.position = radius * random.direction();
  particle.velocity = speed * random.direction();
}

}  // namespace polyglow
