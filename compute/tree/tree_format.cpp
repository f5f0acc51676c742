#include "compute/tree/tree_format.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "compute/tree/expansion_tables.hpp"

namespace polyglow {
namespace {

std::size_t expansion_quads(int order) {
  return divide_up(term_count(order), 4);
}

}  // namespace

int expansion_order(double accuracy, bool periodic) {
  if (accuracy > 3e-3) return periodic ? 5 : 4;
  return accuracy > 2e-4 && !periodic ? 5 : 6;
}

TreeFormat::TreeFormat(int order, std::size_t softenings, bool extended, bool spline,
                       std::string pair_defines)
    : order_(order),
      bands_(softenings > 1 ? std::min<std::size_t>(std::bit_ceil(softenings), MOST_BANDS) : 0),
      band_order_(order_ - 1),
      extended_(extended),
      spline_(spline),
      pair_defines_(std::move(pair_defines)) {}

std::size_t TreeFormat::record_quads() const {
  return 2 * (particle_quads() - 1) + expansion_quads(order_) + bands_ * expansion_quads(band_order_);
}

cl::Program TreeFormat::build(const Device& device, std::string_view file, std::string_view options) const {
  return device.build(
      file, Precision::fp32,
      fmt::format("-D ORDER={} -D BAND_ORDER={} -D BANDS={} -D PARTICLE_QUADS={} -D RECORD_QUADS={}{}{}",
                  order_, band_order_, std::max<std::size_t>(bands_, 1), particle_quads(), record_quads(),
                  pair_defines_, options),
      expansion_tables(order_, band_order_));
}

cl::Program TreeFormat::build_for_particles(const Device& device, std::string_view file,
                                            std::string_view defines) const {
  return device.build(
      file, Precision::fp32,
      fmt::format("-D PARTICLE_QUADS={}{}{}", particle_quads(), extended_define(extended_), defines));
}

}  // namespace polyglow
