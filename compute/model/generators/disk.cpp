#include "compute/model/generators/disk.hpp"

#include "compute/model/parallel.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

constexpr double scale_height = 0.15;
constexpr double edge = 9;
constexpr double ring_width = 0.05;

double surface_density(double radius) {
  return std::exp(-radius) / (2 * std::numbers::pi);
}

double mass_within(double radius) {
  return 1 - (1 + radius) * std::exp(-radius);
}

/// Returns the squared circular speed due to the disk, by a Hankel transform (Toomre 1963, ApJ 138, 385).
/// Thickness and softening both damp short waves, as if the stars lay that far above the plane.
double own_speed_squared(double radius, double softening) {
  constexpr double spacing = 0.02;
  const double height = std::hypot(0.85 * scale_height, softening);
  double sum = 0;
  for (int wave = 0; wave < 2000; ++wave) {
    const double k = (wave + 0.5) * spacing;
    sum += k * bessel_j1(k * radius) * std::exp(-k * height) / ((1 + k * k) * std::sqrt(1 + k * k));
  }
  return radius * sum * spacing;
}

/// Returns the mean of the height times the other matter's acceleration towards the plane.
double vertical_virial(const DiskGravity& gravity, double radius) {
  if (!gravity.downward) {
    const double mean_square_height = std::pow(std::numbers::pi * scale_height, 2) / 12;
    const double slant = std::sqrt(radius * radius + mean_square_height);
    return gravity.inward(slant) / slant * mean_square_height;
  }
  constexpr int layers = 32;
  double sum = 0;
  for (int layer = 0; layer < layers; ++layer) {
    const double height = scale_height * std::atanh((layer + 0.5) / layers);
    sum += height * gravity.downward(radius, height);
  }
  return sum / layers;
}

}  // namespace

double Disk::mean_acceleration(double radius, double softening) {
  return mass_within(radius) / (radius * std::hypot(radius, 1.4 * scale_height, 2 * softening));
}

Disk::Disk(const DiskGravity& gravity, double softening, double toomre_q) {
  const auto speed_squared = [&](double radius) {
    return (gravity.own ? own_speed_squared(radius, softening) : 0) + radius * gravity.inward(radius);
  };
  // Each ring has its squared circular speed, and the slope of that.
  std::vector<std::pair<double, double>> speeds(static_cast<std::size_t>(std::lround(edge / ring_width)));
  const auto radius_of = [](std::size_t ring) { return static_cast<double>(ring + 1) * ring_width; };
  for_each_index(speeds.size(), 4, [&](std::size_t ring) {
    const double radius = radius_of(ring);
    speeds[ring] = {speed_squared(radius),
                    (speed_squared(1.1 * radius) - speed_squared(0.9 * radius)) / (0.2 * radius)};
  });
  radius_by_mass_.add(0, 0);
  rotation_.add(0, 0);
  for (std::size_t ring = 0; ring < speeds.size(); ++ring) {
    const double radius = radius_of(ring);
    const auto [circular, slope] = speeds[ring];
    // These two are the squares of the angular and the epicyclic frequency.
    const double orbital = circular / (radius * radius);
    const double epicyclic = slope / radius + 2 * orbital;
    // The radial dispersion gives a constant Toomre Q (Toomre 1964, ApJ 139, 1217).
    const double radial = toomre_q * 3.36 * surface_density(radius) / std::sqrt(epicyclic);
    const double anisotropy = epicyclic / (4 * orbital);
    // The asymmetric drift makes the mean rotation slower than the circular speed.
    const double drift = radial * radial * (1 - anisotropy - 2 * radius);

    // The vertical dispersion balances the disk's own gravity, less what softening takes from it, and the
    // other matter's force towards the plane.
    const double self_gravity = std::numbers::pi * surface_density(radius) * scale_height * scale_height /
                                std::hypot(scale_height, 1.3 * softening);

    radius_by_mass_.add(mass_within(radius), radius);
    rotation_.add(radius, std::sqrt(std::max(circular + drift, 0.0)));
    radial_dispersion_.add(radius, radial);
    azimuthal_dispersion_.add(radius, radial * std::sqrt(anisotropy));
    vertical_dispersion_.add(radius,
                             std::sqrt((gravity.own ? self_gravity : 0) + vertical_virial(gravity, radius)));
  }
}

void Disk::place(Particle& particle, Random& random) const {
  const double radius = radius_by_mass_(random.uniform() * radius_by_mass_.last_x());
  const double azimuth = random.angle();
  const glm::dvec3 outward{std::cos(azimuth), std::sin(azimuth), 0};
  const glm::dvec3 forward{-outward.y, outward.x, 0};
  particle.position = radius * outward;
  particle.position.z = scale_height * std::atanh(2 * random.uniform() - 1);
  particle.velocity = radial_dispersion_(radius) * random.normal() * outward;
  particle.velocity += (rotation_(radius) + azimuthal_dispersion_(radius) * random.normal()) * forward;
  particle.velocity.z = vertical_dispersion_(radius) * random.normal();
}

}  // namespace polyglow
