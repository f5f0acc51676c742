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

/// Measures a whole box on the host.
BoxAnalysis analyse_box(const Snapshot& snapshot);

}  // namespace polyglow
