#pragma once

#include <span>

#include "compute/model/cosmology/linear_spectrum.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

/// Returns the side of the cubic lattice that has about so many points.
std::size_t lattice_side(std::size_t count);

/// Fills a cosmological box with dark matter: a lattice, displaced by a Gaussian random field to second order
/// in Lagrangian perturbation theory (Scoccimarro 1998, MNRAS 299, 1097). Each wave depends on the seed and
/// on its place in the box alone, so a finer lattice only adds shorter waves.
///
/// `setting` has the box, the units and the cosmology, in Gadget's conventions. `particles` are those of the
/// lattice from `first` on. It is collective among the ranks, and throws InputError if the spectrum lacks
/// some of the lattice's waves.
void draw_perturbed_lattice(const Snapshot& setting, const LinearSpectrum& spectrum, std::size_t side,
                            std::uint64_t seed, std::size_t first, std::span<Particle> particles,
                            Communicator& ranks);

}  // namespace polyglow
