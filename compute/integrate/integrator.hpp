#pragma once

#include <string_view>

#include "compute/gravity/gravity.hpp"

namespace polyglow {

/// A scheme that advances particles, given their forces. It has no state, so all threads share one of each
/// kind. Its arithmetic and its step criterion are in a header that kernels/integrate/motion.h includes. What
/// the layers without OpenCL must know of it, such as the columns that it needs, is in its IntegratorTraits.
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// The macro that selects its header in kernels/integrate/motion.h.
  [[nodiscard]] virtual std::string_view kernel_macro() const = 0;
  /// Throws InputError if its step criterion cannot work for this system.
  virtual void check(const Snapshot& /*system*/, const Parameters& /*parameters*/) const {}
  /// Whether a run in single precision needs residues from the start, whatever the distances between its
  /// particles.
  [[nodiscard]] virtual bool needs_extended_precision(const Gravity& /*gravity*/) const { return false; }
};

const Integrator& integrator_for(IntegratorKind kind);

}  // namespace polyglow
