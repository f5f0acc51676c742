#include "compute/model/analysis/haloes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unordered_map>

namespace polyglow {
namespace {

bool is_dark(const Particle& particle) {
  return particle.mass > 0 && particle.component.type == ParticleType::halo;
}

/// The spacing is that at which particles of the linked ones' mean mass would fill the box. In a zoom, the
/// coarse dark matter of other types fills most of it.
double linking_length_of(std::span<const Particle> particles, std::span<const std::size_t> linked,
                         double side) {
  double own = 0;
  for (const std::size_t row : linked) own += particles[row].mass;
  double filling = 0;
  for (const Particle& particle : particles) {
    const ParticleType type = particle.component.type;
    filling += type == ParticleType::gas || type == ParticleType::star ? 0 : particle.mass;
  }
  return 0.2 * side * std::cbrt(own / static_cast<double>(linked.size()) / std::max(filling, own));
}

/// Links particles by cubic cells, which are so small that all in one cell are friends.
class Linker {
 public:
  Linker(std::span<const Particle> particles, std::span<const std::size_t> linked, const Box& box,
         double length)
      : particles_(particles),
        box_(box),
        length_(length),
        side_(static_cast<std::int64_t>(std::ceil(std::numbers::sqrt3 * box.side / length))) {
    for (const std::size_t row : linked)
      sorted_.emplace_back(
          key_of(glm::floor(particles[row].position / box.side * static_cast<double>(side_))), row);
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

  /// Returns the rows of each group that has enough particles.
  std::vector<std::vector<std::size_t>> groups() {
    const auto reach = static_cast<std::int64_t>(std::ceil(length_ / box_.side * static_cast<double>(side_)));
    for (std::int64_t x = 0; x <= reach; ++x) {
      for (std::int64_t y = x > 0 ? -reach : 0; y <= reach; ++y) link_rows({x, y, 0}, reach);
    }
    std::vector<std::size_t> counts(keys_.size());
    for (std::size_t cell = 0; cell < keys_.size(); ++cell) counts[root_of(cell)] += members(cell).size();
    std::vector<std::vector<std::size_t>> found;
    std::unordered_map<std::size_t, std::size_t> places;
    for (std::size_t cell = 0; cell < keys_.size(); ++cell) {
      if (counts[root_of(cell)] < fewest_in_halo) continue;
      const auto [place, is_new] = places.try_emplace(root_of(cell), found.size());
      if (is_new) found.emplace_back();
      for (const auto& [key, row] : members(cell)) found[place->second].push_back(row);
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
        const glm::dvec3 apart =
            box_.shortest(particles_[own.second].position - particles_[partner.second].position);
        if (glm::dot(apart, apart) >= length_ * length_) continue;
        parents_[root_of(cell)] = root_of(other);
        return;
      }
    }
  }

  std::span<const Particle> particles_;
  Box box_;
  double length_;
  std::int64_t side_;  ///< The cells along a side of the box.
  std::vector<Member> sorted_;
  std::vector<std::int64_t> keys_;  ///< Those of the cells that have particles, in order.
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> parents_;
};

Halo halo_of(std::span<const Particle> particles, std::span<const std::size_t> rows, const Box& box) {
  Halo halo{rows.size()};
  const glm::dvec3 from = particles[rows.front()].position;
  double inertia = 0;
  for (const std::size_t row : rows) {
    const Particle& particle = particles[row];
    const glm::dvec3 offset = box.shortest(particle.position - from);
    halo.mass += particle.mass;
    halo.centre += particle.mass * offset;
    halo.velocity += particle.mass * particle.velocity;
    inertia += particle.mass * glm::dot(offset, offset);
  }
  halo.centre /= halo.mass;
  halo.velocity /= halo.mass;
  halo.radius = std::sqrt(std::max(inertia / halo.mass - glm::dot(halo.centre, halo.centre), 0.0));
  halo.centre = box.wrapped(from + halo.centre);
  return halo;
}

}  // namespace

HaloCatalogue find_haloes(std::span<const Particle> particles, const Box& box) {
  const bool has_dark = std::ranges::any_of(particles, is_dark);
  std::vector<std::size_t> linked;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    if (has_dark ? is_dark(particles[row]) : particles[row].mass > 0) linked.push_back(row);
  }
  if (linked.empty()) return {};
  // A cell's key holds a million cells along each side.
  HaloCatalogue catalogue{std::max(linking_length_of(particles, linked, box.side), box.side / 1e6)};
  for (const auto& rows : Linker(particles, linked, box, catalogue.linking_length).groups())
    catalogue.haloes.push_back(halo_of(particles, rows, box));
  std::ranges::stable_sort(catalogue.haloes, std::greater(), &Halo::mass);
  return catalogue;
}

}  // namespace polyglow
