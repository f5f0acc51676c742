#pragma once

#include <string>

#include "compute/device/device.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// What the tree stores of its particles and nodes, as in kernels/tree/record.h. Sizes are in quads of 16
/// bytes.
class TreeFormat {
 public:
  /// `levels` counts the system's softening levels. The `pair_defines` select the law of a pair in kernels,
  /// and are not needed to ask for sizes.
  TreeFormat(double accuracy, std::size_t levels, bool extended, bool spline, std::string pair_defines = {});

  [[nodiscard]] int order() const { return order_; }
  /// Of kernels/tree/bands.h, or 0 with one softening.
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

}  // namespace polyglow
