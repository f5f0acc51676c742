#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/glm.hpp>
#include <span>
#include <vector>

namespace polyglow {

/// The gravity of a periodic box's images beyond the 26 that touch it, with the mean density taken away and
/// the potential's mean set to 0. Added to a sum over the box and those 26, it gives Ewald's sum. G is 1.
///
/// Masses and potentials are series of Chebyshev polynomials on the cube from -1/2 to 1/2, numbered as in
/// kernels/gravity/periodic/far_field.cl. The box is centred in that cube. The error falls about fivefold
/// with each degree.
class FarImages {
 public:
  /// The side is from 0.9 to 1.
  FarImages(double side, int degree);

  /// Returns the degree, 10, 12 or 16, that errs by under 1e-6 GM/L^2 in a nearly uniform box with these
  /// masses. That is half of what single precision's rounding adds.
  static int degree_for_lattice(double largest_mass, double total_mass);

  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] std::size_t terms() const { return terms_.size(); }
  [[nodiscard]] std::size_t term_of(glm::ivec3 degrees) const {
    return static_cast<std::size_t>(std::ranges::find(terms_, degrees) - terms_.begin());
  }

  /// Returns the series of the potential, given the sum of mass times each polynomial.
  [[nodiscard]] std::vector<double> potential(std::span<const double> moments) const;
  [[nodiscard]] glm::dvec3 acceleration(std::span<const double> potential, glm::dvec3 position) const;

 private:
  struct Entry {
    std::uint32_t target;
    std::uint32_t source;
    double value = 0;
  };

  int degree_;
  std::vector<glm::ivec3> terms_;
  /// By symmetry, only terms that are both even or both odd along each axis are coupled.
  std::vector<Entry> entries_;
};

}  // namespace polyglow
