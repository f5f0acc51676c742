#include "compute/model/cosmology/fourier_grid.hpp"

#include <kissfft/kissfft.hh>

namespace polyglow {

Share FourierGrid::planes_of(std::size_t rank) const {
  const std::size_t count = ranks_->place().size;
  return {side_ * rank / count, side_ * (rank + 1) / count - side_ * rank / count};
}

void FourierGrid::transform(bool inverse) {
  transform_lines(inverse, false);
  transform_lines(inverse, true);
  swap_x_and_y();
  transform_lines(inverse, true);
  swap_x_and_y();
}

/// Transforms the lines along y, or else those along z.
void FourierGrid::transform_lines(bool inverse, bool along_y) {
  for_each_index(planes_.count, 1, [&](std::size_t number) {
    const std::span plane = std::span(values_).subspan(number * side_ * side_, side_ * side_);
    const auto transpose = [&] {
      for (std::size_t y = 0; y < side_; ++y) {
        for (std::size_t z = 0; z < y; ++z) std::swap(plane[y * side_ + z], plane[z * side_ + y]);
      }
    };
    const kissfft<float> fourier(side_, inverse);
    std::vector<Value> done(side_);
    if (along_y) transpose();
    for (std::size_t first = 0; first < plane.size(); first += side_) {
      fourier.transform(&plane[first], done.data());
      std::ranges::copy(done, &plane[first]);
    }
    if (along_y) transpose();
  });
}

/// Exchanges the line along z at each (x, y) with that at (y, x).
void FourierGrid::swap_x_and_y() {
  const auto line = [&](std::size_t own_x, std::size_t y) {
    return std::span(values_).subspan((own_x * side_ + y) * side_, side_);
  };
  for_each_index(planes_.count, 1, [&](std::size_t x) {
    for (std::size_t y = 0; y < x; ++y)
      std::ranges::swap_ranges(line(x, planes_.first + y), line(y, planes_.first + x));
  });

  const auto [own, count] = ranks_->place();
  const auto foreign = [&, self = own](std::size_t rank) { return rank == self ? Share() : planes_of(rank); };
  std::vector<std::vector<Value>> blocks(count);
  for (std::size_t rank = 0; rank < count; ++rank) {
    const Share theirs = foreign(rank);
    blocks[rank].reserve(theirs.count * planes_.count * side_);
    for (std::size_t y = theirs.first; y < theirs.end(); ++y) {
      for (std::size_t x = 0; x < planes_.count; ++x)
        std::ranges::copy(line(x, y), std::back_inserter(blocks[rank]));
    }
  }
  blocks = ranks_->all_to_all(std::move(blocks));
  for (std::size_t rank = 0; rank < count; ++rank) {
    const Share theirs = foreign(rank);
    const std::size_t run = theirs.count * side_;
    for (std::size_t x = 0; x < planes_.count && run > 0; ++x)
      std::copy_n(&blocks[rank][x * run], run, line(x, theirs.first).data());
  }
}

}  // namespace polyglow
