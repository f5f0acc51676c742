#pragma once

#include <filesystem>

#include "compute/model/cosmology/linear_spectrum.hpp"

namespace polyglow {

struct SpectrumTable {
  LinearSpectrum spectrum;
  bool has_amplitude = false;  ///< It was a table of powers, and not of transfer functions.
};

/// Reads a text table of CAMB's or CLASS's: a power spectrum or a transfer function in two columns, or
/// several transfer functions, of which it takes that of all matter. Wave numbers are in h/Mpc. Throws
/// InputError, with the line but not the file's name.
SpectrumTable read_spectrum_table(const std::filesystem::path& path, double spectral_index);

}  // namespace polyglow
