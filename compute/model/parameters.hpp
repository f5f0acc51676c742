// The physics settings of a run. To add one, add a member here and a row in
// compute/settings/setting_table.cpp.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "compute/model/cosmology/box.hpp"
#include "compute/model/methods.hpp"
#include "compute/model/physics/external_forces.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

enum class Precision : std::uint8_t { fp32, fp64 };

/// A softening length for each ParticleType that has one.
using TypeSoftenings = std::array<std::optional<double>, type_count>;

/// An immutable number for each particle, which is cheap to copy because its copies share the storage. A rank
/// has the values of its slice, but the least, the most and equality are those of the whole list.
class SharedList {
 public:
  SharedList() = default;
  /// Collective. `values` must not be empty.
  SharedList(std::vector<double> values, const Slice& slice);

  [[nodiscard]] bool empty() const { return !values_; }
  [[nodiscard]] std::span<const double> values() const {
    return values_ ? *values_ : std::span<const double>();
  }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double most() const { return most_; }
  bool operator==(const SharedList& other) const { return digest_ == other.digest_; }

 private:
  std::shared_ptr<const std::vector<double>> values_;
  double least_ = 0;
  double most_ = 0;
  std::uint64_t digest_ = 0;
};

/// The settings are listed once, in SettingsAs, and that list is used in three forms.
enum class SettingForm : std::uint8_t {
  value,     ///< In Parameters, each member is the value that a run uses.
  optional,  ///< In Preferences, each member is a std::optional, which is set if somebody asked for a value.
  flag       ///< In Automatic, each member is a bool, which is true if the program chose the value.
};

struct Automatic;

/// All quantities are in the input's units. The table of settings has each member's meaning and range.
template <SettingForm Form>
struct SettingsAs {
  static constexpr bool holds_values = Form == SettingForm::value;
  static constexpr bool holds_flags = Form == SettingForm::flag;

  template <typename Value>
  using Member =
      std::conditional_t<holds_values, Value, std::conditional_t<holds_flags, bool, std::optional<Value>>>;
  /// The type of a member that only some of the forms have.
  template <bool Present, typename Value>
  using MemberIf = std::conditional_t<Present, Value, std::monostate>;

  /// A member starts as `value` in Parameters, as unset in Preferences, and as false in Automatic.
  template <typename Value>
  static constexpr Member<Value> by_default([[maybe_unused]] Value value) noexcept {
    if constexpr (holds_values) {
      return value;
    } else {
      return {};
    }
  }

  Member<double> gravitational_constant = by_default(1.0);
  Member<double> softening = by_default(0.0);
  Member<double> time_step = by_default(0.0);  ///< It is 0 until a step is given or chosen.
  Member<Precision> precision = by_default(Precision::fp32);
  Member<SolverKind> solver = by_default(SolverKind::direct);
  Member<double> accuracy = by_default(1e-3);
  Member<IntegratorKind> integrator = by_default(IntegratorKind::leapfrog);
  Member<bool> block_steps = by_default(false);
  Member<double> step_tolerance = by_default(0.02);  ///< It is the eta of the integrator's step criterion.
  Member<SofteningKernel> kernel = by_default(SofteningKernel::plummer);
  Member<bool> own_softenings = by_default(false);
  Member<TypeSoftenings> type_softenings = by_default(TypeSoftenings());
  Member<bool> self_gravity = by_default(true);
  Member<double> softening_redshift = by_default(-1.0);

  // The members below are not rows of the table.
  MemberIf<!holds_flags, ExternalForces> external_forces{};
  /// The program may choose a softening for each particle, which then takes the place of `softening`.
  MemberIf<holds_values, SharedList> chosen_softenings{};
  MemberIf<holds_values, Box> box{};  ///< It follows from the input.
  MemberIf<holds_values, Automatic> automatic{};

  /// The factor on the softenings at a time on the run's clock. Only Parameters can answer this.
  [[nodiscard]] double softening_factor_at(double time) const {
    return box.comoving() ? softening_factor(softening_redshift, time) : 1;
  }

  /// Whether each particle has a time step of its own. Only Parameters can answer this.
  [[nodiscard]] bool adaptive() const { return block_steps || traits_of(integrator).always_adaptive; }
  bool operator==(const SettingsAs&) const = default;
};

/// Which settings nobody gave, so that the program chose them and may choose them again.
struct Automatic : SettingsAs<SettingForm::flag> {
  bool inputs_softening = false;  ///< The softening is automatic, and was taken from the input.

  // These tell the user why each value was chosen. A checkpoint does not store them.
  std::string softening_reason{};
  std::string scheme_reason{};
  std::string step_reason{};
  std::string tolerance_reason{};

  bool operator==(const Automatic&) const = default;
};

/// The values that a run uses.
using Parameters = SettingsAs<SettingForm::value>;

/// The values that a user, a scene or a checkpoint asks for. The program chooses the rest.
using Preferences = SettingsAs<SettingForm::optional>;

/// Whether forces that were computed under `a` are still valid under `b`. The two may differ in the time
/// step, the step tolerance and the user's force, since none of these enters the stored forces.
bool same_forces(const Parameters& a, Parameters b);

/// Returns the same values with none marked as automatic, as if the user had given them all.
inline Parameters all_given(Parameters parameters) {
  parameters.automatic = {};
  return parameters;
}

/// Returns the snapshot's common softening or, failing that, the median of its particles' softenings.
std::optional<double> stated_softening(const Snapshot& snapshot);

/// Rounds to two significant digits, so that a printed default is exactly the value in use.
double round_to_two_digits(double value);

}  // namespace polyglow
