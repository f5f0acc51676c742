// What the analysis of a system gives, in the input's units. docs/analysis.md defines each quantity.
#pragma once

#include "compute/model/analysis/box_analysis.hpp"
#include "compute/model/generators/orbit.hpp"
#include "compute/model/physics/diagnostics.hpp"

namespace polyglow {

struct AnalysisRequest {
  static constexpr std::size_t most_bins = 128;

  /// The number of shells of each profile. By default it depends on the component's count.
  std::optional<std::size_t> bins{};
  std::vector<double> edges{};  ///< If there are any, these are the radii between the shells.

  /// Throws InputError if a value is out of range.
  void check() const;
};

/// One spherical shell of a profile. Velocities are mass-weighted, and relative to the component's.
struct Shell {
  double inner = 0;
  double outer = 0;
  std::size_t count = 0;
  double density = 0;
  double enclosed_mass = 0;  ///< It is the mass within the outer radius.
  /// These two have the radial, polar and azimuthal parts, about the component's axis.
  glm::dvec3 mean_velocity{0};
  glm::dvec3 dispersion{0};

  [[nodiscard]] double radius() const { return inner > 0 ? std::sqrt(inner * outer) : outer / 2; }
};

/// The particles of one type in one group.
struct ComponentAnalysis {
  Component label{};
  std::size_t count = 0;
  double mass = 0;
  glm::dvec3 centre{0};
  glm::dvec3 velocity{0};
  glm::dvec3 axis{0, 0, 1};  ///< The direction of its spin.
  double bound_mass = 0;
  /// These two are of the bound particles, in their own frame.
  double kinetic = 0;
  double potential = 0;
  std::vector<double> radii = std::vector<double>(lagrangian_fractions.size());
  std::vector<Shell> profile{};
  /// Whether the median of its positions is beyond r25, so that it may be several objects.
  bool off_centre = false;

  /// Returns the type and the group, counted from 1, as in "disk2".
  [[nodiscard]] std::string name() const;
};

/// The osculating orbit of one body about another. Both are given by their input indices.
struct BodyOrbit {
  std::size_t body = 0;
  std::size_t primary = 0;
  /// A hyperbola has a negative semi-major axis, and neither a mean longitude nor a period.
  Orbit elements{};
  double period = 0;
};

struct Analysis {
  double time = 0;
  std::vector<ComponentAnalysis> components{};
  std::vector<BodyOrbit> orbits{};
  std::optional<BoxAnalysis> box{};  ///< A periodic box has this, and neither of the above.
};

/// Collective. Returns which components and which bodies the analysis of this system has, with the
/// components' counts and nothing measured.
Analysis outline_analysis(const Snapshot& input);

/// Collective. Returns the input indices of at most `limit` evenly spread particles of a component.
std::vector<std::size_t> spread_over(const Snapshot& input, const ComponentAnalysis& component,
                                     std::size_t limit);

}  // namespace polyglow
