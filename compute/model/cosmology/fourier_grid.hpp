#pragma once

#include <complex>
#include <glm/glm.hpp>
#include <vector>

#include "compute/model/parallel.hpp"
#include "compute/model/ranks/communicator.hpp"

namespace polyglow {

/// Returns the place of a cube's cell, where z changes fastest.
inline glm::ivec3 place_in_cube(std::size_t cell, std::size_t side) {
  return {cell / side / side, cell / side % side, cell % side};
}

/// A cube of complex numbers, with z changing fastest, and its discrete Fourier transform. Each rank holds
/// some consecutive planes along x, and numbers its own cells from 0. The transforms are collective, use
/// every core, and give the same bits on any number of ranks.
class FourierGrid {
 public:
  using Value = std::complex<float>;

  FourierGrid(std::size_t side, Communicator& ranks)
      : side_(side), ranks_(&ranks), planes_(planes_of(ranks.place().rank)), values_(cells().count) {}

  [[nodiscard]] std::size_t side() const { return side_; }
  /// Returns the rank that holds a plane.
  [[nodiscard]] std::size_t owner(std::size_t plane) const {
    return ((plane + 1) * ranks_->place().size - 1) / side_;
  }
  [[nodiscard]] Share planes() const { return planes_; }
  /// Where this rank's cells lie in the whole cube.
  [[nodiscard]] Share cells() const { return {planes_.first * side_ * side_, planes_.count * side_ * side_}; }

  Value& operator[](std::size_t cell) { return values_[cell]; }
  const Value& operator[](std::size_t cell) const { return values_[cell]; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }

  /// Returns how many waves of a cell of the transform fit in the cube, along each axis.
  [[nodiscard]] glm::ivec3 wave_of(std::size_t cell) const {
    const auto side = static_cast<int>(side_);
    return (place_in_cube(cells().first + cell, side_) + side / 2) % side - side / 2;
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
  [[nodiscard]] Share planes_of(std::size_t rank) const;
  void transform(bool inverse);
  void transform_lines(bool inverse, bool along_y);
  void swap_x_and_y();

  std::size_t side_;
  Communicator* ranks_;
  Share planes_;
  std::vector<Value> values_;
};

}  // namespace polyglow
