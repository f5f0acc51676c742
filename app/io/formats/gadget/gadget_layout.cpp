#include "app/io/formats/gadget/gadget_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace polyglow {

TypedRows::TypedRows(const Particles& particles, const std::function<std::size_t(ParticleType)>& kind_of)
    : order_(particles.size()) {
  std::array<std::size_t, max_types> kinds{};
  for (std::size_t type = 0; type < max_types; ++type)
    kinds.at(type) = kind_of(static_cast<ParticleType>(type));
  const auto kind = [&](const Particle& particle) {
    return kinds.at(static_cast<std::size_t>(particle.component.type));
  };
  std::vector<std::size_t> next(max_types + 1);
  for (const Particle& particle : particles) ++next[kind(particle) + 1];
  while (next.size() > type_count + 1 && next.back() == 0) next.pop_back();
  std::partial_sum(next.begin(), next.end(), next.begin());
  starts_ = next;
  for (std::uint32_t i = 0; i < particles.size(); ++i) order_[next[kind(particles[i])]++] = i;
}

Rows TypedRows::of(std::size_t type, std::size_t file, std::size_t files) const {
  const std::size_t count = starts_[type + 1] - starts_[type];
  // Rounding up gives the first file some of every type, which is where some readers look for the types.
  const auto before = [&](std::size_t own) { return (count * own + files - 1) / files; };
  return Rows(order_).subspan(starts_[type] + before(file), before(file + 1) - before(file));
}

bool TypedRows::in_input_order() const {
  return std::is_sorted(order_.begin(), order_.end());
}

std::vector<double> mass_table(const Particles& particles, const TypedRows& rows, bool lists_gas) {
  std::vector<double> masses(rows.types());
  for (std::size_t type = lists_gas ? 1 : 0; type < masses.size(); ++type) {
    const Rows own = rows.of(type);
    const auto like_first = [&](std::size_t i) { return particles[i].mass == particles[own[0]].mass; };
    if (!own.empty() && std::all_of(own.begin(), own.end(), like_first))
      masses[type] = particles[own[0]].mass;
  }
  return masses;
}

bool fits_single(const Particles& particles, const TypedRows& rows, std::span<const double> masses) {
  for (std::size_t type = 0; type < rows.types(); ++type) {
    for (const std::size_t i : rows.of(type)) {
      const Particle& p = particles[i];
      for (const double value : {p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y,
                                 p.velocity.z, masses[type] == 0 ? p.mass : 0}) {
        if (std::abs(value) > std::numeric_limits<float>::max() || static_cast<float>(value) != value)
          return false;
      }
    }
  }
  return true;
}

}  // namespace polyglow
