// Times as users give them, with a unit or without.
#pragma once

#include <vector>

#include "compute/model/units/physical_units.hpp"

namespace polyglow {

struct GivenTime {
  double value = 0;
  std::optional<double> unit{};  ///< It is in seconds. Without one, the value is in the input's unit of time.

  /// Returns it in the unit of time of a system. Throws InputError if it has a unit and the system has none.
  /// The message calls it `name`.
  [[nodiscard]] double in(const std::optional<PhysicalUnits>& units, std::string_view name) const;
  bool operator==(const GivenTime&) const = default;
};

/// Parses a finite number with perhaps a unit after it, such as "0.5", "2Gyr" or "-30 Myr".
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
