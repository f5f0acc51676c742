#include "compute/model/run/lineage.hpp"

#include <algorithm>

#include "compute/model/parallel.hpp"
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
  const std::size_t first = input.first();
  const std::uint64_t sum =
      reduce_rows(input.particles.size(), std::uint64_t{0}, std::plus(), [&](std::size_t row) {
        const Particle& p = input.particles[row];
        std::uint64_t own = first + row + 1;
        for (const double value :
             {p.mass, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z})
          own = mix_digest(own, value);
        return own;
      });
  return digest_of(physics) + input.ranks().total(sum);
}

}  // namespace polyglow
