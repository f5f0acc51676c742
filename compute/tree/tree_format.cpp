#include "compute/tree/tree_format.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "compute/tree/expansion_tables.hpp"

namespace polyglow {

ExpansionKind expansions_for(double accuracy, bool periodic, bool spline, bool clustered) {
  const int order = accuracy > 3e-3 ? 4 : accuracy > 2e-4 ? 5 : 6;
  if (!periodic || clustered) return {order, periodic && spline};
  return spline ? ExpansionKind{std::min(order + 2, 7), true} : ExpansionKind{std::min(order + 1, 6)};
}

TreeFormat::TreeFormat(ExpansionKind expansions, std::size_t softenings, bool extended, bool spline,
                       std::string pair_defines)
    : order_(expansions.order),
      harmonic_(expansions.harmonic),
      mixed_(softenings > 1),
      bands_(mixed_ && !harmonic_ ? std::min<std::size_t>(std::bit_ceil(softenings), MOST_BANDS) : 0),
      band_order_(order_ - 1),
      extended_(extended),
      spline_(spline),
      pair_defines_(std::move(pair_defines)) {}

std::size_t TreeFormat::record_quads() const {
  const auto quads = [&](int order) { return divide_up(term_count(order, harmonic_), 4); };
  return 2 * (particle_quads() - 1) + quads(order_) + bands_ * quads(band_order_);
}

cl::Program TreeFormat::build(const Device& device, std::string_view file, std::string_view options) const {
  return device.build(
      file, Precision::fp32,
      fmt::format("-D ORDER={} -D BAND_ORDER={} -D BANDS={} -D PARTICLE_QUADS={} -D RECORD_QUADS={}{}{}{}{}",
                  order_, band_order_, std::max<std::size_t>(bands_, 1), particle_quads(), record_quads(),
                  harmonic_ ? " -D HARMONIC" : "", bands_ > 0 ? " -D BANDED" : "", pair_defines_, options),
      expansion_tables(order_, band_order_, harmonic_));
}

cl::Program TreeFormat::build_for_particles(const Device& device, std::string_view file,
                                            std::string_view defines) const {
  return device.build(
      file, Precision::fp32,
      fmt::format("-D PARTICLE_QUADS={}{}{}", particle_quads(), extended_define(extended_), defines));
}

}  // namespace polyglow
