#pragma once

#include "app/doctor/diagnosis.hpp"

namespace polyglow {

/// Returns Markdown that also reads well as plain text, for a bug report.
std::string report_text(const SystemCheck& check, std::span<const Finding> findings);
Json report_json(const SystemCheck& check, std::span<const Finding> findings);

}  // namespace polyglow
