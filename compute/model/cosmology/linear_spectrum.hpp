#pragma once

#include <vector>

#include "compute/model/units/cosmology.hpp"

namespace polyglow {

/// The power spectrum of linear theory at redshift 0, in (Mpc/h)^3, against the wave number in h/Mpc. It is
/// interpolated in the logarithms of both, and is 0 beyond its table.
class LinearSpectrum {
 public:
  /// There must be two wave numbers or more, which rise. All values are above 0.
  LinearSpectrum(const std::vector<double>& wave_numbers, const std::vector<double>& powers);

  [[nodiscard]] double operator()(double wave_number) const;
  [[nodiscard]] double least_wave_number() const;
  [[nodiscard]] double most_wave_number() const;

  /// The rms density contrast in spheres with a radius of 8 Mpc/h.
  [[nodiscard]] double sigma_8() const;
  [[nodiscard]] LinearSpectrum with_sigma_8(double wanted) const;

 private:
  std::vector<double> log_wave_numbers_;
  std::vector<double> log_powers_;
};

/// What a spectrum needs beside a cosmology. The defaults are near Planck's of 2018.
struct SpectrumShape {
  double baryon_fraction = 0.158;  ///< It is a part of all the matter.
  double spectral_index = 0.965;
  double sigma_8 = 0.81;
};

/// Returns the spectrum for the transfer function of Eisenstein & Hu (1998, ApJ 496, 605), with its baryon
/// oscillations.
LinearSpectrum built_in_spectrum(const Cosmology& cosmology, const SpectrumShape& shape);

}  // namespace polyglow
