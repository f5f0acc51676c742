// Estimates a run's integration error by three measures. Each is a fraction of an internal energy, to which
// neither a bulk orbit nor an external field adds. docs/physics.md describes them.
#pragma once

#include "compute/model/run/restart.hpp"

namespace polyglow {

/// A run whose error exceeds this fraction is reported as inaccurate.
inline constexpr double error_limit = 0.01;

struct ErrorFinding {
  enum class Kind : std::uint8_t { energy, component, bodies };

  Kind kind = Kind::energy;
  double error = 0;
  std::string words{};  ///< It says what is wrong, as a clause.
};

/// A sampled particle. Its values are in the input's units, but its position is relative to the devices'
/// origin.
struct WatchedParticle {
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  glm::dvec3 acceleration{0};  ///< It comes from the other particles and the fields.
  double softening = 0;
};

/// What a run does about its errors.
struct ErrorResponse {
  bool tightens = false;
  /// The errors beyond the limit that shorter steps will not correct.
  std::vector<ErrorFinding> faults{};
};

/// The checks of one system under one set of forces. The parameters that its calls take may differ in their
/// steps.
class ErrorCheck {
 public:
  /// Only this is collective. All ranks get the same checks.
  ErrorCheck(const Snapshot& system, const Parameters& parameters);

  /// Returns the input indices of a sample of each species and softening, in ascending order. The caller
  /// reads these particles before and after the step that precedes a check. The sample is empty if the
  /// integrator estimates its own error, or if a nozzle, an obstacle or a periodic box can make particles
  /// jump.
  [[nodiscard]] std::span<const std::size_t> watched() const { return watched_; }
  /// Records the largest error of any component in that step. `rounding` is the relative rounding error of
  /// the positions and velocities.
  void note_step(std::span<const WatchedParticle> before, std::span<const WatchedParticle> after,
                 const Parameters& parameters, double rounding, ErrorRecord& record) const;
  /// Whether steps that have left this record should be repeated with shorter steps.
  [[nodiscard]] bool rejects(const ErrorRecord& record, const Parameters& parameters) const;

  /// Returns the relative change of the total energy, or nothing if forces do work on the system. It updates
  /// the record's scale of energy.
  std::optional<double> energy_error(const Totals& first, const Totals& now, ErrorRecord& record) const;
  /// Does the same for a periodic box, by the Layzer-Irvine equation. The error is relative to the kinetic
  /// energy.
  double cosmic_energy_error(double time, const Totals& now, ErrorRecord& record) const;

  [[nodiscard]] ErrorResponse respond(std::optional<double> energy_error, const ErrorRecord& record,
                                      const Parameters& parameters) const;

 private:
  [[nodiscard]] ErrorFinding unresolved_bodies(const ErrorRecord& record) const;

  Parameters parameters_;
  std::size_t count_;
  std::size_t massive_ = 0;
  double mass_ = 0;
  std::vector<std::size_t> watched_;
  std::vector<std::vector<std::size_t>> groups_;  ///< Each holds indices into `watched_`.
};

/// Whether a run stops at an error beyond the limit, as it does unless the user has given a setting that
/// affects the error.
bool stops_when_wrong(const Parameters& parameters);

/// Returns the parameters with a quarter of any step tolerance, and half of the time step if that is
/// automatic.
Parameters tightened(Parameters parameters);

}  // namespace polyglow
