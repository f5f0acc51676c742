#include "compute/model/run/lineage.hpp"

#include <algorithm>

#include "compute/model/run/digest.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

std::optional<std::uint64_t> last_common_step(const Lineage& a, const Lineage& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.begin()) return std::nullopt;
  return std::min(in_a == a.end() ? every_step : in_a->first_step,
                  in_b == b.end() ? every_step : in_b->first_step);
}

std::uint64_t input_digest(const Snapshot& input, std::string_view physics) {
  std::uint64_t sum = 0;
  std::uint64_t index = input.first();
  for (const Particle& p : input.particles) {
    std::uint64_t own = ++index;
    for (const double value :
         {p.mass, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z})
      own = mix_digest(own, value);
    sum += own;
  }
  return digest_of(physics) + input.ranks().total(sum);
}

}  // namespace polyglow
