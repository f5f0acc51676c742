// Times as users give them, with a unit or without.
#pragma once

#include <vector>

#include "compute/model/units/display_units.hpp"
#include "compute/model/units/physical_units.hpp"

namespace polyglow {

struct GivenTime {
  double value = 0;
  std::optional<double> unit{};  ///< It is in seconds. Without one, the value is in the input's unit of time.
  /// It was given as a redshift or a scale factor, and the value is the scale factor.
  bool is_epoch = false;

  /// Returns it as a time on a system's clock. For a cosmological system that is a scale factor, and a time
  /// with a unit is the age of its universe. Throws InputError if the system cannot convert it. The message
  /// calls it `name`.
  [[nodiscard]] double in(const InputUnits& units, std::string_view name) const;
  /// Does the same for the length of a step.
  [[nodiscard]] double step_in(const InputUnits& units, std::string_view name) const;

  bool operator==(const GivenTime&) const = default;
};

/// Parses a finite number with perhaps a unit after it, such as "0.5", "2Gyr" or "-30 Myr", or an epoch such
/// as "z=2" or "a=0.5".
std::optional<GivenTime> parse_time(std::string_view text);
/// Completes "it must be ...", for text that parse_time() refuses.
std::string time_words();

/// What options or a scene say about the times of a run.
struct RunTimes {
  std::optional<GivenTime> until{};
  std::optional<GivenTime> time_step{};  ///< A step with no unit is among the other settings instead.
  std::optional<GivenTime> series_every{};
  std::vector<GivenTime> series_at{};

  [[nodiscard]] bool has_series() const { return series_every || !series_at.empty(); }
  bool operator==(const RunTimes&) const = default;
};

}  // namespace polyglow
