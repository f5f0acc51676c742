// Converts between the library's settings and the engine's.
#pragma once

#include "app/library/polyglow.hpp"
#include "app/setup/options.hpp"

namespace polyglow {

/// Throws InputError for a bad value.
Options options_from(const v1::Settings& settings);
v1::Settings public_settings(const Parameters& parameters, const WorkerPlan& plan);

}  // namespace polyglow
