#pragma once

#include <vector>

#include "compute/model/cosmology/box.hpp"

namespace polyglow {

/// The waves of a box whose number of wavelengths in its side rounds to one integer. It is in the input's
/// units.
struct SpectrumBin {
  double wave_number = 0;  ///< The mean of its waves.
  std::size_t waves = 0;
  double power = 0;  ///< It includes the shot noise.
};

struct PowerSpectrum {
  std::vector<SpectrumBin> bins{};
  double shot_noise = 0;  ///< The power that particles with these masses would have at random places.
};

/// Collective. Returns the power spectrum of the density contrast of the particles of one type, or of all. It
/// goes up to half of the Nyquist frequency of a mesh with about eight cells for each particle, and at most
/// 512 along a side. It has no bins if those particles have no mass.
///
/// Masses go to two interlaced meshes by triangular-shaped clouds, whose window is divided out, as in
/// Sefusatti et al. (2016, MNRAS 460, 3624).
PowerSpectrum power_spectrum(const Snapshot& box, std::optional<ParticleType> type = std::nullopt);

}  // namespace polyglow
