// Which softening each particle has. All lengths are Plummer-equivalent, and a pair uses the larger of its
// two.
#pragma once

#include <span>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Returns the softening of the particle's type, or else its own, if it has either. `own` is
/// Snapshot::softenings.
std::optional<double> given_softening(const Particles& particles, std::size_t index,
                                      std::span<const double> own, const Parameters& parameters);

/// Returns the particle's given softening, or else the one that was chosen for it, or else the common one.
double softening_of(const Particles& particles, std::size_t index, std::span<const double> own,
                    const Parameters& parameters);

/// Whether any particle could have another softening than the common one.
bool softenings_may_vary(const Parameters& parameters);

struct SofteningRange {
  double least = 0;
  double most = 0;

  [[nodiscard]] bool varied() const { return least < most; }
};
SofteningRange softening_range(const Snapshot& snapshot, const Parameters& parameters);

/// Makes the snapshot state the softenings and the kernel that a run with these parameters uses at
/// its time.
void record_softenings(Snapshot& snapshot, const Parameters& parameters);

/// The softened gravity of a unit mass at some distance, with G = 1.
struct SoftenedPair {
  double force_over_distance = 0;  ///< It is the acceleration divided by the distance.
  double minus_potential = 0;      ///< It is minus the potential.
};
/// If both the distance and the softening are 0, the result is 0.
SoftenedPair softened_pair(double distance, double softening, SofteningKernel kernel);

}  // namespace polyglow
