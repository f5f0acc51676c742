// Which softening each particle has. All lengths are Plummer-equivalent, and a pair uses the larger of its
// two.
#pragma once

#include <span>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Its type's, else its own, if it has either. `own` is a snapshot's list.
std::optional<double> given_softening(const Particles& particles, std::size_t index,
                                      std::span<const double> own, const Parameters& parameters);

/// The given one, else the one chosen for it, else the common one.
double softening_of(const Particles& particles, std::size_t index, std::span<const double> own,
                    const Parameters& parameters);

/// If not, every particle has the common one.
bool softenings_may_vary(const Parameters& parameters);

struct SofteningRange {
  double least = 0;
  double most = 0;

  [[nodiscard]] bool varied() const { return least < most; }
};
SofteningRange softening_range(const Snapshot& snapshot, const Parameters& parameters);

/// Makes the snapshot state the softenings and the kernel that a run with these parameters uses.
void record_softenings(Snapshot& snapshot, const Parameters& parameters);

/// What a unit of mass exerts at a distance, with G = 1.
struct PairLaw {
  double pull = 0;   ///< The acceleration over the distance.
  double depth = 0;  ///< Minus the potential.
};
/// With no softening, it is nothing at no distance.
PairLaw pair_law(double distance, double softening, SofteningKernel kernel);

}  // namespace polyglow
