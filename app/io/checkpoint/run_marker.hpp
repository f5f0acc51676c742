// A log, or a series in a format with no place for a lineage, has it in a small hidden file beside it.
#pragma once

#include <filesystem>

#include "compute/model/lineage.hpp"

namespace polyglow {

/// Empty if there is no marker.
Lineage read_run_marker(const std::filesystem::path& output);
void write_run_marker(const std::filesystem::path& output, const Lineage& lineage);

}  // namespace polyglow
