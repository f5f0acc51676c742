#pragma once

#include "compute/model/generators/spheroid.hpp"

namespace polyglow {

/// A King (1966, AJ 71, 64) model of mass 1 and half-mass radius 1. G = 1.
class KingModel {
 public:
  /// `w0` is the depth of the potential at the centre, over the square of the velocity parameter.
  explicit KingModel(double w0);

  [[nodiscard]] double core_radius() const { return core_radius_; }
  [[nodiscard]] double tidal_radius() const { return core_radius_ * depth_.last_x(); }
  /// It is not normalised.
  [[nodiscard]] double density(double radius) const;
  [[nodiscard]] Spheroid spheroid() const;

 private:
  Curve depth_;  ///< W against the radius in core radii.
  double core_radius_ = 0;
  double sigma_squared_ = 0;
};

}  // namespace polyglow
