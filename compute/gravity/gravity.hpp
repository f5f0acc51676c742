#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "compute/model/units/units.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// How the workers take a step.
enum class Stepping : std::uint8_t {
  shared,   ///< All particles step together, with the solver's forces.
  blocks,   ///< Block steps: each substep finds forces for the particles that are due.
  few,      ///< Every worker moves all of the few particles itself.
  tracers,  ///< Every worker moves the few massive particles, and then its own tracers.
};

/// The law of self-gravity and how it is evaluated, in device units. Kernels are compiled for it.
struct Gravity {
  double gravitational_constant = 1;
  double softening = 0;  ///< The largest of any particle.
  Precision precision = Precision::fp32;
  SolverKind solver = SolverKind::direct;
  double accuracy = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
  std::vector<float> softening_levels{};  ///< The result of softening_levels(), if softenings differ.
  bool interpolated = false;              ///< Some particles' softenings lie between those levels.
  bool self_gravity = true;
  bool tracers = false;  ///< Some particles attract nothing.
  bool jerks = false;    ///< The integrator needs jerks.
  bool adaptive = false;
  bool symmetric = false;  ///< Direct summation on GPUs computes each pair once.
  Stepping stepping = Stepping::shared;
  bool extended = false;      ///< Positions and velocities have the residues of kernels/common/extended.h.
  bool wide_indices = false;  ///< The state has Column::index_high.
  std::size_t reach = 0;      ///< The reach of the tree's PlaceNumbering.
  bool periodic = false;      ///< The particles are in a periodic box, whose side is BOX_SIDE.
  bool comoving = false;
  bool clustered = false;  ///< The forces in that box no longer nearly cancel.
  int lattice_degree = 0;  ///< FarImages::degree_for_lattice() of that box's particles.

  /// The result is never below SOFTENING_FLOOR.
  [[nodiscard]] double softening_squared() const {
    return std::max<double>(softening * softening, SOFTENING_FLOOR);
  }
  [[nodiscard]] bool mixed() const { return !softening_levels.empty(); }
  [[nodiscard]] bool spline() const { return kernel == SofteningKernel::spline && softening > 0; }
  [[nodiscard]] double least_softening() const { return mixed() ? softening_levels.front() : softening; }
  /// The compiler options that select the law of a pair in kernels/gravity/pair.h.
  [[nodiscard]] std::string pair_defines() const;
  /// How many copies of each source a solver sums over.
  [[nodiscard]] std::size_t images() const { return periodic ? BOX_IMAGES : 1; }
  /// Returns this gravity with all its softenings times a factor.
  [[nodiscard]] Gravity softened_by(double factor) const;

  bool operator==(const Gravity&) const = default;

  /// Sets what follows from the softenings of a system's particles, given the unit of length.
  void take_softenings(const Snapshot& system, const Parameters& parameters, double length);
};

/// The gravity of many particles that all have mass and the parameters' one softening.
Gravity gravity_in(const Units& units, const Parameters& parameters);

/// The gravity of so many particles with the parameters' one softening, of which `massive` have mass.
Gravity gravity_in(const Units& units, const Parameters& parameters, std::size_t count, std::size_t massive);

/// The gravity of this system, whose masses, softenings and size decide how it is evaluated.
Gravity gravity_in(const Units& units, const Parameters& parameters, const Snapshot& system);

}  // namespace polyglow
