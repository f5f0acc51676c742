#pragma once

#include <string>

#include "compute/device/device.hpp"
#include "compute/gravity/gravity.hpp"

namespace polyglow {

/// What the tree stores of its particles and nodes, as in kernels/record.h. Sizes are in quads of 16 bytes.
class TreeFormat {
 public:
  explicit TreeFormat(const Gravity& gravity);
  /// Only for its sizes, with that many softening_levels().
  TreeFormat(double accuracy, std::size_t levels, bool extended, bool spline);

  [[nodiscard]] int order() const { return order_; }
  /// Of kernels/bands.h, or 0 with one softening.
  [[nodiscard]] std::size_t bands() const { return bands_; }
  [[nodiscard]] bool extended() const { return extended_; }
  [[nodiscard]] std::size_t key_quads() const { return extended_ ? 2 : 1; }
  [[nodiscard]] std::size_t particle_quads() const { return extended_ || bands_ > 0 ? 2 : 1; }
  [[nodiscard]] std::size_t record_quads() const;

  /// With one softening of Plummer's, and no residues.
  [[nodiscard]] bool plain() const { return particle_quads() == 1 && !spline_; }

  /// Builds a file of the tree's kernels for this format, with any further options.
  [[nodiscard]] cl::Program build(const Device& device, std::string_view file,
                                  std::string_view options = {}) const;
  /// Likewise, for one that knows only the size of a key and of a particle, and so serves more formats.
  [[nodiscard]] cl::Program build_for_particles(const Device& device, std::string_view file) const;

 private:
  int order_;
  std::size_t bands_;
  int band_order_;
  bool extended_;
  bool spline_;
  std::string pair_defines_;
};

/// The table of kernels/bands.h, in device units.
std::vector<cl_float2> band_table(const Gravity& gravity);

}  // namespace polyglow
