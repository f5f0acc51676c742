#include "compute/model/run/lineage.hpp"

#include <algorithm>
#include <bit>

#include "compute/model/run/digest.hpp"

namespace polyglow {

std::optional<std::uint64_t> last_common_step(const Lineage& a, const Lineage& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.begin()) return std::nullopt;
  return std::min(in_a == a.end() ? every_step : in_a->first_step,
                  in_b == b.end() ? every_step : in_b->first_step);
}

std::uint64_t input_digest(const Particles& particles, std::string_view physics) {
  // Each particle is hashed separately, so that the processor can work on several at once.
  std::uint64_t sum = digest_of(physics);
  std::uint64_t index = 0;
  for (const Particle& p : particles) {
    std::uint64_t own = ++index;
    for (const double value :
         {p.mass, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z}) {
      own = (own ^ std::bit_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
      own ^= own >> 32U;
    }
    sum += own;
  }
  return sum;
}

}  // namespace polyglow
