#pragma once

#include "app/doctor/diagnosis.hpp"

namespace polyglow {

/// Markdown that reads as plain text too, for a bug report.
std::string report_text(const Examination& examination, std::span<const Finding> findings);
Json report_json(const Examination& examination, std::span<const Finding> findings);

}  // namespace polyglow
