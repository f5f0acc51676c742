#pragma once

#include "app/engine/run/run_model.hpp"
#include "compute/model/analysis/analysis.hpp"

namespace polyglow {

/// Collective. Measures the components and the bodies of the system that the workers hold. The host gets only
/// sums, and a sample of each component from which it finds the centre. Returns nothing if stopped.
std::optional<Analysis> analyse_system(Deployment& workers, const RunModel& model, double tolerance_scale,
                                       const AnalysisRequest& request, const std::stop_token& stop);

}  // namespace polyglow
