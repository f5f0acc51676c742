#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compute/model/particles.hpp"

namespace polyglow {

/// A cylindrical grid that is finest at the axis and in the plane, and becomes logarithmic beyond `scale`.
/// Node (i, j, k) is at
///   R = scale sinh((i + 1/2) spacing),  z = scale sinh((j - radii + 1/2) spacing),  phi = 2 pi k / azimuths,
/// so none lies on the axis or in the plane, where potentials may be singular.
struct GridShape {
  /// So many cells at the outer edge are not used, because the spline is poor there.
  static constexpr std::size_t margin = 6;
  static constexpr std::size_t most_nodes = std::size_t{1} << 22U;

  double scale = 1;
  double spacing = 0.1;
  std::size_t radii = 0;
  std::size_t azimuths = 1;  ///< It is 1 for an axisymmetric potential, and else 4, 8, 16 and so on.

  [[nodiscard]] std::size_t heights() const { return 2 * radii; }
  [[nodiscard]] std::size_t nodes() const { return radii * heights() * azimuths; }
  /// The radius of the sphere within which the grid is used.
  [[nodiscard]] double extent() const;
  /// Throws InputError unless a PotentialGrid can have this shape.
  void check() const;
};

/// A potential that is known at the nodes of a grid, and is a cubic spline between them. Its force is the
/// spline's gradient, so it conserves energy. Beyond the grid's extent, the force falls as the inverse square
/// of the distance. It never changes, so any thread may read it.
class PotentialGrid {
 public:
  /// The spline has this many more rows of coefficients, for the far side of the axis.
  static constexpr std::size_t mirrored_rows = 2;

  /// The values are in the order [i][j][k]. Throws InputError if they do not suit the shape.
  PotentialGrid(GridShape shape, std::vector<double> values);

  [[nodiscard]] const GridShape& shape() const { return shape_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  /// The coefficients of the B-splines, in the order [i + mirrored_rows][j][k].
  [[nodiscard]] std::span<const double> coefficients() const { return coefficients_; }
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

  /// Returns the force at an offset from the centre. It is the reference for kernels/gravity/external/grid.h.
  [[nodiscard]] Force at(glm::dvec3 offset) const;

 private:
  GridShape shape_;
  std::vector<double> values_;
  std::vector<double> coefficients_;
  std::uint64_t digest_ = 0;
};

}  // namespace polyglow
