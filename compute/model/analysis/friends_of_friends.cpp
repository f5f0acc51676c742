#include "compute/model/analysis/friends_of_friends.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace polyglow {
namespace {

/// Links points by cubic cells, which are so small that all in one cell are friends.
class Linker {
 public:
  Linker(std::span<const glm::dvec3> points, const Box& box, double length)
      : points_(points),
        box_(box),
        length_(length),
        side_(static_cast<std::int64_t>(std::ceil(std::numbers::sqrt3 * box.side / length))) {
    sorted_.reserve(points.size());
    for (std::size_t row = 0; row < points.size(); ++row)
      sorted_.emplace_back(key_of(glm::floor(points[row] / box.side * static_cast<double>(side_))), row);
    std::ranges::sort(sorted_);
    for (std::size_t k = 0; k < sorted_.size(); ++k) {
      if (k > 0 && sorted_[k].first == keys_.back()) continue;
      keys_.push_back(sorted_[k].first);
      starts_.push_back(k);
    }
    starts_.push_back(sorted_.size());
    parents_.resize(keys_.size());
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::vector<std::size_t> groups() {
    const auto reach = static_cast<std::int64_t>(std::ceil(length_ / box_.side * static_cast<double>(side_)));
    for (std::int64_t x = 0; x <= reach; ++x) {
      for (std::int64_t y = x > 0 ? -reach : 0; y <= reach; ++y) link_rows({x, y, 0}, reach);
    }
    std::vector<std::size_t> firsts(keys_.size(), SIZE_MAX);
    for (std::size_t cell = 0; cell < keys_.size(); ++cell)
      firsts[root_of(cell)] = std::min(firsts[root_of(cell)], members(cell).front().second);
    std::vector<std::size_t> found(points_.size());
    for (std::size_t cell = 0; cell < keys_.size(); ++cell) {
      for (const auto& [key, row] : members(cell)) found[row] = firsts[root_of(cell)];
    }
    return found;
  }

 private:
  using Member = std::pair<std::int64_t, std::size_t>;

  [[nodiscard]] std::int64_t key_of(glm::i64vec3 place) const {
    place = (place % side_ + side_) % side_;
    return (place.x * side_ + place.y) * side_ + place.z;
  }

  [[nodiscard]] std::span<const Member> members(std::size_t cell) const {
    return std::span(sorted_).subspan(starts_[cell], starts_[cell + 1] - starts_[cell]);
  }

  std::size_t root_of(std::size_t cell) {
    while (parents_[cell] != cell) cell = parents_[cell] = parents_[parents_[cell]];
    return cell;
  }

  /// Returns the first cell whose key is not below this one. It is quick if that is the `guess`, or just
  /// after it.
  [[nodiscard]] std::size_t first_from(std::int64_t key, std::size_t guess) const {
    for (std::size_t cell = guess; cell < std::min(guess + 8, keys_.size()); ++cell) {
      if (keys_[cell] >= key && (cell == 0 || keys_[cell - 1] < key)) return cell;
    }
    return static_cast<std::size_t>(std::ranges::lower_bound(keys_, key) - keys_.begin());
  }

  /// Links each cell to those that are `offset` away, and within the reach along z from there.
  void link_rows(glm::i64vec3 offset, std::int64_t reach) {
    std::size_t guess = 0;
    for (std::size_t cell = 0; cell < keys_.size(); ++cell) {
      const glm::i64vec3 place(keys_[cell] / side_ / side_, keys_[cell] / side_ % side_, 0);
      const std::int64_t row = key_of(place + offset);
      const std::int64_t z = keys_[cell] % side_;
      for (const std::int64_t image : {z, z - side_, z + side_}) {
        if (image + reach < 0 || image - reach >= side_) continue;
        guess = first_from(row + std::max<std::int64_t>(image - reach, 0), guess);
        const std::int64_t last = row + std::min(image + reach, side_ - 1);
        for (std::size_t other = guess; other < keys_.size() && keys_[other] <= last; ++other)
          link(cell, other);
      }
    }
  }

  void link(std::size_t cell, std::size_t other) {
    if (root_of(cell) == root_of(other)) return;
    for (const Member& own : members(cell)) {
      for (const Member& partner : members(other)) {
        const glm::dvec3 apart = box_.shortest(points_[own.second] - points_[partner.second]);
        if (glm::dot(apart, apart) >= length_ * length_) continue;
        parents_[root_of(cell)] = root_of(other);
        return;
      }
    }
  }

  std::span<const glm::dvec3> points_;
  Box box_;
  double length_;
  std::int64_t side_;  ///< The cells along a side of the box.
  std::vector<Member> sorted_;
  std::vector<std::int64_t> keys_;  ///< Those of the cells that have points, in order.
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> parents_;
};

}  // namespace

std::vector<std::size_t> link_friends(std::span<const glm::dvec3> points, const Box& box, double length) {
  return Linker(points, box, length).groups();
}

}  // namespace polyglow
