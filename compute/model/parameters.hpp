#pragma once

#include <string_view>

#include "compute/model/external_forces.hpp"
#include "compute/model/methods.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

enum class Precision : std::uint8_t { fp32, fp64 };

inline constexpr std::array<std::string_view, 2> integrator_names{"leapfrog", "hermite"};
inline constexpr std::array<std::string_view, 2> precision_names{"single", "double"};

/// By ParticleType.
using TypeSoftenings = std::array<std::optional<double>, type_count>;

/// A list that never changes, so that its copies can share it.
class SharedList {
 public:
  SharedList() = default;
  /// It must not be empty.
  explicit SharedList(std::vector<double> values);

  [[nodiscard]] bool empty() const { return !values_; }
  [[nodiscard]] std::span<const double> values() const {
    return values_ ? *values_ : std::span<const double>();
  }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double most() const { return most_; }
  bool operator==(const SharedList& other) const;

 private:
  std::shared_ptr<const std::vector<double>> values_;
  double least_ = 0;
  double most_ = 0;
};

/// Which parameters nobody gave, so that the program chose them and may choose them again.
struct Automatic {
  bool softening = false;
  bool integrator = false;
  bool block_steps = false;
  bool time_step = false;
  bool step_tolerance = false;
  bool precision = false;
  bool solver = false;
  bool inputs_softening = false;  ///< The softening is automatic, and the input states it.

  // For the user. A checkpoint does not keep these.
  std::string softening_reason{};
  std::string scheme_reason{};
  std::string step_reason{};
  std::string tolerance_reason{};

  bool operator==(const Automatic&) const = default;
};
/// Checkpoints store them as bits, in this order.
inline constexpr std::array automatic_values{&Automatic::softening,      &Automatic::integrator,
                                             &Automatic::block_steps,    &Automatic::time_step,
                                             &Automatic::step_tolerance, &Automatic::precision,
                                             &Automatic::solver,         &Automatic::inputs_softening};

/// In the input's units.
struct Parameters {
  double gravitational_constant = 1;
  double softening = 0;  ///< Of the particles that have no other; may be 0.
  double time_step = 0;  ///< With block steps, the longest.
  Precision precision = Precision::fp32;
  SolverKind solver = SolverKind::direct;  ///< The tree needs fp32.
  double accuracy = 1e-3;                  ///< The tree's relative force error at the 99th percentile.

  IntegratorKind integrator = IntegratorKind::leapfrog;  ///< Hermite needs the direct solver.
  bool block_steps = false;                              ///< For leapfrog. Hermite always has them.
  double step_tolerance = 0.02;                          ///< The eta of the integrator's criterion.
  SofteningKernel kernel = SofteningKernel::plummer;
  bool own_softenings = false;       ///< The snapshot's list counts.
  TypeSoftenings type_softenings{};  ///< These come before all others.
  bool self_gravity = true;
  ExternalForces external_forces{};
  SharedList chosen_softenings{};  ///< None, or one a particle, in place of the common one.
  Automatic automatic{};

  [[nodiscard]] bool adaptive() const { return block_steps || integrator == IntegratorKind::hermite; }
  /// Whether the tree is ruled out.
  [[nodiscard]] bool needs_direct() const {
    return precision == Precision::fp64 || integrator == IntegratorKind::hermite || !self_gravity;
  }
  bool operator==(const Parameters&) const = default;
};

/// What a scene or a checkpoint asks for, where the user does not say otherwise.
struct Preferences {
  std::optional<double> time_step{};
  std::optional<Precision> precision{};
  std::optional<SolverKind> solver{};
  std::optional<double> accuracy{};
  std::optional<IntegratorKind> integrator{};
  std::optional<bool> block_steps{};
  std::optional<double> step_tolerance{};
  std::optional<SofteningKernel> kernel{};
  std::optional<bool> own_softenings{};
  std::optional<TypeSoftenings> type_softenings{};
  std::optional<bool> self_gravity{};
  ExternalForces external_forces{};
  std::optional<double> softening{};
};

/// Text that differs if they would move the same state differently.
std::string fingerprint(const Parameters& parameters);

/// Whether a state's forces hold under both: the steps' values and the user's force may differ.
bool same_forces(const Parameters& a, Parameters b);

/// The same values, as if the user had given them.
inline Parameters all_given(Parameters parameters) {
  parameters.automatic = {};
  return parameters;
}

/// Those that were given, and not chosen.
Preferences preferences_for(const Parameters& parameters);

/// Sets those that the preferences have.
void adopt(const Preferences& wanted, Parameters& parameters);

/// The user's, and then the input's, but for what the user's choices rule out or make meaningless. The user's
/// fields replace all of the input's, and likewise the obstacles, the nozzle and the force.
Preferences merged(const Preferences& user, Preferences input);

/// What a user asks for who has edited a run's `old` parameters, which have since become `now`.
Preferences preferences_after_edit(const Parameters& old, const Parameters& edited, const Parameters& now);

inline constexpr double least_accuracy = 1e-5;
inline constexpr double largest_accuracy = 0.1;
inline constexpr double least_step_tolerance = 1e-10;
inline constexpr double largest_step_tolerance = 1000;

/// Throws InputError for values that are out of range, or that do not go together.
void check_parameters(const Parameters& parameters);

/// The snapshot's own, or the median of those of its particles.
std::optional<double> stated_softening(const Snapshot& snapshot);

/// Rounds to two significant digits, so that a printed default is the value in use.
double round_to_two_digits(double value);

}  // namespace polyglow
