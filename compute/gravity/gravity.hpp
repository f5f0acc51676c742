#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "compute/model/units/units.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// How the workers take a step.
enum class Stepping : std::uint8_t {
  shared,   ///< All particles at once, with the solver's forces.
  blocks,   ///< In substeps, each with the solver's forces on the particles that are due.
  few,      ///< Every worker moves all of the few particles itself.
  tracers,  ///< Every worker moves the few particles that pull, and then its own tracers.
};

/// In device units.
struct Gravity {
  double gravitational_constant = 1;
  double softening = 0;  ///< The largest.
  Precision precision = Precision::fp32;
  SolverKind solver = SolverKind::direct;
  double accuracy = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
  std::vector<float> softening_levels{};  ///< Of softening_levels(), if they differ.
  bool interpolated = false;              ///< Some particles' softenings lie between those.
  bool self_gravity = true;
  bool tracers = false;  ///< Some particles do not pull.
  bool jerks = false;    ///< For Hermite.
  bool adaptive = false;
  Stepping stepping = Stepping::shared;
  bool extended = false;  ///< Positions and velocities have the residues of kernels/common/extended.h.

  /// Never below the floor of kernels/common/constants.h.
  [[nodiscard]] double softening_squared() const {
    return std::max<double>(softening * softening, SOFTENING_FLOOR);
  }
  [[nodiscard]] bool mixed() const { return !softening_levels.empty(); }
  [[nodiscard]] bool spline() const { return kernel == SofteningKernel::spline && softening > 0; }
  [[nodiscard]] double least_softening() const { return mixed() ? softening_levels.front() : softening; }
  /// What tells kernels/gravity/pair.h the law and the form of a pair.
  [[nodiscard]] std::string pair_defines() const;
  /// Whether each step leaves every worker with all the positions.
  [[nodiscard]] bool shares_positions() const {
    return solver == SolverKind::direct && !tracers && !jerks && stepping <= Stepping::blocks;
  }
};

/// For many particles that all pull, and all have the parameters' softening.
Gravity gravity_in(const Units& units, const Parameters& parameters);

Gravity gravity_in(const Units& units, const Parameters& parameters, const Snapshot& system);

}  // namespace polyglow
