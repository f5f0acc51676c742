#pragma once

#include <optional>
#include <vector>

#include "compute/model/physics/diagnostics.hpp"

namespace polyglow {

/// One point of the plots.
struct HistoryPoint {
  double time = 0;
  /// The change of the energy, as a fraction of the first. In a box it is the result of the run's own check.
  double energy_error = 0;
  /// The change of the momentum, as a fraction of the mass times a typical speed at the start.
  double momentum_error = 0;
  double virial_ratio = 0;  ///< 2K/|W|
  double step_seconds = 0;
};

/// The plots' points for a whole run. When there are too many, every second one is dropped.
class History {
 public:
  /// Adds a point, and forgets any that are not earlier. Only a periodic box has a `box_error`.
  void add(double time, const Totals& first, const Totals& now, double mass, double step_seconds,
           std::optional<double> box_error = {});
  [[nodiscard]] const std::vector<HistoryPoint>& points() const { return points_; }

 private:
  std::vector<HistoryPoint> points_;
  std::size_t stride_ = 1;
  std::size_t offered_ = 0;
};

}  // namespace polyglow
