#pragma once

#include <complex>
#include <glm/glm.hpp>
#include <vector>

#include "compute/model/parallel.hpp"

namespace polyglow {

/// A cube of complex numbers, with z changing fastest, and its discrete Fourier transform. Its calls use
/// every core.
class FourierGrid {
 public:
  using Value = std::complex<float>;

  explicit FourierGrid(std::size_t side) : side_(side), values_(side * side * side) {}

  Value& operator[](std::size_t cell) { return values_[cell]; }
  const Value& operator[](std::size_t cell) const { return values_[cell]; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }

  [[nodiscard]] glm::ivec3 place_of(std::size_t cell) const {
    return {cell / side_ / side_, cell / side_ % side_, cell % side_};
  }
  /// Returns how many waves of a cell of the transform fit in the cube, along each axis.
  [[nodiscard]] glm::ivec3 wave_of(std::size_t cell) const {
    const auto side = static_cast<int>(side_);
    return (place_of(cell) + side / 2) % side - side / 2;
  }

  /// Sets each cell to `value_of(cell)`.
  template <typename ValueOf>
  void fill(const ValueOf& value_of) {
    for_each_row(size(), [&](std::size_t cell) { values_[cell] = value_of(cell); });
  }

  /// Replaces the values by their sums with exp(-i k x). It does not divide by their number.
  void to_waves() { transform(false); }
  /// Replaces the amplitudes of waves by the sum of the waves.
  void to_space() { transform(true); }

 private:
  void transform(bool inverse);

  std::size_t side_;
  std::vector<Value> values_;
};

}  // namespace polyglow
