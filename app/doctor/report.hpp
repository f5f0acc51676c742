#pragma once

#include "app/doctor/diagnosis.hpp"

namespace polyglow {

/// Returns Markdown that also reads well as plain text, for a bug report.
std::string report_text(const Examination& check, std::span<const Finding> findings);
Json report_json(const Examination& check, std::span<const Finding> findings);

}  // namespace polyglow
