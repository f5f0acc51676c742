#include "compute/model/cosmology/fourier_grid.hpp"

#include <kissfft/kissfft.hh>

namespace polyglow {

void FourierGrid::transform(bool inverse) {
  const std::size_t plane = side_ * side_;
  // Each pass takes the lines along one axis, a plane of them at a time.
  const auto pass = [&](std::size_t along, std::size_t between_lines, std::size_t between_planes) {
    for_each_index(side_, 1, [&](std::size_t number) {
      const kissfft<float> fourier(side_, inverse);
      std::vector<Value> lines(plane);
      std::vector<Value> done(side_);
      // Copying the plane in the order of its memory keeps the lines of a large grid in the cache.
      const auto each = [&](const auto& use) {
        for (std::size_t i = 0; i < side_; ++i) {
          for (std::size_t j = 0; j < side_; ++j) {
            const auto [place, line] = along > between_lines ? std::pair(i, j) : std::pair(j, i);
            use(values_[number * between_planes + line * between_lines + place * along],
                lines[line * side_ + place]);
          }
        }
      };
      each([](const Value& value, Value& copy) { copy = value; });
      for (std::size_t first = 0; first < plane; first += side_) {
        fourier.transform(&lines[first], done.data());
        std::ranges::copy(done, &lines[first]);
      }
      each([](Value& value, const Value& copy) { value = copy; });
    });
  };
  pass(1, side_, plane);
  pass(side_, 1, plane);
  pass(plane, 1, side_);
}

}  // namespace polyglow
