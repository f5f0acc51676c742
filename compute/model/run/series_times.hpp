#pragma once

#include <optional>
#include <vector>

#include "compute/model/run/restart.hpp"

namespace polyglow {

/// The exact times at which a run stops for a snapshot, in the input's unit.
struct SeriesTimes {
  double every = 0;  ///< If it is above 0, each of its multiples is such a time.
  std::vector<double> at{};

  [[nodiscard]] bool empty() const { return every == 0 && at.empty(); }
  [[nodiscard]] bool includes(double time) const;
  /// Returns where a run must stop next: at the first of these times that lies ahead of its clock, or at its
  /// `end` if that is no later. Returns nothing if there is neither.
  [[nodiscard]] std::optional<double> next_stop(const Clock& clock, std::optional<double> end) const;
};

}  // namespace polyglow
