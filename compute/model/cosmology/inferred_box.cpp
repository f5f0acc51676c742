#include "compute/model/cosmology/inferred_box.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "compute/model/cosmology/box.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Returns the number with the fewest digits that is at least `low` and at most `high`.
double roundest_between(double low, double high) {
  double unit = std::pow(10, std::floor(std::log10(high)));
  while (std::ceil(low / unit) * unit > high) unit /= 10;
  return std::ceil(low / unit) * unit;
}

/// Whether each of 27 parts of the cube has a fair share of the mass, as a halo that was cut out would not.
bool fills_corners(const Snapshot& snapshot, double side) {
  std::array<double, 27> thirds{};
  double whole = 0;
  for (const Particle& particle : pick_particles(snapshot, spread_indices(snapshot.count(), 65536))) {
    const glm::u64vec3 place(glm::clamp(3.0 * particle.position / side, 0.0, 2.0));
    thirds.at((place.x * 3 + place.y) * 3 + place.z) += particle.mass;
    whole += particle.mass;
  }
  return std::ranges::min(thirds) > whole / 27 / 5;
}

/// Returns the side of the cube from the origin that the particles fill, or 0 if they fill none.
double filled_side(const Snapshot& snapshot) {
  const auto [low, high] = bounds_of(snapshot);
  const double reach = std::max({high.x, high.y, high.z});
  // A lattice leaves a gap of one spacing across each face.
  const double gap = 1.5 * reach / std::cbrt(static_cast<double>(snapshot.count()));
  const glm::dvec3 gaps = reach - high + glm::abs(low);
  if (!(reach > 0) || snapshot.count() < 4096 || std::max({gaps.x, gaps.y, gaps.z}) > gap ||
      !fills_corners(snapshot, reach))
    return 0;
  return roundest_between(reach * (1 - 1e-6), reach + gap);
}

/// In SWIFT's conventions the mean density goes as the square of h, and so says more than Omega does. It
/// gives an h that is not stated. It also shows initial conditions that were made for GADGET, and that SWIFT
/// is meant to convert as it reads them. Returns a note if it has changed anything.
std::string infer_from_density(Snapshot& snapshot) {
  Cosmology& cosmology = snapshot.cosmology.value();
  if (cosmology.conventions != swift_conventions) return {};
  const double stated = std::exchange(cosmology.hubble, 1);
  const double excess =
      density_parameter_of(snapshot, snapshot.gravitational_constant) / cosmology.omega_matter;
  cosmology.hubble = stated;
  if (stated == 0 && excess > 0.16 && excess < 1.01) {
    cosmology.hubble = std::sqrt(excess);
    return fmt::format("it states no h, and its particles' density gives {:.4g}", cosmology.hubble);
  }
  if (stated == 0 || stated > 0.95 || std::abs(excess - 1) > 0.01) return {};
  cosmology.conventions = gadget_conventions;
  return "its density shows that it has GADGET's powers of h, so its velocities are taken to be GADGET's too";
}

}  // namespace

std::vector<std::string> infer_box(Snapshot& snapshot) {
  std::vector<std::string> notes;
  if (!snapshot.cosmology || !snapshot.units) return notes;
  Cosmology& cosmology = *snapshot.cosmology;
  const double side = snapshot.box_size > 0 ? snapshot.box_size : filled_side(snapshot);
  if (side == 0) return notes;
  if (std::exchange(snapshot.box_size, side) == 0)
    notes.push_back(fmt::format("it states no box, and fills one of side {:.6g}; {} gives another", side,
                                option_name("box")));

  if (cosmology.omega_matter > 0) {
    if (std::string note = infer_from_density(snapshot); !note.empty()) notes.push_back(std::move(note));
    return notes;
  }
  const double held = std::round(1e3 * density_parameter_of(snapshot, snapshot.gravitational_constant)) / 1e3;
  if (std::isnan(held) || held < 0.1 || held > 1) return notes;
  cosmology.omega_matter = held;
  if (cosmology.omega_lambda == 0) cosmology.omega_lambda = 1 - held;
  notes.push_back(
      fmt::format("it states no cosmology, so omega_matter is its particles' {:.3g}, and omega_lambda is "
                  "{:.3g}; {} gives others",
                  held, cosmology.omega_lambda, option_name("cosmology")));
  return notes;
}

}  // namespace polyglow
