#include "app/io/formats/gadget/gadget_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace polyglow {

TypedRows::TypedRows(const Snapshot& snapshot, const std::function<std::size_t(ParticleType)>& kind_of)
    : starts_(max_types), totals_(max_types), own_(max_types) {
  const Particles& particles = snapshot.particles;
  Communicator& ranks = snapshot.ranks();
  std::array<std::size_t, max_types> kinds{};
  for (std::size_t type = 0; type < max_types; ++type)
    kinds.at(type) = kind_of(static_cast<ParticleType>(type));
  const auto kind = [&](const Particle& particle) {
    return kinds.at(static_cast<std::size_t>(particle.component.type));
  };
  std::vector<std::size_t> counts(max_types);
  for (const Particle& particle : particles) ++counts[kind(particle)];
  std::exclusive_scan(counts.begin(), counts.end(), starts_.begin(), std::size_t{0});
  ranks.together([&] { order_.resize(particles.size()); });
  std::vector<std::size_t> next = starts_;
  for (std::size_t row = 0; row < particles.size(); ++row) order_[next[kind(particles[row])]++] = row;

  in_input_order_ = ranks.all(std::ranges::is_sorted(order_));
  counts = ranks.gather(counts);
  std::size_t last_type = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const std::size_t type = at % max_types;
    if (at / max_types == ranks.place().rank) own_[type] = {totals_[type], counts[at]};
    totals_[type] += counts[at];
    if (counts[at] > 0 && std::exchange(last_type, type) > type) in_input_order_ = false;
  }
  while (totals_.size() > type_count && totals_.back() == 0) totals_.pop_back();
}

Share TypedRows::share_of_file(std::size_t type, std::size_t file, std::size_t files) const {
  // Rounding up gives the first file some of every type, which is where some readers look for the types.
  const auto start = [&](std::size_t own) { return (totals_[type] * own + files - 1) / files; };
  return {start(file), start(file + 1) - start(file)};
}

Rows TypedRows::of(std::size_t type, std::size_t file, std::size_t files) const {
  const Share common = own_[type].common_with(share_of_file(type, file, files));
  return common.count == 0 ? Rows()
                           : Rows(order_).subspan(starts_[type] + common.first - before(type), common.count);
}

std::vector<double> mass_table(const Snapshot& snapshot, const TypedRows& rows, bool lists_gas) {
  const Particles& particles = snapshot.particles;
  // A rank that has no particle of a type gives no mass for it.
  std::vector<std::optional<double>> masses(rows.types());
  for (std::size_t type = lists_gas ? 1 : 0; type < masses.size(); ++type) {
    const Rows own = rows.of(type);
    const auto like_first = [&](std::size_t i) { return particles[i].mass == particles[own[0]].mass; };
    if (!own.empty()) masses[type] = std::ranges::all_of(own, like_first) ? particles[own[0]].mass : 0;
  }
  const auto all = snapshot.ranks().gather(masses);
  std::vector<double> table(rows.types());
  for (std::size_t type = 0; type < table.size(); ++type) {
    bool first = true;
    for (std::size_t at = type; at < all.size(); at += table.size()) {
      if (!all[at]) continue;
      if (std::exchange(first, false)) table[type] = *all[at];
      if (table[type] != *all[at]) table[type] = 0;
    }
  }
  return table;
}

bool fits_single(const Snapshot& snapshot, const TypedRows& rows, std::span<const double> masses) {
  bool fits = true;
  for (std::size_t type = 0; fits && type < rows.types(); ++type) {
    fits = std::ranges::all_of(rows.of(type), [&](std::size_t i) {
      const Particle& p = snapshot.particles[i];
      return std::ranges::all_of(std::array{p.position.x, p.position.y, p.position.z, p.velocity.x,
                                            p.velocity.y, p.velocity.z, masses[type] == 0 ? p.mass : 0},
                                 [](double value) {
                                   return std::abs(value) <= std::numeric_limits<float>::max() &&
                                          static_cast<float>(value) == value;
                                 });
    });
  }
  return snapshot.ranks().all(fits);
}

}  // namespace polyglow
