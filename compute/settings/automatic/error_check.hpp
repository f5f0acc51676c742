// How wrong a run has gone, by three measures. Each is a part of an energy that neither a bulk orbit nor a
// field adds to. docs/physics.md describes them.
#pragma once

#include "compute/model/restart.hpp"

namespace polyglow {

/// A run is wrong beyond this.
inline constexpr double error_limit = 0.01;

struct ErrorFinding {
  enum class Kind : std::uint8_t { energy, component, bodies };

  Kind kind = Kind::energy;
  double error = 0;
  std::string words{};  ///< What is wrong, as a clause.
};

/// In the input's units, but about the devices' origin.
struct WatchedParticle {
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  glm::dvec3 acceleration{0};  ///< From the other particles and the fields.
  double softening = 0;
};

/// What a run does about its errors.
struct Response {
  bool tightens = false;
  /// Those beyond the limit that tightening does not mend.
  std::vector<ErrorFinding> faults{};
};

/// The checks of one system under one set of forces. The parameters that its calls take may differ in their
/// steps.
class ErrorCheck {
 public:
  ErrorCheck(const Snapshot& system, const Parameters& parameters);

  /// Rising input indices: some of each species and softening. They are read before and after the step that
  /// precedes a check. There are none under Hermite, which checks every step, or if particles may jump.
  [[nodiscard]] std::span<const std::size_t> watched() const { return watched_; }
  /// Positions and velocities are rounded by `rounding` times their size.
  void note_step(std::span<const WatchedParticle> before, std::span<const WatchedParticle> after,
                 const Parameters& parameters, double rounding, ErrorRecord& record) const;
  /// Whether steps that have left this record should be taken again, more tightly.
  [[nodiscard]] bool rejects(const ErrorRecord& record, const Parameters& parameters) const;

  /// The change of the total energy, or nothing if forces do work on the system. It updates the record's
  /// scale.
  std::optional<double> energy_error(const Totals& first, const Totals& now, ErrorRecord& record) const;
  [[nodiscard]] Response respond(std::optional<double> energy_error, const ErrorRecord& record,
                                 const Parameters& parameters) const;

 private:
  [[nodiscard]] ErrorFinding unresolved_bodies(const ErrorRecord& record) const;

  Parameters parameters_;
  std::size_t count_;
  std::size_t massive_ = 0;
  double mass_ = 0;
  std::vector<std::size_t> watched_;
  std::vector<std::vector<std::size_t>> groups_;  ///< Places in that list.
};

/// Whether a run stops at an error beyond the limit, as it does unless the user has had a say in its steps.
bool stops_when_wrong(const Parameters& parameters);

/// With a quarter of any tolerance, and half of the step if that is automatic.
Parameters tightened(Parameters parameters);

}  // namespace polyglow
