#pragma once

#include "compute/model/analysis/haloes.hpp"
#include "compute/model/analysis/power_spectrum.hpp"

namespace polyglow {

/// The structure of a periodic box at one time.
struct BoxAnalysis {
  double side = 0;
  std::optional<double> redshift{};
  PowerSpectrum matter{};
  PowerSpectrum dark_matter{};  ///< It has no bins unless the box holds both dark matter and other matter.
  HaloCatalogue haloes{};
};

/// Collective. Measures a box on the host.
BoxAnalysis analyse_box(const Snapshot& snapshot);

/// Returns the power that linear theory gives a box at the wave number of each bin, in its units. That comes
/// from the spectrum of the scene that made it, or else from the built-in one with its usual shape. It is
/// empty unless the box states its units and its cosmology.
std::vector<double> linear_powers(const Snapshot& snapshot, const PowerSpectrum& measured);

}  // namespace polyglow
