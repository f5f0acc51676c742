#pragma once

#include <vector>

#include "compute/model/diagnostics.hpp"

namespace polyglow {

/// One point of the plots.
struct HistoryPoint {
  double time = 0;
  double energy_error = 0;    ///< As a part of the first energy.
  double momentum_error = 0;  ///< As a part of the mass times the speed that the first energies stand for.
  double virial_ratio = 0;    ///< 2K/|W|
  double step_seconds = 0;
};

/// A whole run, in a bounded number of points. When it is full, every other one goes.
class History {
 public:
  /// Forgets the points from that time on.
  void add(double time, const Totals& first, const Totals& now, double mass, double step_seconds);
  [[nodiscard]] const std::vector<HistoryPoint>& points() const { return points_; }

 private:
  std::vector<HistoryPoint> points_;
  std::size_t stride_ = 1;
  std::size_t offered_ = 0;
};

}  // namespace polyglow
