#pragma once

#include <string>

#include "compute/device/device.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// The kind of the tree's expansions.
struct ExpansionKind {
  int order = 5;
  bool harmonic = false;  ///< They serve only beyond the spline's reach: see kernels/tree/expansion.h.
};

/// Returns the fastest kind for an accuracy, as measured on a GPU and a CPU. The forces in a young periodic
/// box nearly cancel, and so need a higher order.
ExpansionKind expansions_for(double accuracy, bool periodic, bool spline, bool clustered = false);

/// What the tree stores for each particle and node, as in kernels/tree/point.h and record.h. Sizes are in
/// quads of 16 bytes.
class TreeFormat {
 public:
  /// `softenings` counts the values from softening_levels().
  /// `pair_defines` are the compiler options that select the force law of kernels/gravity/pair.h. They may be
  /// left out if only the sizes are wanted.
  TreeFormat(ExpansionKind expansions, std::size_t softenings, bool extended, bool spline,
             std::string pair_defines = {});

  [[nodiscard]] bool harmonic() const { return harmonic_; }
  [[nodiscard]] int order() const { return order_; }
  /// The number of the bands of kernels/tree/bands.h, or 0 if the expansions need none.
  [[nodiscard]] std::size_t bands() const { return bands_; }
  [[nodiscard]] bool extended() const { return extended_; }
  [[nodiscard]] std::size_t key_quads() const { return extended_ ? 2 : 1; }
  [[nodiscard]] std::size_t particle_quads() const { return extended_ || mixed_ ? 2 : 1; }
  [[nodiscard]] std::size_t record_quads() const;

  /// Whether the kernel is Plummer's, with a single softening and no extended precision.
  [[nodiscard]] bool plain() const { return particle_quads() == 1 && !spline_; }

  /// Builds a file of the tree's kernels for this format, with any further options.
  [[nodiscard]] cl::Program build(const Device& device, std::string_view file,
                                  std::string_view options = {}) const;
  /// Builds a file that needs to know only the sizes of a key and a particle, so that one program serves more
  /// formats.
  [[nodiscard]] cl::Program build_for_particles(const Device& device, std::string_view file,
                                                std::string_view defines = {}) const;

 private:
  int order_;
  bool harmonic_;
  bool mixed_;
  std::size_t bands_;
  int band_order_;
  bool extended_;
  bool spline_;
  std::string pair_defines_;
};

}  // namespace polyglow
